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
        from_(workspace.allocate(whole(block_extents(size)), optics.precision)),
        to_(workspace.allocate(whole(block_extents(size)), optics.precision)) {
    const Description block{Shape("zyx", size), optics.precision};
    Gaussian gaussian;
    for (std::size_t i = 0; i < size.size(); ++i) {
      gaussian.sigma.set(block.shape.axes()[i], optics.psf.width[i]);
      gaussian.border.set(block.shape.axes()[i], optics.border[i]);
    }
    kernel_ = workspace.prepare(make_program(block, {gaussian}), block.bytes() / 2 + tile_allowance);
    work_ = {optics.precision, size, size[1], size[2], from_.window.data};
  }

  void apply(bool /*adjoint*/) override {
    kernel_->run(from_.window, to_.window, queue_);
    std::swap(from_, to_);
    work_.samples = from_.window.data;
  }

 private:
  const Queue& queue_;
  Block from_;
  Block to_;
  std::unique_ptr<Kernel> kernel_;
};

/// That many planes, with room around the block for the border.
RealArrays padded_planes(const Optics& optics, const BlockSize& size, std::int64_t planes) {
  const auto padded = [&](std::size_t i) { return next_fast_length(size[i] + optics.psf.size[i] / 2 * 2); };
  return {optics.precision, {1, padded(1), padded(2)}, planes};
}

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
    for (Scratch& buffer : buffers_) buffer = queue_.allocate(planes.spectra_bytes());
    fft_ = ffts.prepare(planes, queue_);
    rule_ = {optics.precision, size[0], planes.coefficients(), optics.psf.size[0], border_[0], false, transfer_.get()};
    work_ = {optics.precision, size, planes.lengths[1], planes.lengths[2], buffers_[0].get()};
  }

  void apply(bool adjoint) override {
    rule_.adjoint = adjoint;
    kernels_.extend(work_, border_[1], border_[2], queue_);
    fft_->forward(buffers_[0].get(), buffers_[1].get());
    kernels_.convolve(rule_, buffers_[1].get(), buffers_[0].get(), queue_);
    fft_->inverse(buffers_[0].get(), buffers_[1].get());
    std::swap(buffers_[0], buffers_[1]);
    work_.samples = buffers_[0].get();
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
  std::array<Scratch, 2> buffers_;
  std::unique_ptr<RealFft> fft_;
  SpectralConvolution rule_;
};

}  // namespace

std::int64_t blur_bytes(const Optics& optics, const BlockSize& size) {
  if (optics.psf.weights.empty())
    return count(block_extents(size)) * size_of(optics.precision) * 5 / 2 + tile_allowance;
  const auto with_scratch = [](const RealArrays& planes, int copies) {
    return copies * planes.spectra_bytes() + likely_scratch_bytes(planes);
  };
  const RealArrays psf_planes = padded_planes(optics, size, optics.psf.size[0]);
  const std::int64_t preparing = with_scratch(psf_planes, 1) + 16 * std::ssize(optics.psf.weights);
  return psf_planes.spectra_bytes() + std::max(preparing, with_scratch(padded_planes(optics, size, size[0]), 2)) +
         tile_allowance;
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
