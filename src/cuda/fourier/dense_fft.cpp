#include "cuda/fourier/dense_fft.hpp"

#include <algorithm>
#include <utility>

#include "cuda/fourier/cufft.hpp"

namespace tamis::cuda {
namespace {

class CufftArrays final : public RealFft {
 public:
  CufftArrays(const RealArrays& arrays, const Queue& queue)
      : forward_(plan(FftKind::forward, arrays)), inverse_(plan(FftKind::inverse, arrays)), queue_(queue) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return std::max(forward_->work_bytes(), inverse_->work_bytes());
  }
  void forward(const void* samples, void* spectra) const override { run(*forward_, samples, spectra, true); }
  void inverse(void* spectra, void* samples) const override { run(*inverse_, spectra, samples, false); }

 private:
  static std::shared_ptr<const FftPlan> plan(FftKind kind, const RealArrays& arrays) {
    Triple lengths = arrays.lengths;
    if (lengths[1] == 1) std::swap(lengths[0], lengths[1]);
    return fft_plan({kind, arrays.precision, lengths, arrays.count});
  }

  void run(const FftPlan& plan, const void* in, void* out, bool forward) const {
    const Scratch work = plan.work_bytes() > 0 ? queue_.allocate(plan.work_bytes()) : nullptr;
    plan.run(in, out, forward, work.get(), static_cast<cudaStream_t>(queue_.stream));
    plan.mark_used(queue_.stream);
  }

  std::shared_ptr<const FftPlan> forward_;
  std::shared_ptr<const FftPlan> inverse_;
  const Queue& queue_;
};

/// cuFFT's batches run along one axis. That is the longer of the outer and the inner, and calls go along the other.
class CufftLines final : public ComplexFft {
 public:
  CufftLines(const ComplexLines& lines, const Queue& queue) : queue_(queue) {
    const bool batches_outer = lines.outer >= lines.inner;
    const std::int64_t slice = lines.length * lines.inner;
    calls_ = batches_outer ? lines.inner : lines.outer;
    call_bytes_ = (batches_outer ? 1 : slice) * 2 * size_of(lines.precision);
    if (lines.length == 1) return;
    plan_ = fft_plan({.kind = FftKind::complex,
                      .precision = lines.precision,
                      .lengths = {1, 1, lines.length},
                      .batch = batches_outer ? lines.outer : lines.inner,
                      .stride = lines.inner,
                      .distance = batches_outer ? slice : 1});
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return plan_ ? plan_->work_bytes() : 0; }
  void forward(void* data) const override { run(static_cast<std::byte*>(data), true); }
  void inverse(void* data) const override { run(static_cast<std::byte*>(data), false); }

 private:
  void run(std::byte* data, bool forward) const {
    if (!plan_) return;
    const Scratch work = plan_->work_bytes() > 0 ? queue_.allocate(plan_->work_bytes()) : nullptr;
    for (std::int64_t call = 0; call < calls_; ++call, data += call_bytes_)
      plan_->run(data, data, forward, work.get(), static_cast<cudaStream_t>(queue_.stream));
    plan_->mark_used(queue_.stream);
  }

  /// Null where there is nothing to do.
  std::shared_ptr<const FftPlan> plan_;
  std::int64_t calls_ = 0;
  std::int64_t call_bytes_ = 0;
  const Queue& queue_;
};

class CufftToolkit final : public FftToolkit {
 public:
  [[nodiscard]] std::unique_ptr<RealFft> prepare(const RealArrays& arrays, const Queue& queue) const override {
    return std::make_unique<CufftArrays>(arrays, queue);
  }
  [[nodiscard]] std::unique_ptr<ComplexFft> prepare(const ComplexLines& lines, const Queue& queue) const override {
    return std::make_unique<CufftLines>(lines, queue);
  }
};

}  // namespace

const FftToolkit& fft_toolkit() {
  static const CufftToolkit toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
