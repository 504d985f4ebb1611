// The columns that tables of objects and of spots have in common.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "plan/window.hpp"
#include "tamis/table.hpp"

namespace tamis::objects {

/// `value(row)` for each of the rows.
template <class Rows, class Value>
auto values_of(const Rows& rows, const Value& value) {
  std::vector<std::invoke_result_t<Value, typename Rows::value_type>> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = value(rows[i]);
  return values;
}

/// Those that the shape has, in the order z, y, x.
std::vector<Axis> spatial_axes_of(const Shape& shape);

/// A table with the columns t and c where the image has them, for rows that come volume by volume.
Table volume_columns(const Shape& shape, std::span<const std::int64_t> rows_per_volume);

/// Adds positions in samples, which are given by slot, and then those in space where the spacing is known.
void add_positions(Table& table, const Description& image, PerSlot<std::vector<double>> positions);

/// Samples by their keys. Integers keep every digit.
decltype(Column::values) samples_of_keys(const std::vector<std::uint64_t>& keys, DType dtype);

/// Throws unless these bits are a whole number, as every label is. `subject` starts the message.
void check_label(std::uint64_t bits, DType dtype, std::string_view subject);

/// The integers that checked labels stand for. The background is 0.
Column label_column(const std::vector<std::uint64_t>& bits, DType dtype);

}  // namespace tamis::objects
