// The filters of HDF5's chunks. Tamis undoes them itself, since the library does one chunk at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tamis::io::hdf5 {

struct Filter {
  int id;
  /// For the shuffle, the bytes of a sample.
  std::int64_t parameter;
};

/// Whether `undo_filters` can. They are in the order in which they were applied.
bool can_undo(std::span<const Filter> filters);

/// The most that a chunk of `bytes` is stored in.
constexpr std::int64_t stored_bound(std::int64_t bytes) { return bytes + bytes / 7 + 4096; }

/// The first `stored_bytes` of `first` are a chunk. Returns the buffer that has its `bytes` of samples, or null if it
/// is damaged. Both have room for `stored_bound`. `skipped` has a bit for each filter that this chunk did without.
std::byte* undo_filters(std::span<const Filter> filters, std::uint32_t skipped, std::int64_t stored_bytes,
                        std::int64_t bytes, std::byte* first, std::byte* second);

}  // namespace tamis::io::hdf5
