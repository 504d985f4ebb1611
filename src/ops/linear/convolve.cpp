// Convolution with the caller's own image or volume of weights.
#include "tamis/ops/convolve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/names.hpp"
#include "ops/linear/kernel_grid.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/given_array.hpp"

namespace tamis {

namespace {

void check_spacing(const Builder& builder, const Description& kernel) {
  const std::vector<OtherSpacing> others = other_spacings(builder, kernel);
  if (others.empty()) return;
  const auto [axis, covering, ours, theirs] = others.front();
  const std::optional<Unit> own = builder.image().geometry.unit;
  const std::string_view unit = own ? name_of(*own) : "";
  builder.refuse("kernel"_option, " has a spacing of ", theirs, kernel.geometry.unit ? unit : "", " along ",
                 letter(covering), ", and the image ", ours, unit, "; bring it to the image's with resize ",
                 "spacing"_option(text(letter(covering), '=', ours, kernel.geometry.unit ? unit : "")));
}

void normalize(const Builder& builder, std::vector<double>& weights) {
  long double sum = 0;
  long double size = 0;
  for (const double weight : weights) {
    sum += weight;
    size += std::abs(weight);
  }
  if (std::abs(sum) <= size * std::numeric_limits<double>::epsilon()) {
    builder.refuse("normalize"_option, " cannot scale a kernel whose weights sum to 0; leave it out");
  }
  for (double& weight : weights) weight = static_cast<double>(weight / sum);
}

void plan(Builder& builder, const Convolve& options) {
  if (!options.kernel) builder.refuse("give ", "kernel"_option, ", an image or volume of weights");
  auto [size, weights] = given_array(builder, "kernel"_option, *options.kernel);
  check_cover(builder, "kernel"_option, size);
  check_spacing(builder, options.kernel->description());
  if (options.normalize) normalize(builder, weights);
  const Borders borders = builder.borders(options.border, options.value);

  // A convolution meets its kernel backwards.
  std::ranges::reverse(weights);
  Convolution rule{.size = size,
                   .weights = std::make_shared<const std::vector<double>>(std::move(weights)),
                   .border = borders.along,
                   .value = borders.value,
                   .algorithm = options.algorithm};
  for (const Slot slot : all_slots) rule.anchor[slot] = (size[slot] - 1) / 2;
  builder.give_floats();
  builder.append(std::move(rule));
}

}  // namespace

Declarations declare_convolve() {
  return {declare<Convolve>(
      plan,
      {.summary = "Convolution with a 2D or 3D kernel, such as a point spread function",
       .details = "The kernel is mirrored, as in a true convolution. Gives floats.",
       .options = {option<&Convolve::kernel>("kernel", "FILE", "The kernel; its k axes cover the last k spatial axes",
                                             Option::Use::required),
                   option<&Convolve::algorithm>("algorithm", "NAME", "How it is computed; the borders are the same"),
                   option<&Convolve::normalize>("normalize", "", "Scale the kernel to sum 1"),
                   border_option<Convolve>(), value_option<Convolve>(), dtype_option<Convolve>()},
       .examples = {"stack.tif blurred.tif --kernel psf.tif --normalize"},
       .doctest = R"(
>>> tamis.convolve(np.array([[0.0, 1.0, 0.0], [0.0, 0.0, 0.0]]), [[1, 2, 3]])
array([[1., 2., 3.],
       [0., 0., 0.]])
)"})};
}

}  // namespace tamis
