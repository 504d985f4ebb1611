// The innermost loop of a spectral convolution, compiled once per instruction set and working type.
#pragma once

#include <cstdint>

namespace tamis::cpu {

/// The real numbers in a row of a tile, and from one row to the next, which spreads the rows over the cache's sets.
inline constexpr std::int64_t spectral_width = 128;
inline constexpr std::int64_t spectral_pitch = spectral_width + 16;
/// The rows of output that are made at once.
inline constexpr std::int64_t spectral_rows = 4;

/// Row 2 z + p of `out` is the sum over j of row 2 j + p of `weights` times row z + j of `in`, number by number, for p
/// of 0 and 1 and z below `spectral_rows`.
using WeighRows = void(const void* weights, std::int64_t taps, const void* in, void* out);

// For float, then for double.
namespace baseline {
extern WeighRows* const weigh_spectral_rows[2];
}
namespace avx2 {
extern WeighRows* const weigh_spectral_rows[2];
}
namespace avx512 {
extern WeighRows* const weigh_spectral_rows[2];
}

}  // namespace tamis::cpu
