#pragma once

#include <cstdint>

namespace tamis::cpu::tuning {

/// A task of the distance map has about so many samples, which stay in the second cache.
inline constexpr std::int64_t distance_task_samples = 1 << 16;
/// So many neighbouring lines are scanned together, and so many are spread together.
inline constexpr std::int64_t scan_width = 1024;
inline constexpr std::int64_t spread_width = 64;

/// A thread floods a part that is at least so thick, and has so many samples.
inline constexpr std::int64_t least_flood_thickness = 32;
inline constexpr std::int64_t least_flood_samples = 1 << 14;

}  // namespace tamis::cpu::tuning
