// What every rank kernel is told.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cuda/device/layout.hpp"
#include "plan/engine.hpp"
#include "plan/rank/rule.hpp"

namespace tamis::cuda {

struct RankJob {
  RankJob(const Step& step, const Window& source, const Window& target);

  const std::byte* in;
  std::byte* out;
  DType in_type;
  /// The bytes of an output.
  int size;
  AxisMap axes[slot_count];
  std::int64_t anchor[slot_count]{};
  /// The border's constant, as a number and as a sample.
  double value;
  std::uint64_t value_bits;
  KeyCode code;

  std::int64_t window_samples;
  double percent;
  bool ignores_nan;
  std::uint64_t nan;
  /// A parabola's largest is found as the least of the negated samples.
  bool negates;
};

/// These are null if the window's tile does not fit. A box lies along x and at most one other slot.
std::unique_ptr<Kernel> prepare_tiled_box(const Step& step);
std::unique_ptr<Kernel> prepare_tiled_chords(const Step& step);
std::unique_ptr<Kernel> prepare_tiled_parabola(const Step& step);
std::unique_ptr<Kernel> prepare_sorted_tile(const Step& step);
/// It is null if a thread's registers do not hold the window.
std::unique_ptr<Kernel> prepare_small_percentile(const Step& step);

/// It takes any step.
std::unique_ptr<Kernel> prepare_general_rank(const Step& step);

}  // namespace tamis::cuda
