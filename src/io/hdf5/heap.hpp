// Strings of variable length, which lie in a heap that has no checksum. The library trusts its sizes and indices, and
// so crashes or hangs on a damaged one. Tamis asks it only where the strings are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/library.hpp"

namespace tamis::io::hdf5 {

/// Those of an attribute that has `count`. Nothing if they are very many, or take more than `most_bytes`.
std::vector<std::string> heap_strings(const Session& h5, hid_t attribute, hid_t type, std::int64_t count,
                                      std::int64_t most_bytes);

}  // namespace tamis::io::hdf5
