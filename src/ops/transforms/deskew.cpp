// From the planes of an oblique light sheet to an upright volume, in one interpolation.
#include "tamis/ops/deskew.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "ops/transforms/degrees.hpp"
#include "ops/transforms/remapping.hpp"
#include "plan/geometry.hpp"

namespace tamis {

namespace {

/// In pixels.
double scan_step(const Builder& builder, const Deskew& options, double pixel) {
  if (!options.step && !builder.image().geometry.spacing[Axis::z]) {
    builder.refuse("give ", "step"_option, ", the distance from one plane to the next, such as ", example("0.4um"),
                   "; the input states no spacing along z");
  }
  const double step = options.step ? builder.in_own_unit("step"_option, *options.step, Axis::z)
                                   : builder.spacing("step"_option, Axis::z);
  if (!(std::abs(step / pixel) >= 1e-3 && std::abs(step / pixel) <= 1e3)) {
    builder.refuse("the planes are ", step, " apart and the pixels ", pixel, "; ", "step"_option,
                   " must be from a thousandth of a pixel to a thousand, so check the units of both");
  }
  return step / pixel;
}

/// With the spatial axes in the order z, y, x.
Shape upright(const Shape& shape) {
  std::string letters = shape.letters();
  std::vector<std::int64_t> lengths;
  std::size_t next = 0;
  for (char& name : letters) {
    if (is_spatial(axis_named(name))) name = "zyx"[next++];
    lengths.push_back(shape.length(axis_named(name)));
  }
  return {letters, lengths};
}

/// The samples at whole pixels from 0 up to `extent`, which a sine's rounding may have left just short of one.
std::int64_t samples_within(const Builder& builder, double extent) {
  if (extent > farthest_position) builder.refuse("the result would be ", extent, " long, and the limit is 2^36");
  return static_cast<std::int64_t>(extent + 1e-9) + 1;
}

void plan(Builder& builder, const Deskew& options) {
  builder.require_certain();
  const Shape shape = builder.shape();
  if (spatial_axes_in(shape).size() != 3) {
    builder.refuse("it needs planes of y and x along z, but the axes are ", shape.letters(),
                   "; if the scan goes by another name, rename it with ", "axes"_option);
  }
  const Turn turn = turn_of(builder, options.angle);
  const double cosine = turn.cosine, sine = turn.sine;
  if (std::abs(sine) < 1e-3) {
    builder.refuse("angle"_option, " is ", options.angle.value_or(0),
                   ", so all planes would lie in one; give the angle between the sheet and the scan, such as ",
                   example("30"));
  }
  if (!builder.image().geometry.spacing[Axis::y]) {
    builder.refuse("it needs the pixel size, which the input does not state; give it with ",
                   "input-spacing"_option("yx=0.1um"));
  }
  const double pixel = builder.spacing("angle"_option, Axis::y);
  const double step = scan_step(builder, options, pixel);
  const Interpolant method = interpolant_for(builder, options.method, Interpolant::linear);
  if (method != Interpolant::nearest && method != Interpolant::linear) {
    builder.refuse("method"_option, " is ", name_of(method), "; planes are blended by linear, or picked by nearest");
  }

  // In pixels, row j of plane k lies at Z = j sin and Y = k step + j cos.
  const auto last_row = static_cast<double>(shape.length(Axis::y) - 1);
  const double scan = static_cast<double>(shape.length(Axis::z) - 1) * step;
  const double least_z = std::min(last_row * sine, 0.0);
  const double least_y = std::min(scan, 0.0) + std::min(last_row * cosine, 0.0);
  const Shape result = with_length(with_length(shape, Axis::z, samples_within(builder, std::abs(last_row * sine))),
                                   Axis::y, samples_within(builder, std::abs(scan) + std::abs(last_row * cosine)));
  const MapRow rows{{1 / sine, 0, 0}, least_z / sine};
  const MapRow planes{{-cosine / sine / step, 1 / step, 0}, (least_y - rows.offset * cosine) / step};

  const Borders given = transform_borders(builder, options);
  Remapping remapping{.method = method, .borders = given};
  remapping.borders.along[slot_z] = given.along[builder.slot(Axis::z)];
  remapping.borders.along[slot_y] = given.along[builder.slot(Axis::y)];
  builder.reshape(upright(shape));
  with_alpha_weighed(builder, method, given.value, [&] {
    RemapRule rule = prepare_remapping(builder, remapping, {true, true, false});
    rule.axes[0].row = planes;
    rule.axes[1].row = rows;
    rule.slide = step * cosine;
    builder.append(Remap{std::make_shared<const RemapRule>(std::move(rule))}, upright(result));
  });
  builder.reshape(result);

  Description& image = builder.description();
  image.geometry.spacing.set(Axis::z, pixel);
  follow_grid(image, Axis::z, least_z, 1);
  follow_grid(image, Axis::y, least_y, 1);
}

}  // namespace

Declarations declare_deskew() {
  return {declare<Deskew>(
      plan,
      {.summary = "Bring an oblique light sheet's planes onto an upright grid",
       .details = "With pixel size p, row j of plane k lies at Z = j p sin(angle) and Y = k step + j p cos(angle). The "
                  "result has the spacing p, and holds all of them. Each output is interpolated between the two "
                  "nearest planes along their normal, which keeps a bead single.",
       .options = with_interpolation<Deskew>(
           {option<&Deskew::angle>("angle", "DEG", "The angle between the sheet and the scan, in degrees",
                                   Option::Use::required),
            option<&Deskew::step>("step", "LENGTH",
                                  "The scan's step, in the input's unit or as in 0.4um; negative for the other way "
                                  "(default the spacing along z)")},
           "The interpolation: linear, or nearest, which is the default for labels"),
       .examples = {"stack.tif upright.tif --angle 30 --step 0.4um"},
       .doctest = R"(
>>> tamis.deskew(np.zeros((60, 21, 32), np.uint16), 30, step=0.4, input_spacing=0.1).shape
(11, 254, 32)
)"})};
}

}  // namespace tamis
