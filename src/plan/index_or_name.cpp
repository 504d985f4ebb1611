#include "plan/index_or_name.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <variant>

namespace tamis {

std::int64_t index_along(Builder& builder, const OptionName& option, Axis axis, const IndexOrName& given) {
  const std::int64_t n = builder.shape().length(axis);
  std::span<const std::string> names;
  if (axis == Axis::c) names = builder.image().channel_names;
  const std::string word = std::visit([](const auto& value) { return text(value); }, given);
  const std::int64_t named = std::ranges::find(names, word) - names.begin();
  const auto matches = std::ranges::count(names, word);

  if (const auto* const index = std::get_if<std::int64_t>(&given); index != nullptr && *index >= 0 && *index < n) {
    if (matches > 0 && named != *index) {
      builder.hint(text("channel ", word, " is taken by its index, from 0; the one called ", word, " is ", named));
    }
    return *index;
  }
  if (matches == 1) return named;
  if (matches > 1) builder.refuse(option, ": ", matches, " channels are called '", word, "'; give an index");
  std::string choices;
  for (const std::string& name : names) {
    if (!name.empty()) choices += text(choices.empty() ? ", or one of the names '" : ", '", name, '\'');
  }
  const bool lacks_names = axis == Axis::c && choices.empty() && std::holds_alternative<std::string>(given);
  builder.refuse(option, " is ", word, " along ", letter(axis), lacks_names ? ", but the channels have no names" : "",
                 "; give an index from 0 to ", n - 1, choices);
}

}  // namespace tamis
