#include "cpu/passes/line_pass.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"
#include "cpu/rows/rows.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {

std::int64_t taps_of(const Pass& pass) {
  if (const auto* filter = std::get_if<Filter>(&pass.rule)) return std::ssize(filter->weights);
  if (const auto* mean = std::get_if<Mean>(&pass.rule)) return mean->size;
  return std::get<Resampling>(pass.rule).taps;
}

LinePass::LinePass(std::shared_ptr<const Pass> pass, Slot slot, const Extents& extents, DType work_type,
                   double constant)
    : pass_(std::move(pass)),
      resampling_(std::get_if<Resampling>(&pass_->rule)),
      kernels_(&row_kernels_for(work_type)),
      slot_(slot),
      length_(extents[slot]),
      sample_bytes_(size_of(work_type)),
      constant_(constant),
      taps_(taps_of(*pass_)) {
  const auto take = [&](const std::vector<double>& weights) {
    weights_.resize(weights.size() * sample_bytes_);
    load_row(reinterpret_cast<const std::byte*>(weights.data()), {DType::float64}, std::ssize(weights), weights_.data(),
             work_type);
    const std::int64_t radius = (taps_ - 1) / 2;
    folds_ = resampling_ == nullptr && work_type == DType::float32 && taps_ > 1 &&
             radius <= tuning::folded_radius(kernels_->lanes) &&
             std::equal(weights.begin(), weights.begin() + radius, weights.rend() - (2 * radius + 1));
  };
  if (const auto* filter = std::get_if<Filter>(&pass_->rule)) {
    smooth_ = SmoothSums::of(*filter, work_type, extents, slot);
    run_ = smooth_ ? smooth_->block() : 0;
    if (!smooth_) take(filter->weights);
  } else if (resampling_ != nullptr) {
    if (work_type != DType::float64) take(resampling_->weights);
    const auto& first = resampling_->first;
    const auto gaps = static_cast<double>(std::max<std::size_t>(first.size() - 1, 1));
    step_ = static_cast<double>(first.back() - first.front()) / gaps;
    double behind = 0;
    double ahead = 0;
    for (std::size_t j = 0; j < first.size(); ++j) {
      const double lead = static_cast<double>(first[j] - first.front()) - step_ * static_cast<double>(j);
      behind = std::min(behind, lead);
      ahead = std::max(ahead, lead);
    }
    jitter_ = ahead - behind;
    for (std::size_t j = 1; j < first.size(); ++j) longest_step_ = std::max(longest_step_, first[j] - first[j - 1]);
    stays_near_ = work_type == DType::float32 && reach({0, 1}).end > 0 && first.back() < length_;
  } else if (taps_ <= tuning::filtered_mean) {
    take(std::vector(taps_, 1 / static_cast<double>(taps_)));
  } else {
    run_ = taps_;
  }
}

Weights LinePass::weights(std::int64_t first_output) const {
  if (resampling_ == nullptr) return {.weights = weights_.data(), .taps = taps_, .folds = folds_};
  const auto* const all =
      weights_.empty() ? reinterpret_cast<const std::byte*>(resampling_->weights.data()) : weights_.data();
  return {all + first_output * taps_ * sample_bytes_, taps_, &resampling_->first[first_output],
          &resampling_->count[first_output]};
}

std::int64_t LinePass::inputs_for(std::int64_t outputs) const {
  return static_cast<std::int64_t>(std::ceil(step_ * static_cast<double>(outputs - 1) + jitter_)) + taps_;
}

void LinePass::apply(Interval outputs, RowTable in, Rows out, std::int64_t width, Carried carried) const {
  if (smooth_) return smooth_->apply(outputs, in, out, width, carried);
  if (run() > 0) return kernels_->average(taps_, outputs.begin % taps_, in, out, outputs.size(), width);
  kernels_->weigh(weights(outputs.begin), in, out, outputs.size(), width);
}

}  // namespace tamis::cpu
