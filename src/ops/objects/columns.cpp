#include "ops/objects/columns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/names.hpp"
#include "core/samples.hpp"
#include "plan/geometry.hpp"
#include "plan/objects/toolkit.hpp"
#include "plan/statistics/keys.hpp"

namespace tamis::objects {

namespace {

long double value_of_bits(std::uint64_t bits, DType dtype, const KeyCode& code) {
  return with_bits(dtype, [&]<class Bits>(Bits) { return value_of_key(code.key(static_cast<Bits>(bits)), dtype); });
}

std::string space_suffix(const Geometry& geometry) {
  if (geometry.unit) return "_" + std::string(name_of(*geometry.unit));
  return geometry.mm_by_custom ? "_mm" : "_space";
}

}  // namespace

std::vector<Axis> spatial_axes_of(const Shape& shape) {
  std::vector axes{Axis::z, Axis::y, Axis::x};
  std::erase_if(axes, [&](Axis axis) { return !shape.has(axis); });
  return axes;
}

Table volume_columns(const Shape& shape, std::span<const std::int64_t> rows_per_volume) {
  const std::int64_t channels = shape.length(Axis::c);
  Table table;
  for (const Axis axis : {Axis::t, Axis::c}) {
    if (!shape.has(axis)) continue;
    std::vector<std::int64_t> indices;
    for (std::int64_t volume = 0; volume < std::ssize(rows_per_volume); ++volume) {
      indices.insert(indices.end(), rows_per_volume[volume], axis == Axis::t ? volume / channels : volume % channels);
    }
    table.columns.push_back({std::string(1, letter(axis)), std::move(indices)});
  }
  return table;
}

void add_positions(Table& table, const Description& image, PerSlot<std::vector<double>> positions) {
  const Geometry& geometry = image.geometry;
  const std::vector<Axis> axes = spatial_axes_of(image.shape);
  if (axes.empty()) return;
  const auto along = [&](Axis axis) -> std::vector<double>& { return positions[slot_of(image.shape, axis)]; };
  const auto has_spacing = [&](Axis axis) { return geometry.spacing[axis].has_value(); };
  const auto is_placed = [&](Axis axis) { return has_spacing(axis) || image.shape.length(axis) == 1; };
  // With an orientation, every coordinate depends on every axis.
  const bool is_oriented = std::ranges::all_of(axes, is_placed) && std::ranges::any_of(axes, has_spacing);

  std::vector<Column> in_space;
  for (const Axis coordinate : {Axis::z, Axis::y, Axis::x}) {
    if (geometry.orientation ? !is_oriented : !image.shape.has(coordinate) || !has_spacing(coordinate)) continue;
    std::vector places(along(axes.front()).size(), geometry.origin[coordinate].value_or(0));
    const std::size_t component = static_cast<std::size_t>(Axis::x) - static_cast<std::size_t>(coordinate);
    for (const Axis axis : axes) {
      const double step = geometry.spacing[axis].value_or(0) *
                          direction_of(geometry.orientation.value_or(Orientation()), axis)[component];
      const std::vector<double>& samples = along(axis);
      for (std::size_t row = 0; step != 0 && row < places.size(); ++row) places[row] += step * samples[row];
    }
    in_space.push_back({letter(coordinate) + space_suffix(geometry), std::move(places)});
  }
  for (const Axis axis : axes) table.columns.push_back({std::string(1, letter(axis)), std::move(along(axis))});
  for (Column& column : in_space) table.columns.push_back(std::move(column));
}

decltype(Column::values) samples_of_keys(const std::vector<std::uint64_t>& keys, DType dtype) {
  if (dtype == DType::uint64) return keys;
  if (!is_integer(dtype)) {
    return values_of(keys, [&](std::uint64_t key) { return static_cast<double>(value_of_key(key, dtype)); });
  }
  const std::uint64_t zero = key_code(dtype).flip;
  return values_of(keys, [&](std::uint64_t key) { return static_cast<std::int64_t>(key - zero); });
}

void check_label(std::uint64_t bits, DType dtype, std::string_view subject) {
  if (is_integer(dtype) || !Foreground(dtype).holds(bits)) return;
  const auto value = static_cast<double>(value_of_bits(bits, dtype, key_code(dtype)));
  if (value == std::floor(value) && std::abs(value) < 0x1p63) return;
  fail<ArgumentError>(subject, " holds ", value,
                      ", which is no label; labels are whole numbers, as threshold and label ", "make them");
}

Column label_column(const std::vector<std::uint64_t>& bits, DType dtype) {
  const KeyCode code = key_code(dtype);
  if (is_integer(dtype)) {
    return {"label", samples_of_keys(values_of(bits, [&](std::uint64_t label) { return label ^ code.flip; }), dtype)};
  }
  const Foreground foreground(dtype);
  return {"label", values_of(bits, [&](std::uint64_t label) {
            return foreground.holds(label) ? static_cast<std::int64_t>(value_of_bits(label, dtype, code)) : 0;
          })};
}

}  // namespace tamis::objects
