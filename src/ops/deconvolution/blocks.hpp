// How a volume that does not fit is deconvolved in overlapping blocks.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/deconvolution/blur.hpp"

namespace tamis {

struct LucyJob {
  Optics optics;
  /// Of the whole image.
  Extents extents;
  std::int64_t iterations;
  bool accelerated;
};

/// Each *sweep* takes every block through some iterations, and keeps its core. Between sweeps the estimate is spooled.
struct LucyBlocks {
  PerSpatialSlot<std::int64_t> size;
  PerSpatialSlot<std::int64_t> core;
  std::int64_t sweep_iterations;
  /// As for `blur_bytes`.
  bool in_place;

  /// The cores of one volume.
  [[nodiscard]] std::vector<Region> cores(const Region& volume) const;
  /// The block around one. Under a wrap border it may reach past the volume.
  [[nodiscard]] Region around(const Region& box, const LucyJob& job) const;
};

/// The room that blocks take.
std::int64_t block_bytes(const LucyJob& job, const LucyBlocks& blocks);

/// The quickest that fit the room, or else the smallest that are still worth their overlap.
LucyBlocks choose_blocks(const LucyJob& job, std::int64_t room, bool in_place);

}  // namespace tamis
