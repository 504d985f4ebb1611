// Two real rows a and b as one complex line, a + ib.
#pragma once

#include <cstdint>

namespace tamis::cpu {

/// From entry k of the transform of a + ib and entry n - k, the coefficients k of a and b, times 2 * `half`.
/// They are written as the real parts of a and of b, then the imaginary parts.
template <class T, std::int64_t lanes>
void untangle(const T* __restrict own, const T* __restrict other, T half, T* __restrict parts) {
  for (std::int64_t i = 0; i < lanes; ++i) {
    parts[i] = (own[i] + other[i]) * half;
    parts[lanes + i] = (own[lanes + i] + other[lanes + i]) * half;
    parts[2 * lanes + i] = (own[lanes + i] - other[lanes + i]) * half;
    parts[3 * lanes + i] = (other[i] - own[i]) * half;
  }
}

/// The reverse, for a coefficient that is not its own opposite.
template <class T, std::int64_t lanes>
void tangle(const T* __restrict parts, T* __restrict own, T* __restrict other) {
  for (std::int64_t i = 0; i < lanes; ++i) {
    own[i] = parts[i] - parts[3 * lanes + i];
    own[lanes + i] = parts[lanes + i] + parts[2 * lanes + i];
    other[i] = parts[i] + parts[3 * lanes + i];
    other[lanes + i] = parts[lanes + i] - parts[2 * lanes + i];
  }
}

}  // namespace tamis::cpu
