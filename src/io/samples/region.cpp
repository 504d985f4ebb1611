#include "io/samples/region.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/fail.hpp"
#include "core/names.hpp"

namespace tamis::io {

void check_region(const Description& image, const Index& start, const ConstView& view) {
  if (view.device.is_cuda()) fail<ArgumentError>("a region of a file must be in host memory");
  if (!std::ranges::equal(view.shape().axes(), image.shape.axes()) || view.dtype() != image.dtype) {
    fail<ArgumentError>("the region is ", name_of(view.dtype()), " with axes ", view.shape().letters(),
                        ", but the file is ", name_of(image.dtype), " with axes ", image.shape.letters());
  }
  for (std::size_t i = 0; i < image.shape.rank(); ++i) {
    const std::int64_t length = view.shape().lengths()[i];
    if (start[i] < 0 || start[i] > image.shape.lengths()[i] - length) {
      fail<ArgumentError>(length, " samples from ", start[i], " on do not fit the file's axis ",
                          letter(image.shape.axes()[i]), ", whose length is ", image.shape.lengths()[i]);
    }
  }
}

bool has_last_sample(const Shape& whole, const Index& start, const Shape& region) {
  for (std::size_t i = 0; i < whole.rank(); ++i) {
    if (start[i] + region.lengths()[i] != whole.lengths()[i]) return false;
  }
  return true;
}

void read_last_sample(Source& source) {
  const Description& image = source.description();
  Index last{};
  for (std::size_t i = 0; i < image.shape.rank(); ++i) last[i] = image.shape.lengths()[i] - 1;
  alignas(16) std::array<std::byte, 16> sample{};
  source.read(last, View(sample.data(), {image.shape.with_lengths({1, 1, 1, 1, 1}), image.dtype}));
}

Shape squeezed(const Shape& shape) {
  std::string axes;
  std::vector<std::int64_t> lengths;
  for (const Axis axis : shape.axes()) {
    if (shape.length(axis) == 1 && axis != Axis::y && axis != Axis::x) continue;
    axes += letter(axis);
    lengths.push_back(shape.length(axis));
  }
  return Shape(axes, lengths);
}

std::string lengths_text(const Shape& shape) {
  std::string listed;
  for (const std::int64_t length : shape.lengths()) listed += text(listed.empty() ? "" : " x ", length);
  return listed;
}

Index reordered(const Index& index, std::string_view from, std::string_view to, std::int64_t absent) {
  Index result{absent, absent, absent, absent, absent};
  for (std::size_t i = 0; i < to.size(); ++i) {
    const std::size_t position = from.find(to[i]);
    if (position != std::string_view::npos) result[i] = index[position];
  }
  return result;
}

}  // namespace tamis::io
