// The sizes and cut-offs of the rank filters. None of them changes a result.
#pragma once

#include <cstdint>

namespace tamis::cpu::tuning {

/// The inputs of a tile, which are read many times, should stay in the second cache.
inline constexpr std::int64_t rank_tile_bytes = 224 << 10;
/// Rows are long enough to pay for finding them.
inline constexpr std::int64_t rank_row_bytes = 8192;
/// Shorter rows of a large output do not bypass the cache, since too many of their lines would be written in parts.
inline constexpr std::int64_t rank_streamed_row = 512;
/// Rows of a tile up to this many bytes are prefetched, so many rows ahead.
inline constexpr std::int64_t rank_short_row = 2048;
inline constexpr std::int64_t rank_rows_ahead = 3;
/// A tile stops growing with its window at this many inputs, or at four windows.
inline constexpr std::int64_t rank_tile_samples = 1 << 22;

/// Up to this many rows are quicker compared at once than in stages.
inline constexpr std::int64_t direct_extremum = 7;
/// The same for shifts of one row.
inline constexpr std::int64_t direct_shifts = 6;

/// A window of more samples gets no selection network.
inline constexpr std::int64_t network_samples = 1024;
/// The most outputs that share a network.
inline constexpr int network_outputs = 16;
/// The outputs in a row of column histograms, which should stay in the second cache.
inline constexpr std::int64_t histogram_columns = 256;

/// Estimates in cycles: an exchange of one vector, and what sliding takes for each output, byte of a key, and chord.
inline constexpr double exchange_cycles = 2.2;
inline constexpr double sliding_cycles = 50;
inline constexpr double sorting_cycles = 12;
inline constexpr double chord_cycles = 5;
/// What column histograms take for each output, and for each row that enters them.
inline constexpr double histogram_cycles = 20;
inline constexpr double counting_cycles = 10;

}  // namespace tamis::cpu::tuning
