#include "reference/objects/places.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tamis::reference {

Coordinates place_of(const Shape& shape, std::int64_t sample) {
  Coordinates place{};
  const Axis* const axes = shape.axes().data();
  const std::int64_t* const lengths = shape.lengths().data();
  for (std::size_t i = shape.rank(); i-- > 0; sample /= lengths[i]) place[std::size_t(axes[i])] = sample % lengths[i];
  return place;
}

std::int64_t volume_of(const Shape& shape, std::int64_t sample) {
  const Coordinates place = place_of(shape, sample);
  return place[0] * shape.length(Axis::c) + place[1];
}

std::int64_t sample_at(const Shape& shape, const Coordinates& place) {
  std::int64_t sample = 0;
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    const std::int64_t along = place[std::size_t(shape.axes()[i])];
    if (along < 0 || along >= shape.lengths()[i]) return -1;
    sample = sample * shape.lengths()[i] + along;
  }
  return sample;
}

bool lies_on_edge(const Shape& shape, std::int64_t sample) {
  const Coordinates place = place_of(shape, sample);
  bool is_alone = true;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    const std::int64_t last = shape.length(axis) - 1;
    if (last > 0 && place[std::size_t(axis)] % last == 0) return true;
    is_alone = is_alone && last == 0;
  }
  return is_alone;
}

std::vector<std::int64_t> neighbours_of(const Shape& shape, std::int64_t sample, int connectivity) {
  struct Reached {
    std::int64_t sample;
    int steps;
  };
  Reached reached[27]{{sample, 0}};
  int count = 1;
  std::int64_t stride = 1;
  for (std::size_t i = shape.rank(); i-- > 0; stride *= shape.lengths()[i]) {
    if (!is_spatial(shape.axes()[i])) continue;
    const std::int64_t length = shape.lengths()[i];
    const std::int64_t along = sample / stride % length;
    for (int j = count; j-- > 0;) {
      if (reached[j].steps == connectivity) continue;
      if (along > 0) reached[count++] = {reached[j].sample - stride, reached[j].steps + 1};
      if (along + 1 < length) reached[count++] = {reached[j].sample + stride, reached[j].steps + 1};
    }
  }
  std::vector<std::int64_t> neighbours(count - 1);
  for (int j = 1; j < count; ++j) neighbours[j - 1] = reached[j].sample;
  return neighbours;
}

std::vector<std::vector<std::int64_t>> connected_sets(const Shape& shape, const std::vector<double>& values,
                                                      int connectivity) {
  std::vector<std::vector<std::int64_t>> sets;
  std::vector<char> is_taken(values.size());
  for (std::int64_t first = 0; first < std::ssize(values); ++first) {
    if (is_taken[first] != 0 || values[first] == 0 || std::isnan(values[first])) continue;
    std::vector<std::int64_t>& set = sets.emplace_back(1, first);
    is_taken[first] = 1;
    for (std::size_t next = 0; next < set.size(); ++next) {
      for (const std::int64_t other : neighbours_of(shape, set[next], connectivity)) {
        if (is_taken[other] != 0 || values[other] != values[first]) continue;
        is_taken[other] = 1;
        set.push_back(other);
      }
    }
  }
  return sets;
}

void ObjectRows::add(const std::string& name, double value, double error) {
  std::vector<Column>& columns = numbers.values.columns;
  const std::size_t place = std::ranges::find(columns, name, &Column::name) - columns.begin();
  const auto append = [&](Table& table, double number) {
    if (place == table.columns.size()) table.columns.push_back({name, std::vector<double>()});
    std::get<std::vector<double>>(table.columns[place].values).push_back(number);
  };
  append(numbers.values, value);
  append(numbers.errors, error);
}

void ObjectRows::add_volume(const Shape& shape, std::int64_t volume) {
  const auto [t, c] = std::lldiv(volume, shape.length(Axis::c));
  if (shape.has(Axis::t)) add("t", static_cast<double>(t));
  if (shape.has(Axis::c)) add("c", static_cast<double>(c));
}

void ObjectRows::add_position(const Description& image, const std::array<double, max_rank>& position,
                              const std::array<double, max_rank>& errors) {
  for (const bool is_in_space : {false, true}) {
    for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
      const double step = is_in_space ? image.geometry.spacing[axis].value_or(0) : 1;
      if (!image.shape.has(axis) || step == 0) continue;
      add(letter(axis) + std::string(is_in_space ? "_space" : ""), step * position[std::size_t(axis)],
          step * (errors[std::size_t(axis)] + 1e-15 * position[std::size_t(axis)]));
    }
  }
}

void ObjectRows::clear() {
  for (Table* const table : {&numbers.values, &numbers.errors}) {
    for (Column& column : table->columns) column.values = std::vector<double>();
  }
}

}  // namespace tamis::reference
