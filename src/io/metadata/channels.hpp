// What a file says of its channels, which may not fit its samples.
#pragma once

#include <string>
#include <vector>

#include "tamis/description.hpp"

namespace tamis::io {

/// Sets the displays if there is one for each channel, and any of them says something.
void set_displays(std::vector<Display> displays, Description& description);

/// The same for names.
void set_channel_names(std::vector<std::string> names, Description& description);

}  // namespace tamis::io
