// Finding the translation between frames of any size.
//
// Both are binned until they fit one tile, and the peak of that tile's correlation says roughly where they overlap.
// Then the overlap alone is cut into tiles, whose cross powers are summed, and Newton's method climbs to the top of
// that correlation. The fades of the tiles pull the answer towards the last guess, so it is repeated until that pull is
// small. The tiles depend on the frames' lengths alone, so no budget changes the answer.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "ops/motion/comparison.hpp"
#include "plan/motion/correlation.hpp"

namespace tamis {

struct Match {
  std::int64_t fixed_frame;
  std::int64_t moving_frame;
  /// It brings the moving frame onto the fixed one.
  Displacement shift{};
  /// The correlation of their gradients where they overlap, from 0 to 1.
  double score = 0;
  /// Frames are compared at these multiples of their samples, and are blank too if that is too far from 1.
  float fixed_scale = 1;
  float moving_scale = 1;
  bool is_fixed_blank = false;
  bool is_moving_blank = false;
};

class ShiftSearch {
 public:
  explicit ShiftSearch(const Comparison& comparison);

  [[nodiscard]] std::int64_t least_bytes() const;

  /// Neither of the frames falls from one match to the next. `advance` hears the share that is done.
  void run(std::span<Match> matches, Workspace& workspace, const std::function<void(double)>& advance) const;

 private:
  class Batch;

  /// The frames are binned by `factors`, and their overlap is cut into `tiles`.
  struct Stage {
    Triple factors;
    Triple tiles;
  };

  void run_batches(std::span<Match> matches, Workspace& workspace, const std::function<void(double)>& advance) const;

  /// For one pair of tiles, on its way through the transform.
  [[nodiscard]] std::int64_t tile_bytes() const;
  [[nodiscard]] std::int64_t sums_bytes() const;
  [[nodiscard]] std::int64_t least_piece_bytes() const;

  Guide fixed_;
  Guide moving_;
  Triple lengths_;
  Triple tile_lengths_{};
  /// The first has one tile.
  std::vector<Stage> stages_;
};

}  // namespace tamis
