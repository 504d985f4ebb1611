#include "ops/deconvolution/blur.hpp"

#include <algorithm>
#include <utility>

#include "plan/fourier/fft_toolkit.hpp"
#include "plan/toolkits.hpp"
#include "tamis/ops/gaussian.hpp"

namespace tamis {

namespace {

using BlockSize = PerSpatialSlot<std::int64_t>;

/// For the tiles of the kernels.
constexpr std::int64_t tile_allowance = 256 * kib;

Extents block_extents(const BlockSize& size) { return {1, 1, size[0], size[1], size[2]}; }

/// Its own adjoint, and separable.
class GaussianBlur final : public Blur {
 public:
  GaussianBlur(const Optics& optics, const BlockSize& size, Workspace& workspace)
      : queue_(workspace.queue()),
        size_(size),
        from_(workspace.allocate(whole(block_extents(size)), optics.precision)),
        to_(workspace.allocate(whole(block_extents(size)), optics.precision)) {
    const Description block{Shape("zyx", size), optics.precision};
    Gaussian gaussian;
    for (std::size_t i = 0; i < size.size(); ++i) {
      gaussian.sigma.set(block.shape.axes()[i], optics.psf.width[i]);
      gaussian.border.set(block.shape.axes()[i], optics.border[i]);
    }
    kernel_ = workspace.prepare(make_program(block, {gaussian}), block.bytes() / 2 + tile_allowance);
  }

  void visit(Visit /*visit*/, const std::function<void(const WorkPlanes&)>& stage) override {
    stage({from_.window.dtype, size_, size_[1], size_[2], from_.window.data});
  }

  void apply(bool /*adjoint*/) override {
    kernel_->run(from_.window, to_.window, queue_);
    std::swap(from_, to_);
  }

 private:
  const Queue& queue_;
  BlockSize size_;
  Block from_;
  Block to_;
  std::unique_ptr<Kernel> kernel_;
};

/// That many planes, with room around the block for the border.
RealArrays padded_planes(const Optics& optics, const BlockSize& size, std::int64_t planes) {
  const auto padded = [&](std::size_t i) { return next_fast_length(size[i] + optics.psf.size[i] / 2 * 2); };
  return {optics.precision, {1, padded(1), padded(2)}, planes};
}

/// The planes that are turned back from their spectra at a time, beside spectra that are convolved in place.
std::int64_t run_planes(const BlockSize& size) { return ceil_div(size[0], 8); }

/// Planes go through FFTs, and their spectra are convolved directly along z. That takes one trip through memory where
/// two FFTs and a product would take three, needs no padding along z, and keeps the transfer function as thin as the
/// PSF.
class SpectralBlur final : public Blur {
 public:
  SpectralBlur(const Optics& optics, const BlockSize& size, Workspace& workspace)
      : queue_(workspace.queue()), kernels_(*workspace.engine().toolkits().deconvolution), border_(optics.border) {
    const RealArrays planes = padded_planes(optics, size, size[0]);
    const RealArrays psf_planes = padded_planes(optics, size, optics.psf.size[0]);
    const FftToolkit& ffts = *workspace.engine().toolkits().fft;
    transfer_ = queue_.allocate(psf_planes.spectra_bytes());
    ffts.prepare(psf_planes, queue_)
        ->forward(centred_at_origin(optics.psf, psf_planes, workspace).window.data, transfer_.get());
    run_ = kernels_.convolves_in_place() ? run_planes(size) : size[0];
    spectra_ = queue_.allocate(planes.spectra_bytes());
    spare_ = queue_.allocate(padded_planes(optics, size, run_).spectra_bytes());
    fft_ = ffts.prepare(padded_planes(optics, size, run_), queue_);
    if (size[0] % run_ != 0) last_fft_ = ffts.prepare(padded_planes(optics, size, size[0] % run_), queue_);
    rule_ = {optics.precision, size[0], planes.coefficients(), optics.psf.size[0], border_[0], false, transfer_.get()};
    work_ = {optics.precision, size, planes.lengths[1], planes.lengths[2]};
  }

  void visit(Visit visit, const std::function<void(const WorkPlanes&)>& stage) override {
    work_.samples = spare_.get();
    for (work_.first_plane = 0; work_.first_plane < rule_.planes; work_.first_plane += run_) {
      work_.size[0] = std::min(run_, rule_.planes - work_.first_plane);
      const RealFft& fft = work_.size[0] == run_ ? *fft_ : *last_fft_;
      std::byte* const spectra = spectra_.get() + work_.first_plane * rule_.coefficients * 2 * size_of(rule_.precision);
      if (visit != Visit::writes) fft.inverse(spectra, work_.samples);
      stage(work_);
      if (visit == Visit::reads) continue;
      kernels_.extend(work_, border_[1], border_[2], queue_);
      fft.forward(work_.samples, spectra);
    }
  }

  void apply(bool adjoint) override {
    rule_.adjoint = adjoint;
    if (kernels_.convolves_in_place()) return kernels_.convolve(rule_, spectra_.get(), spectra_.get(), queue_);
    kernels_.convolve(rule_, spectra_.get(), spare_.get(), queue_);
    std::swap(spectra_, spare_);
  }

 private:
  /// It is scaled to make up for the two FFTs.
  static Block centred_at_origin(const Psf& psf, const RealArrays& planes, Workspace& workspace) {
    std::vector<double> weights = psf.weights;
    for (double& weight : weights) weight /= static_cast<double>(planes.samples());
    const Block given = workspace.allocate(whole(block_extents(psf.size)), DType::float64);
    workspace.copy_to_device(weights.data(), given.window.data, std::ssize(weights) * size_of(DType::float64));

    Step step = conversion_step(block_extents(psf.size), DType::float64, planes.precision);
    for (const std::size_t i : {1, 2}) {
      std::vector<std::int64_t> sources(planes.lengths[i], outside);
      for (std::int64_t k = 0; k < psf.size[i]; ++k) sources[floor_mod(k - psf.size[i] / 2, planes.lengths[i])] = k;
      step.out_extents[slot_z + i] = planes.lengths[i];
      std::get<Gather>(step.rule).along[slot_z + i].table =
          std::make_shared<const std::vector<std::int64_t>>(std::move(sources));
    }
    Block placed = workspace.allocate(whole(step.out_extents), planes.precision);
    workspace.engine().prepare(step)->run(given.window, placed.window, workspace.queue());
    return placed;
  }

  const Queue& queue_;
  const DeconvolutionToolkit& kernels_;
  PerSpatialSlot<Border> border_;
  Scratch transfer_;
  Scratch spectra_;
  /// For a run of planes.
  Scratch spare_;
  std::int64_t run_ = 1;
  std::unique_ptr<RealFft> fft_;
  /// For a shorter run at the end.
  std::unique_ptr<RealFft> last_fft_;
  SpectralConvolution rule_;
  WorkPlanes work_;
};

}  // namespace

std::int64_t blur_bytes(const Optics& optics, const BlockSize& size, bool in_place) {
  if (optics.psf.weights.empty())
    return count(block_extents(size)) * size_of(optics.precision) * 5 / 2 + tile_allowance;
  const auto with_scratch = [](const RealArrays& planes) {
    return planes.spectra_bytes() + likely_scratch_bytes(planes);
  };
  const RealArrays psf_planes = padded_planes(optics, size, optics.psf.size[0]);
  const std::int64_t preparing = with_scratch(psf_planes) + 16 * std::ssize(optics.psf.weights);
  const std::int64_t blurring = padded_planes(optics, size, size[0]).spectra_bytes() +
                                with_scratch(padded_planes(optics, size, in_place ? run_planes(size) : size[0]));
  return psf_planes.spectra_bytes() + std::max(preparing, blurring) + tile_allowance;
}

double blur_cost(const Optics& optics) {
  constexpr double two_ffts = 200;
  const auto [depth, height, width] = optics.psf.size;
  return optics.psf.weights.empty() ? static_cast<double>(depth + height + width)
                                    : two_ffts + 2 * static_cast<double>(depth);
}

std::unique_ptr<Blur> make_blur(const Optics& optics, const BlockSize& size, Workspace& workspace) {
  if (optics.psf.weights.empty()) return std::make_unique<GaussianBlur>(optics, size, workspace);
  return std::make_unique<SpectralBlur>(optics, size, workspace);
}

}  // namespace tamis
