#include "cpu/passes/smooth_sums.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "cpu/passes/smooth_kernels.hpp"
#include "cpu/rows/rows.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"
#include "plan/steps/smooth_fit.hpp"

namespace tamis::cpu {

namespace {

template <class T>
class SmoothSumsOf final : public SmoothSums {
 public:
  using Sum = bool (*)(const SmoothBlock<T>&, std::int64_t);

  static std::shared_ptr<const SmoothSums> of(const Filter& filter, Sum sum) {
    // The axes of a blur tend to have the same weights, and a step is tried out before it is prepared.
    thread_local std::vector<double> last_weights;
    thread_local std::optional<smooth::Fit<T>> last_fit;
    if (filter.weights != last_weights) {
      last_weights.clear();
      last_fit = smooth::Fit<T>::cheapest(filter.weights);
      last_weights = filter.weights;
    }
    auto fit = last_fit;
    // A moment is a sum too.
    if (!fit || (sizeof(T) == 4 && fit->terms.block > tuning::float_taps)) return nullptr;
    return std::make_shared<SmoothSumsOf>(std::move(*fit), sum);
  }

  SmoothSumsOf(smooth::Fit<T> fit, Sum sum)
      : fit_(std::move(fit)), terms_(fit_.terms_at(fit_.table.data())), sum_(sum) {
    for (std::int64_t s = 0; s < terms_.block / 2; ++s) {
      for (int p = 0; p < smooth::orders<T>; ++p) basis_.push_back(static_cast<T>(smooth::basis(p, s, terms_.block)));
    }
  }

  [[nodiscard]] std::int64_t block() const override { return terms_.block; }

  [[nodiscard]] std::int64_t carried_bytes(std::int64_t width) const override {
    return width * terms_.whole_blocks * smooth::orders<T> * std::int64_t{sizeof(T)};
  }

  void apply(Interval outputs, RowTable in, Rows out, std::int64_t width, Carried carried) const override {
    for (std::int64_t index = outputs.begin / terms_.block; index * terms_.block < outputs.end; ++index) {
      const std::int64_t start = index * terms_.block;
      const std::int64_t done = std::max<std::int64_t>(start - outputs.begin, 0);
      const SmoothBlock<T> block{.terms = terms_,
                                 .basis = basis_.data(),
                                 .first = outputs.begin + done - start,
                                 .end = std::min(outputs.end - start, terms_.block),
                                 .in = {in.table + done, in.offset},
                                 .out = {out.data + done * out.pitch, out.pitch},
                                 .moments = reinterpret_cast<T*>(carried.data),
                                 .first_slot = static_cast<int>(index % terms_.whole_blocks),
                                 .known = carried.continues || done > 0 ? terms_.whole_blocks - 1 : 0};
      if (!sum_(block, width)) mend(block, width);
    }
  }

 private:
  static void mend(const SmoothBlock<T>& block, std::int64_t width) {
    for (std::int64_t x = 0; x < width; ++x) {
      const auto sample = [&](std::int64_t j) {
        return reinterpret_cast<const T*>(block.in.table[j - block.first] + block.in.offset)[x];
      };
      const auto result = [&](std::int64_t s) -> T& {
        return reinterpret_cast<T*>(block.out.data + (s - block.first) * block.out.pitch)[x];
      };
      // Every input of the block is in one of these two windows.
      if (std::isfinite(result(block.first)) && std::isfinite(result(block.end - 1))) continue;
      smooth::mend(block.terms, block.first, block.end, sample, result);
    }
  }

  smooth::Fit<T> fit_;
  smooth::Terms<T> terms_;
  Sum sum_;
  std::vector<T> basis_;
};

}  // namespace

std::shared_ptr<const SmoothSums> SmoothSums::of(const Filter& filter, DType work_type, const Extents& extents,
                                                 Slot slot) {
  // Each line takes a lane, where the plain sum fills its vectors from one line.
  const std::int64_t lanes = row_kernels_for(work_type).lanes;
  const std::int64_t used_lanes = std::min(count(extents) / extents[slot], lanes);
  if (!filter.is_smooth || std::ssize(filter.weights) * used_lanes <= tuning::smooth_work * lanes) return nullptr;
  const SmoothKernels& kernels = TAMIS_FOR_SIMD(smooth_kernels);
  return work_type == DType::float32 ? SmoothSumsOf<float>::of(filter, kernels.floats)
                                     : SmoothSumsOf<double>::of(filter, kernels.doubles);
}

}  // namespace tamis::cpu
