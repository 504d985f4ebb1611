// The sizes of `Remap` on the CPU. None changes a result.
#pragma once

#include <cstdint>

namespace tamis::cpu::tuning {

/// The most inputs that a tile loads, which then stay in the second cache.
inline constexpr std::int64_t remap_box_samples = 56 << 10;
/// The most outputs of a tile, and of one whose positions are kept.
inline constexpr std::int64_t remap_tile_samples = 16 << 10;
inline constexpr std::int64_t displaced_tile_samples = 4 << 10;
/// Starting to load or to store a row costs as much as this many samples.
inline constexpr double remap_row_overhead = 48;
/// Above this many inputs for each output, a tile is quicker loading the taps of each by themselves.
inline constexpr std::int64_t sparse_box_ratio = 256;
/// The outputs whose taps are loaded so at a time.
inline constexpr std::int64_t patched_outputs = 32;
/// How many rows of a box ahead to prefetch. Processors do not foresee reads that are pages apart.
inline constexpr std::int64_t remap_rows_ahead = 6;
/// A thread is worth starting for so many outputs.
inline constexpr std::int64_t remap_thread_samples = 32 << 10;
/// The most of a light sheet's row that is made at a time, and the rows that a thread takes.
inline constexpr std::int64_t sheet_width = 2048;
inline constexpr std::int64_t sheet_rows = 64;
inline constexpr std::int64_t sheet_planes = 8;

}  // namespace tamis::cpu::tuning
