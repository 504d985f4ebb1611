// For tests that have loops of their own, under slow tools such as sanitizers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace tamis::test {

/// TAMIS_CASE_STRIDE, or 1.
inline int round_stride() {
  const char* const given = std::getenv("TAMIS_CASE_STRIDE");
  return given != nullptr ? std::max(static_cast<int>(std::strtol(given, nullptr, 10)), 1) : 1;
}

/// Such a run takes a few blocks where others take the smallest that there are.
inline bool is_thinned() { return round_stride() > 1; }

/// A length that such a run may shorten.
inline std::int64_t thinned(std::int64_t length) { return is_thinned() ? length / 3 : length; }

}  // namespace tamis::test
