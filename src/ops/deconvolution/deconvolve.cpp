// Undoing the blur of a known point spread function.
#include "tamis/ops/deconvolve.hpp"

#include "ops/deconvolution/richardson_lucy.hpp"
#include "plan/declaration.hpp"

namespace tamis {

template <>
std::span<const Named<Deconvolve::Method>> names() {
  static constexpr Named<Deconvolve::Method> table[]{{"rl", Deconvolve::Method::rl},
                                                     {"accelerated", Deconvolve::Method::accelerated}};
  return table;
}

template <>
std::span<const Named<Deconvolve::Center>> names() {
  static constexpr Named<Deconvolve::Center> table[]{{"peak", Deconvolve::Center::peak},
                                                     {"middle", Deconvolve::Center::middle}};
  return table;
}

namespace {

constexpr std::int64_t most_iterations = 100'000;

void plan(Builder& builder, const Deconvolve& options) {
  if (options.iterations < 1 || options.iterations > most_iterations) {
    builder.refuse("iterations"_option, " is ", options.iterations, "; give 1 to ", most_iterations);
  }
  const PerSlot<Border> border = builder.borders(options.border, std::nullopt, Border::symmetric).along;
  const DType precision = builder.work_type();
  Optics optics{psf_of(builder, options), {border[slot_z], border[slot_y], border[slot_x]}, precision};
  builder.give_floats();
  builder.perform(richardson_lucy({std::move(optics), extents_of(builder.shape()), options.iterations,
                                   options.method == Deconvolve::Method::accelerated}),
                  {}, builder.shape(), precision);
}

}  // namespace

Declarations declare_deconvolve() {
  return {declare<Deconvolve>(
      plan,
      {.summary = "Richardson-Lucy deconvolution by a measured or a Gaussian point spread function",
       .details = "Negative samples count as 0, so subtract a camera's offset first. A NaN stays where it is. A PSF "
                  "that states another "
                  "spacing is resampled. Gives floats that are never negative.",
       .options = {option<&Deconvolve::psf>("psf", "FILE", "The PSF; its k axes cover the last k spatial axes",
                                            Option::Use::positional),
                   option<&Deconvolve::psf_sigma>("psf-sigma", "S", "Or the width of a Gaussian PSF, per axis"),
                   option<&Deconvolve::iterations>("iterations", "N",
                                                   "More sharpen more, and raise the noise (default 10)"),
                   option<&Deconvolve::method>("method", "NAME", "The accelerated one needs under half the iterations"),
                   option<&Deconvolve::psf_center>("psf-center", "NAME",
                                                   "The centre of a PSF whose peak is not in its middle"),
                   border_option<Deconvolve>("What lies outside the array, per axis (default symmetric)"),
                   dtype_option<Deconvolve>()},
       .examples = {"stack.tif sharp.tif --psf psf.tif",
                    "stack.tif sharp.tif --psf-sigma z=1.5,yx=1 --method accelerated --iterations 15"},
       .doctest = R"(
>>> tamis.deconvolve(np.array([0.0, 0.0, 2.0, 4.0, 2.0, 0.0, 0.0]), [1, 2, 1], iterations=50).round(1)
array([0., 0., 0., 8., 0., 0., 0.])
)"})};
}

}  // namespace tamis
