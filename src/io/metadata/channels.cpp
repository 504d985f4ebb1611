#include "io/metadata/channels.hpp"

#include <algorithm>
#include <utility>

namespace tamis::io {

void set_displays(std::vector<Display> displays, Description& description) {
  const bool says_something = std::ranges::count(displays, Display{}) < std::ssize(displays);
  if (says_something && std::ssize(displays) == description.shape.length(Axis::c))
    description.displays = std::move(displays);
}

void set_channel_names(std::vector<std::string> names, Description& description) {
  const bool are_named = std::ranges::count(names, "") < std::ssize(names);
  if (are_named && description.shape.has(Axis::c) && std::ssize(names) == description.shape.length(Axis::c))
    description.channel_names = std::move(names);
}

}  // namespace tamis::io
