// The steps of `create`, for an output that is many files.
#pragma once

#include "io/format.hpp"

namespace tamis::io {

/// It refuses a name that is of no format that Tamis writes.
const Format& writer_for(const Path& path);

/// A new file stands for one image, so the old one may hold no more. Stores judge that themselves.
void check_replaceable(const Location& old, const Context& context);

}  // namespace tamis::io
