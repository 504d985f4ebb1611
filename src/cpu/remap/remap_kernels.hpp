// The row kernels of `Remap`, compiled once per instruction set. Their counts are multiples of `remap_block`.
#pragma once

#include <cstdint>

namespace tamis::cpu {

inline constexpr std::int64_t remap_block = 16;

/// Stands in place of the fraction along x for an output that is the constant.
inline constexpr int no_place = -1;

/// The positions of a row of outputs along one axis, which are start + along[i], and where its taps lie in a box.
struct RowPositions {
  double start;
  const double* along;
  /// The axis's domain.
  double low;
  double high;
  /// The floor of a position whose first tap is the box's first sample.
  double origin;
  double stride;
  /// Of the working type.
  void* fractions;
};

/// Of the positions that lie in a domain.
struct FoundPositions {
  double least;
  double greatest;
  bool are_all;
};

/// A row of outputs whose taps lie in a dense box of floats.
struct RowTaps {
  const float* box;
  /// Of each output's first tap. Four samples are read there, however few taps x has.
  const std::int32_t* offsets;
  /// Of the one or two axes beside x that are blended along, the faster first.
  std::int64_t strides[2];
  const float* fractions[2];
  const float* x_fractions;
  bool blends_x;
  /// As `TapWeights`.
  const float* weights;
  float value;
};

struct RemapKernels {
  using Locate = void (*)(const RowPositions* axes, int rank, double base, bool checks, std::int32_t* offsets,
                          std::int64_t count);
  using Blend = bool (*)(const RowTaps& taps, float* out, std::int64_t count);

  /// Turns rows of displacements into positions: (starts[row] + axis.along[i]) + rows[row * count + i].
  FoundPositions (*displace)(const RowPositions& axis, const double* starts, double* rows, std::int64_t row_count,
                             std::int64_t count);
  /// Gives each output its fractions, as floats and as doubles, and `base` plus the offset of its first tap. `rank` is
  /// 1 to 3, and x comes last. With `checks`, an output beyond a domain has offset 0 and `no_place`.
  Locate locate[2];
  /// For 2 and for 4 taps, along one and along two axes beside x. They return whether all blends are finite. Null
  /// where vectors are too short.
  Blend blend[2][2];
};

namespace baseline {
extern const RemapKernels remap_kernels;
}
namespace avx2 {
extern const RemapKernels remap_kernels;
}
namespace avx512 {
extern const RemapKernels remap_kernels;
}

}  // namespace tamis::cpu
