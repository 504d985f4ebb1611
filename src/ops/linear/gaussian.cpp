// Gaussian blur, and its derivatives.
#include "tamis/ops/gaussian.hpp"

#include <utility>

#include "ops/linear/bell.hpp"
#include "ops/linear/fold.hpp"
#include "ops/rank/ignore_nan.hpp"
#include "plan/alpha.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"

namespace tamis {

namespace {

void plan(Builder& builder, const Gaussian& options) {
  check_window(builder, options.sigma, options.truncate);
  builder.check_names("derivative"_option, options.derivative);
  if (options.per_unit && options.derivative.empty()) {
    builder.refuse("per-unit"_option, " scales a derivative; give ", "derivative"_option, " too");
  }
  const Borders borders = builder.borders(options.border, options.value);
  Passes passes{.value = borders.value};
  for (const Axis axis : builder.shape().axes()) {
    const double sigma = sigma_along(builder, "sigma"_option, options.sigma, axis);
    const int order = options.derivative[axis].value_or(0);
    if (order < 0 || order > 2) builder.refuse("derivative"_option, " is ", order, "; it must be 0, 1 or 2");
    if (order > 0) {
      if (sigma == 0)
        builder.refuse("derivative"_option, " along ", letter(axis), " needs a ", "sigma"_option, " above 0 there");
      if (options.ignore_nan) {
        builder.refuse("ignore-nan"_option, " needs weights that sum to 1, which a ", "derivative"_option,
                       " lacks; fill the NaNs first");
      }
      builder.give_floats();
    }
    const Slot slot = builder.slot(axis);
    Filter filter = gaussian_filter(builder, axis, borders.along[slot], sigma, order, options.truncate);
    if (order > 0 && options.per_unit) divide_by_spacing(builder, axis, order, filter);
    // A quotient of two sums may rest on the smallest weights alone.
    if (options.ignore_nan || has_alpha(builder.image())) filter.is_smooth = false;
    if (!is_identity(filter)) passes.along[slot] = make_pass(std::move(filter), borders.along[slot]);
  }
  // A derivative has lost its alpha with its scale.
  blend_by_alpha(builder, worked_slots(passes), passes.value,
                 [&] { append_sums(builder, {passes}, builder.shape(), nans_in_mean(options.ignore_nan)); });
}

}  // namespace

Declarations declare_gaussian() {
  return {declare<Gaussian>(
      plan,
      {.summary = "Gaussian blur, or its derivatives",
       .details =
           "The radius is floor(truncate * sigma + 0.5), and a sigma of 0 skips its axis. Derivatives give floats.",
       .options = {option<&Gaussian::sigma>("sigma", "S", "The width, per axis: in samples, or with a unit as in 0.5um",
                                            Option::Use::required),
                   option<&Gaussian::derivative>("derivative", "0|1|2", "The order of the derivative, per axis"),
                   per_unit_option<Gaussian>(), truncate_option<Gaussian>(), border_option<Gaussian>(),
                   value_option<Gaussian>(), ignore_nan_option<Gaussian>(), dtype_option<Gaussian>()},
       .examples = {"stack.tif soft.tif --sigma 2", "stack.tif soft.tif --sigma z=1,yx=2.5 --border mirror",
                    "stack.tif edges.tif --sigma 0.5um --derivative x=1"},
       .doctest = R"(
>>> tamis.gaussian(np.array([0, 0, 100, 0, 0], np.uint8), 1)
array([ 5, 24, 40, 24,  5], dtype=uint8)
)"})};
}

}  // namespace tamis
