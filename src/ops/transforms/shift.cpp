// Moving an image by a distance, which each axis can do by itself, or each time point by its own.
#include "tamis/ops/shift.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/ascii.hpp"
#include "ops/resample/resampling.hpp"
#include "ops/transforms/remapping.hpp"
#include "plan/alpha.hpp"

namespace tamis {

namespace {

/// A length with a unit, divided by a spacing, misses a whole number by about this share.
constexpr double quotient_slack = 1e-14;

double checked_distance(const Builder& builder, const OptionName& option, double samples) {
  if (!(std::abs(samples) <= farthest_position)) {
    builder.refuse(option, " holds a shift of ", samples, " samples; it must be a finite number, of at most 2^36");
  }
  const double whole = std::round(samples);
  return std::abs(samples - whole) <= quotient_slack * std::abs(whole) ? whole : samples;
}

PerSlot<double> distances_of(const Builder& builder, const PerAxis<Length>& by) {
  builder.check_axes("by"_option, by);
  PerSlot<double> distances{};
  for (const Axis axis : builder.shape().axes()) {
    const Length length = by[axis].value_or(0);
    double samples = builder.in_own_unit("by"_option, length, axis);
    if (length.unit) samples /= builder.spacing("by"_option, axis);
    if (!is_spatial(axis) && samples != 0) {
      builder.refuse("by"_option, " names axis ", letter(axis), "; only z, y and x can be shifted");
    }
    distances[builder.slot(axis)] = checked_distance(builder, "by"_option, samples);
  }
  return distances;
}

Method resize_method(Interpolant method) {
  return method == Interpolant::linear ? Method::linear : method == Interpolant::cubic ? Method::cubic : Method::spline;
}

void shift_all(Builder& builder, const Shift& options, const Borders& borders) {
  const PerSlot<double> distances = distances_of(builder, options.by);
  const auto is_whole = [](double distance) { return distance == std::floor(distance); };
  const Interpolant method =
      std::ranges::all_of(distances, is_whole) ? Interpolant::nearest : interpolant_for(builder, options.method);
  if (method == Interpolant::nearest) {
    Gather gather{.value = borders.value};
    for (const Slot slot : all_slots) {
      gather.along[slot] = {static_cast<std::int64_t>(std::floor(0.5 - distances[slot])), borders.along[slot]};
    }
    return builder.append(std::move(gather));
  }
  Passes passes{.value = borders.value};
  for (const Axis axis : builder.shape().axes()) {
    const Slot slot = builder.slot(axis);
    if (distances[slot] == 0) continue;
    const std::int64_t n = builder.shape().length(axis);
    const Positions positions{n, n, -distances[slot]};
    const Interpolation how{.method = is_whole(distances[slot]) ? Method::nearest : resize_method(method),
                            .border = borders.along[slot]};
    builder.require_table(table_size(positions, how), axis);
    passes.along[slot] = make_pass(resampling_table(positions, how), borders.along[slot]);
  }
  blend_by_alpha(builder, worked_slots(passes), borders.value, [&] { builder.append(passes); });
}

/// The column of that axis's letter, in either case.
std::optional<std::vector<double>> axis_column(const Builder& builder, const Table& table, Axis axis) {
  const auto is_named = [&](const Column& column) { return lower_case(column.name) == std::string(1, letter(axis)); };
  const auto found = std::ranges::find_if(table.columns, is_named);
  if (found == table.columns.end()) return std::nullopt;
  if (std::any_of(found + 1, table.columns.end(), is_named)) {
    builder.refuse("table"_option, " has two columns ", letter(axis), "; remove one");
  }
  if (std::holds_alternative<std::vector<std::string>>(found->values)) {
    builder.refuse("the column ", found->name, " of ", "table"_option,
                   " holds text; below its name it needs plain numbers such as -1.5, without units");
  }
  std::vector<double> numbers = table.numbers(found->name);
  const auto gap = std::ranges::find_if(numbers, [](double number) { return std::isnan(number); });
  if (gap != numbers.end()) {
    builder.refuse("the column ", found->name, " of ", "table"_option, " has no number in row ",
                   gap - numbers.begin() + 1);
  }
  if (const std::int64_t times = builder.shape().length(Axis::t); std::ssize(numbers) != times) {
    builder.refuse("table"_option, " has ", numbers.size(),
                   " rows, and needs one for each time point; the image, whose axes are ", builder.shape().letters(),
                   ", has ", times);
  }
  return numbers;
}

/// For each time point, its row of the table.
std::vector<std::size_t> rows_by_time(const Builder& builder, const Table& table) {
  const std::int64_t times = builder.shape().length(Axis::t);
  std::vector<std::size_t> rows(times);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  const std::optional<std::vector<double>> column = axis_column(builder, table, Axis::t);
  if (!column) return rows;
  const std::vector<double>& named = *column;
  const auto is_time = [&](double t) { return t >= 0 && t < static_cast<double>(times) && t == std::floor(t); };
  if (!std::ranges::all_of(named, is_time) || std::ssize(std::set(named.begin(), named.end())) != times) {
    builder.refuse("the column t of ", "table"_option, " must hold each of 0 to ", times - 1, " once");
  }
  for (std::size_t row = 0; row < named.size(); ++row) rows[static_cast<std::size_t>(named[row])] = row;
  return rows;
}

void shift_each(Builder& builder, const Shift& options, const Table& table, const Borders& borders) {
  builder.require_certain();
  const std::vector<std::size_t> rows = rows_by_time(builder, table);
  Remapping remapping{.result = builder.shape(), .method = options.method, .borders = borders};
  bool has_shifts = false;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    const std::optional<std::vector<double>> column = axis_column(builder, table, axis);
    if (!column) continue;
    has_shifts = true;
    const std::vector<double>& distances = *column;
    if (!builder.shape().has(axis)) {
      if (std::ranges::count(distances, 0.0) == std::ssize(distances)) continue;
      builder.refuse("table"_option, " shifts along ", letter(axis), ", but the axes are ", builder.shape().letters());
    }
    remapping.time_offsets.resize(rows.size());
    for (std::size_t t = 0; t < rows.size(); ++t) {
      remapping.time_offsets[t][space_index(builder, axis)] =
          -checked_distance(builder, "table"_option, distances[rows[t]]);
    }
  }
  if (!has_shifts) {
    builder.refuse("table"_option,
                   " needs a column z, y or x, with the shifts in samples; its first line must name "
                   "the columns, with no title above it");
  }
  append_remapping(builder, std::move(remapping));
}

void plan(Builder& builder, const Shift& options) {
  builder.require_one({{"by"_option, !options.by.empty()}, {"table"_option, options.table.has_value()}});
  const Borders borders = transform_borders(builder, options);
  if (options.table) return shift_each(builder, options, *options.table, borders);
  shift_all(builder, options, borders);
}

}  // namespace

Declarations declare_shift() {
  return {declare<Shift>(
      plan,
      {.summary = "Move the image by a distance, to a fraction of a sample",
       .details = "out[p] = in[p - by], on the same grid. A shift by whole samples copies them exactly.",
       .options = with_interpolation<Shift>(
           {option<&Shift::by>("by", "D", "The distance, per axis: in samples, or as in 2um", Option::Use::positional),
            option<&Shift::table>("table", "FILE",
                                  "A shift for each time point, in the columns z, y and x, as register gives them")}),
       .examples = {"stack.tif moved.tif --by y=1.5,x=-2um"},
       .doctest = R"(
>>> tamis.shift(np.float32([0, 4, 8, 0]), 0.25, method="linear")
array([0., 3., 7., 2.], dtype=float32)
)"})};
}

}  // namespace tamis
