#include "preview/panels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/host_copy.hpp"
#include "tamis/ops/crop.hpp"
#include "tamis/ops/resize.hpp"
#include "tamis/plan.hpp"

namespace tamis::cli {

namespace {

constexpr double longest_side = 1024;
constexpr std::int64_t gap = 4;

/// Pixels along each spatial axis: one for the finest spacing, unless that would be too many.
PerAxis<std::int64_t> pixel_lengths(const Description& image) {
  const auto stated = [&](Axis axis) { return image.geometry.spacing[axis]; };
  const auto spacing = [&](Axis axis) { return stated(axis).value_or(stated(Axis::x).value_or(1)); };
  const auto extent = [&](Axis axis) { return static_cast<double>(image.shape.length(axis)) * spacing(axis); };
  double finest = INFINITY;
  double longest = 0;
  for (const Axis axis : image.shape.axes()) {
    if (!is_spatial(axis) || image.shape.length(axis) == 1) continue;
    finest = std::min(finest, spacing(axis));
    longest = std::max(longest, extent(axis));
  }
  const double pixel = std::max(finest, longest / longest_side);
  PerAxis<std::int64_t> lengths;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    const double length = image.shape.length(axis) == 1 ? 1 : extent(axis) / pixel;
    lengths.set(axis, length > 1 ? std::llround(std::min(length, longest_side)) : 1);
  }
  return lengths;
}

class ViewSink final : public Sink {
 public:
  explicit ViewSink(View view) : view_(std::move(view)) {}
  [[nodiscard]] Access access() const override { return {}; }
  void write(const Index& start, const ConstView& from) override {
    Index lengths{};
    std::ranges::copy(from.shape().lengths(), lengths.begin());
    copy_on_host(from, view_.part(start, lengths));
  }
  void commit() override {}

 private:
  View view_;
};

/// `resize` has its method and its type, which is that of `samples`.
void read_panel(Source& source, std::int64_t channels, const Panel& panel, Resize resize, void* samples,
                const Context& context) {
  const Shape& shape = source.description().shape;
  Crop crop;
  for (const Axis axis : shape.axes()) {
    const bool is_shown = axis == panel.down || axis == panel.across;
    const std::int64_t begin = is_spatial(axis) && !is_shown ? shape.length(axis) / 2 : 0;
    crop.region.set(axis, {begin, is_shown ? shape.length(axis) : begin + (axis == Axis::c ? channels : 1)});
    if (is_spatial(axis)) resize.size.set(axis, !is_shown ? 1 : axis == panel.down ? panel.height : panel.width);
  }
  const Plan plan(source.description(), {crop, resize});
  const Shape planes(text('c', letter(panel.down), letter(panel.across)), {channels, panel.height, panel.width});
  ViewSink sink(with_axes(View(samples, {planes, plan.output().dtype}), plan.output().shape.letters()));
  plan.run(source, sink, context);
}

}  // namespace

std::vector<Panel> lay_out(const Description& image) {
  const PerAxis<std::int64_t> lengths = pixel_lengths(image);
  const std::int64_t depth = lengths[Axis::z].value_or(1);
  const std::int64_t height = lengths[Axis::y].value_or(1);
  const std::int64_t width = lengths[Axis::x].value_or(1);
  std::vector<Panel> panels{{Axis::y, Axis::x, Axis::z, 0, 0, height, width, depth}};
  if (image.shape.length(Axis::z) > 1) {
    panels.push_back({Axis::y, Axis::z, Axis::x, 0, width + gap, height, depth, width});
    panels.push_back({Axis::z, Axis::x, Axis::y, height + gap, 0, depth, width, height});
  }
  return panels;
}

std::vector<float> read_intensities(Source& source, std::int64_t channels, const Panel& panel, const Context& context) {
  std::vector<float> samples(channels * panel.height * panel.width);
  read_panel(source, channels, panel, {.method = Method::linear, .dtype = DType::float32}, samples.data(), context);
  return samples;
}

std::vector<std::int64_t> read_labels(Source& source, const Panel& panel, const Context& context) {
  std::vector<std::int64_t> labels(panel.height * panel.width);
  read_panel(source, 1, panel, {.method = Method::nearest, .dtype = DType::int64}, labels.data(), context);
  return labels;
}

void set_pixel(const View& picture, const Panel& panel, std::int64_t y, std::int64_t x, const Tint& tint) {
  const std::int64_t components = picture.shape().length(Axis::c);
  auto* const pixel = static_cast<std::uint8_t*>(picture.data) + (panel.top + y) * picture.strides_bytes[0] +
                      (panel.left + x) * components;
  for (std::int64_t i = 0; i < components; ++i) pixel[i] = std::lround(std::min(tint[i], 1.0F) * 255);
}

}  // namespace tamis::cli
