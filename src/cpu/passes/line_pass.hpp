// One pass, made ready for the row kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "cpu/passes/smooth_sums.hpp"
#include "cpu/rows/row_kernels.hpp"
#include "cpu/tuning.hpp"
#include "plan/steps/step.hpp"

namespace tamis::cpu {

/// The most inputs that one output of the pass reads.
std::int64_t taps_of(const Pass& pass);

class LinePass {
 public:
  /// `extents` are those of the input. `constant` is what this pass sees beyond a constant border.
  LinePass(std::shared_ptr<const Pass> pass, Slot slot, const Extents& extents, DType work_type, double constant);

  [[nodiscard]] Slot slot() const { return slot_; }
  /// Of the input.
  [[nodiscard]] std::int64_t length() const { return length_; }
  [[nodiscard]] Border border() const { return pass_->border; }
  [[nodiscard]] double constant() const { return constant_; }
  [[nodiscard]] std::int64_t taps() const { return taps_; }

  /// For a mean by running sums or a smooth filter, the outputs that are best computed together: those between
  /// multiples of this. Otherwise 0.
  [[nodiscard]] std::int64_t run() const { return run_; }
  /// The multiply-adds that take as long as one output.
  [[nodiscard]] std::int64_t work() const {
    return smooth_ ? tuning::smooth_work : run_ > 0 ? tuning::filtered_mean : taps_;
  }
  /// Whether every output has the same weights, which `weights` then gives.
  [[nodiscard]] bool is_filter() const { return !weights_.empty() && resampling_ == nullptr; }
  [[nodiscard]] bool is_smooth() const { return smooth_ != nullptr; }
  [[nodiscard]] bool is_resampling() const { return resampling_ != nullptr; }
  /// Whether it is a resampling so short that its outputs are made singly.
  [[nodiscard]] bool reads_few_rows() const { return is_resampling() && taps_ < tuning::grouped_taps; }
  /// Whether it is short and symmetric, and so has kernels of its own.
  [[nodiscard]] bool folds() const { return folds_; }
  /// Whether it is a resampling in float32 whose every window holds some of the array.
  [[nodiscard]] bool stays_near() const { return stays_near_; }
  [[nodiscard]] Weights weights(std::int64_t first_output = 0) const;

  [[nodiscard]] Interval reach(Interval outputs) const { return tamis::reach(*pass_, outputs); }
  /// The most inputs that so many neighbouring outputs reach.
  [[nodiscard]] std::int64_t inputs_for(std::int64_t outputs) const;
  /// Inputs per output.
  [[nodiscard]] double step() const { return step_; }
  /// The most inputs from the start of a window to that of the next, and at least 1.
  [[nodiscard]] std::int64_t longest_step() const { return longest_step_; }

  /// The bytes of `Carried` for rows of that many samples.
  [[nodiscard]] std::int64_t carried_bytes(std::int64_t width) const {
    return smooth_ ? smooth_->carried_bytes(round_up(width, kernels_->lanes)) : 0;
  }

  /// Makes a row for each output from the rows of their reach.
  void apply(Interval outputs, RowTable in, Rows out, std::int64_t width, Carried carried) const;

 private:
  std::shared_ptr<const Pass> pass_;
  const Resampling* resampling_;
  const RowKernels* kernels_;
  Slot slot_;
  std::int64_t length_;
  std::int64_t sample_bytes_;
  double constant_;
  std::int64_t taps_;
  std::int64_t run_ = 0;
  bool folds_ = false;
  bool stays_near_ = false;
  double step_ = 1;
  std::int64_t longest_step_ = 1;
  /// How far the windows stray from an even step.
  double jitter_ = 0;
  /// In the working type. Empty where there are runs, and for a table that is in that type already.
  std::vector<std::byte> weights_;
  std::shared_ptr<const SmoothSums> smooth_;
};

}  // namespace tamis::cpu
