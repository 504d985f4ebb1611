// The row kernels of the distance map, compiled once per instruction set.
#pragma once

#include <cstdint>

namespace tamis::cpu {

struct DistanceRows {
  /// For `width` neighbouring lines, whose samples are `stride` apart, as `DistanceToolkit::scan`. A count starts at
  /// `none`, and `counts` has room for one of each line.
  void (*scan)(const std::uint8_t* mask, float* squares, std::int64_t stride, std::int64_t length, float weight,
               std::int32_t none, std::int32_t* counts, std::int64_t width);

  /// out[i] is the least of in[i + d * stride] + squares[|d|] for |d| <= reach, which is a multiple of `search_steps`.
  /// It returns whether any is above squares[reach + 1].
  bool (*search)(const float* in, std::int64_t stride, const float* squares, std::int32_t reach, float* out,
                 std::int64_t width);

  void (*root)(float* squares, float unit, std::int64_t width);

  static constexpr std::int32_t search_steps = 4;
};

namespace baseline {
extern const DistanceRows distance_rows;
}
namespace avx2 {
extern const DistanceRows distance_rows;
}
namespace avx512 {
extern const DistanceRows distance_rows;
}

}  // namespace tamis::cpu
