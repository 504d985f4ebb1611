// The smaller levels that pages have as SubIFDs, as in a pyramid of OME-TIFF, or that a stack lists itself.
#pragma once

#include "io/tiff/stack.hpp"

namespace tamis::io::tiff {

/// By its first page, and with the full size.
int count_sub_levels(const Stack& stack);

/// `level` is from 1 to below that count.
Stack sub_level(Stack stack, int level);

}  // namespace tamis::io::tiff
