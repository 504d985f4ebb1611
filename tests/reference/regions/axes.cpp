// The operations that only move samples, by the place that each output comes from.
#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/fail.hpp"
#include "reference/reference.hpp"
#include "support/draw.hpp"
#include "tamis/ops/bounds.hpp"
#include "tamis/ops/flip.hpp"
#include "tamis/ops/join.hpp"
#include "tamis/ops/select.hpp"

namespace tamis::reference {

namespace {

using namespace test;

/// An index along each of t, c, z, y and x.
struct NamedIndex {
  std::array<std::int64_t, max_rank> along{};

  std::int64_t& operator[](Axis axis) { return along.at(static_cast<std::size_t>(axis)); }
};

NamedIndex named_index(const Shape& shape, std::int64_t offset) {
  NamedIndex index;
  for (std::size_t i = shape.rank(); i-- > 0; offset /= shape.lengths()[i]) {
    index[shape.axes()[i]] = offset % shape.lengths()[i];
  }
  return index;
}

/// `origin` gives the image that an output comes from, and changes its index into the one there.
Image moved_samples(Description result, const std::function<const Image&(NamedIndex&)>& origin) {
  Image image{std::move(result), {}, {}};
  for (std::int64_t i = 0; i < image.description.shape.count(); ++i) {
    NamedIndex index = named_index(image.description.shape, i);
    const Image& from = origin(index);
    std::int64_t offset = 0;
    for (const Axis axis : from.description.shape.axes()) {
      offset = offset * from.description.shape.length(axis) + index[axis];
    }
    image.values.push_back(from.values[offset]);
    image.errors.push_back(from.errors[offset]);
  }
  return image;
}

Shape shape_from(const std::string& letters, const std::function<std::int64_t(Axis)>& length) {
  std::vector<std::int64_t> lengths;
  for (const char name : letters) lengths.push_back(length(axis_named(name)));
  return letters.empty() ? Shape() : Shape(letters, lengths);
}

Image flipped(const Image& image, const Flip& options) {
  return moved_samples(image.description, [&](NamedIndex& index) -> const Image& {
    for (const char name : options.along) {
      const Axis axis = axis_named(name);
      index[axis] = image.description.shape.length(axis) - 1 - index[axis];
    }
    return image;
  });
}

Operation random_flip(Random& random, const Description& image) {
  std::string letters = image.shape.letters();
  std::erase_if(letters, [&](char) { return random.chance(0.4); });
  return Flip{letters};
}

Image selected(const Image& image, const Select& options) {
  const Shape& shape = image.description.shape;
  std::string letters = shape.letters();
  std::erase_if(letters, [&](char name) { return options.at.names(axis_named(name)); });
  Description result = image.description;
  result.shape = shape_from(letters, [&](Axis axis) { return shape.length(axis); });
  return moved_samples(result, [&](NamedIndex& index) -> const Image& {
    for (const Axis axis : shape.axes()) {
      if (const auto& at = options.at[axis]) index[axis] = std::get<std::int64_t>(*at);
    }
    return image;
  });
}

Operation random_select(Random& random, const Description& image) {
  Select options;
  for (const Axis axis : image.shape.axes()) {
    if (random.chance(0.3)) options.at.set(axis, random.integer(0, image.shape.length(axis) - 1));
  }
  return options;
}

/// As NumPy's `result_type`, for the types that `random_join` mixes.
DType type_of_both(DType a, DType b) { return a == b || b == DType::float64 ? b : a == DType::int8 ? DType::int16 : a; }

Image joined(const Image& image, const Join& options) {
  const Axis along = options.along.value_or(Axis::c);
  std::vector parts{image};
  Description result = image.description;
  std::int64_t length = result.shape.length(along);
  for (const SecondInput& other : options.with) {
    const Description& part = parts.emplace_back(load(other.view.value_or(ConstView()))).description;
    length += part.shape.length(along);
    result.dtype = type_of_both(result.dtype, part.dtype);
  }
  std::string letters = result.shape.letters();
  const auto later = std::ranges::find_if(letters, [&](char name) { return axis_named(name) > along; });
  if (!result.shape.has(along)) letters.insert(later, letter(along));
  result.shape = shape_from(letters, [&](Axis axis) { return axis == along ? length : result.shape.length(axis); });
  return moved_samples(result, [&](NamedIndex& index) -> const Image& {
    const Image* part = parts.data();
    for (; index[along] >= part->description.shape.length(along); ++part) {
      index[along] -= part->description.shape.length(along);
    }
    return *part;
  });
}

Operation random_join(Random& random, const Description& image) {
  const Axis along = random.pick({Axis::t, Axis::c, Axis::z, Axis::y, Axis::x});
  Join options{.along = along};
  const DType other_type = random.pick({image.dtype, image.dtype, DType::uint8, DType::float64});
  for (std::int64_t left = random.pick({1, 1, 2, 5, 6, 13}); left > 0; --left) {
    const std::int64_t length = random.pick({1, 1, 2, 5});
    std::string letters;
    for (const char name : std::string("tczyx")) {
      const Axis axis = axis_named(name);
      const bool is_needed = (axis == along ? length : image.shape.length(axis)) > 1 || name == 'x';
      if (is_needed) letters.insert(random.chance(0.1) ? 0 : letters.size(), 1, name);
    }
    const Shape shape =
        shape_from(letters, [&](Axis axis) { return axis == along ? length : image.shape.length(axis); });
    options.with.emplace_back(random_array({shape, other_type}, random));
  }
  return with_dtype(random, options);
}

Numbers bounded(const Image& image, const Bounds& /*options*/) {
  const Shape& shape = image.description.shape;
  Numbers numbers;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    if (!shape.has(axis)) continue;
    std::vector<double> found;
    for (std::int64_t i = 0; i < shape.count(); ++i) {
      if (image.values[i] != 0) found.push_back(static_cast<double>(named_index(shape, i)[axis]));
    }
    for (const int end : {0, 1}) {
      std::vector<double> column;
      if (!found.empty()) column = {end == 0 ? std::ranges::min(found) : std::ranges::max(found) + 1};
      numbers.values.columns.push_back({text(letter(axis), end), column});
      numbers.errors.columns.push_back({text(letter(axis), end), std::vector<double>(column.size())});
    }
  }
  return numbers;
}

const bool has_flip = define<Flip>(flipped, {.draw = random_flip, .cases = 100});
const bool has_select = define<Select>(selected, {.draw = random_select, .cases = 150});
const bool has_join = define<Join>(joined, {.draw = random_join, .cases = 150});
const bool has_bounds = define<Bounds>(bounded, {.cases = 50, .needs_exact_input = true});

// Random images have no orientation, so it has cases of its own.
const bool has_reorient =
    define(Reorient::name,
           {.trials = {.draw = [](Random&, const Description&) -> Operation { return Reorient{"RAS"}; }, .cases = 0}});

}  // namespace

}  // namespace tamis::reference
