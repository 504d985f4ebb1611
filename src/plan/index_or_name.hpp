// An index that an option gives by its number or, for a channel, by its name.
#pragma once

#include <cstdint>

#include "plan/builder.hpp"

namespace tamis {

/// Refuses one that the builder's image does not have. A number that is no index may be a name, as 488 often is.
std::int64_t index_along(Builder& builder, const OptionName& option, Axis axis, const IndexOrName& given);

}  // namespace tamis
