// Telling a mask from intensities by the edges in its planes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>

namespace tamis {

/// What the planes that were seen so far show. It counts only near edges, so flat margins weigh nothing.
class MaskSigns {
 public:
  /// Looks at the samples of `row` that have all their neighbours.
  void add_row(std::span<const double> above, std::span<const double> row, std::span<const double> below);

  /// The pairs of neighbours that differ.
  [[nodiscard]] std::int64_t edges() const { return edges_; }
  [[nodiscard]] bool show_intensities() const;

 private:
  void add_edge(double from, double to);
  void add_value(double value);

  std::int64_t edges_ = 0;
  /// Edges between consecutive integers.
  std::int64_t unit_edges_ = 0;
  /// The sum of the heights of the edges.
  double heights_ = 0;
  /// Samples whose value lies between those of two opposite neighbours.
  std::int64_t slopes_ = 0;
  /// Samples that are in no flat square of four, and those of them that equal no neighbour at all.
  std::int64_t loose_ = 0;
  std::int64_t specks_ = 0;
  /// Samples that equal no earlier neighbour. A compact region has one, or a few.
  std::int64_t starts_ = 0;
  /// Rows that have edges, and those of them that equal the row above.
  std::int64_t rows_ = 0;
  std::int64_t repeated_rows_ = 0;
  /// The values that meet at edges, up to a limit.
  std::set<double> values_;
  /// Some of those by their low bits, which are much quicker to find.
  std::array<std::optional<double>, 4096> known_{};
};

}  // namespace tamis
