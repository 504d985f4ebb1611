// Where the samples of an image lie, which of them are connected, and how a table says where something is.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "reference/reference.hpp"

namespace tamis::reference {

/// Along t, c, z, y and x.
using Coordinates = std::array<std::int64_t, max_rank>;

Coordinates place_of(const Shape& shape, std::int64_t sample);
/// Counts t and then c.
std::int64_t volume_of(const Shape& shape, std::int64_t sample);
/// -1 outside the image.
std::int64_t sample_at(const Shape& shape, const Coordinates& place);
bool lies_on_edge(const Shape& shape, std::int64_t sample);

/// Those that differ along no more than `connectivity` spatial axes.
std::vector<std::int64_t> neighbours_of(const Shape& shape, std::int64_t sample, int connectivity);

/// The samples of each connected set of equal values that are neither 0 nor NaN, in the order of their first.
std::vector<std::vector<std::int64_t>> connected_sets(const Shape& shape, const std::vector<double>& values,
                                                      int connectivity);

/// A table that is made row by row.
class ObjectRows {
 public:
  void add(const std::string& name, double value, double error = 0);
  void add_volume(const Shape& shape, std::int64_t volume);
  /// For an image without an orientation or a unit. Both arrays are in the order of `Coordinates`.
  void add_position(const Description& image, const std::array<double, max_rank>& position,
                    const std::array<double, max_rank>& errors);
  /// Leaves the columns without rows.
  void clear();

  Numbers numbers;
};

}  // namespace tamis::reference
