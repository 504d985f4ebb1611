// cuFFT, which is opened on first use so that Tamis loads without it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>

#include "cuda/runtime/last_uses.hpp"
#include "plan/fourier/blocks.hpp"

namespace tamis::cuda {

enum class FftKind {
  /// Dense real blocks to dense half spectra, which leaves the input as it is.
  forward,
  /// The reverse, which overwrites the spectra.
  inverse,
  /// Dense complex blocks, in place and in either direction.
  complex,
};

struct FftShape {
  FftKind kind;
  /// float32 or float64.
  DType precision;
  Triple lengths;
  std::int64_t batch = 1;
  /// For complex lines that are not dense: from one number to the next, and from one line to the next.
  std::int64_t stride = 1;
  std::int64_t distance = 0;

  bool operator==(const FftShape&) const = default;
};

/// A plan that owns no work area, so any number of threads and streams may use it at once.
class FftPlan {
 public:
  explicit FftPlan(const FftShape& shape);
  /// It must be idle: transforms read its tables.
  ~FftPlan();
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;

  [[nodiscard]] std::int64_t work_bytes() const { return work_bytes_; }

  /// Queues the transform, which does not scale. Both arrays are aligned to a complex number.
  void run(const void* in, void* out, bool forward, void* work, cudaStream_t stream) const;

  /// Call it after the last `run` of a series. It holds up the GPU for microseconds, which after each would add up.
  void mark_used(Stream stream) const { last_uses_.mark(stream); }

  /// Whether every transform up to the last marks has ended.
  [[nodiscard]] bool is_idle() const { return last_uses_.have_ended(); }

 private:
  int handle_ = 0;
  std::int64_t work_bytes_ = 0;
  mutable LastUses last_uses_;
};

/// The plan for the current GPU, from a cache of the most recently used. Throws `DeviceError` if there is no cuFFT.
std::shared_ptr<const FftPlan> fft_plan(const FftShape& shape);

/// Whether cuFFT can be opened.
bool has_cufft();

/// Throws the `DeviceError` that says how to get it, unless it can.
void require_cufft();

}  // namespace tamis::cuda
