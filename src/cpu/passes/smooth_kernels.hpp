// The row kernels for long, smooth filters, compiled once per instruction set.
#pragma once

#include <cstdint>

#include "cpu/rows/row_kernels.hpp"
#include "plan/steps/smooth_terms.hpp"

namespace tamis::cpu {

/// The outputs from `first` to `end` of one block, whose length is even.
template <class T>
struct SmoothBlock {
  smooth::Terms<T> terms;
  /// The values of the polynomials, for each sample of a block's first half.
  const T* basis;
  std::int64_t first;
  std::int64_t end;
  /// Both begin at `first`.
  RowTable in;
  Rows out;
  /// For each vector of columns, a ring with a slot for each whole block of a window.
  T* moments;
  int first_slot;
  /// So many of the whole blocks have their moments there already.
  int known;
};

/// They take a width of one vector at least, and return false if some output is not finite.
struct SmoothKernels {
  bool (*floats)(const SmoothBlock<float>& block, std::int64_t width);
  bool (*doubles)(const SmoothBlock<double>& block, std::int64_t width);
};

namespace baseline {
extern const SmoothKernels smooth_kernels;
}
namespace avx2 {
extern const SmoothKernels smooth_kernels;
}
namespace avx512 {
extern const SmoothKernels smooth_kernels;
}

}  // namespace tamis::cpu
