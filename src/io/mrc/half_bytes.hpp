// Samples of 4 bits, which counting cameras write.
#pragma once

#include <memory>

#include "io/samples/raw.hpp"

namespace tamis::io {

/// The low half of a byte comes first, and each row begins with a new byte. `description` has uint8.
std::unique_ptr<Source> half_byte_source(InputFile file, Description description, const RawLayout& layout,
                                         const Context& context);

}  // namespace tamis::io
