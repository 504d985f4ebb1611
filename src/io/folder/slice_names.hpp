// What the names of a folder's files say about their places in one image.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/store/input_file.hpp"
#include "tamis/shape.hpp"

namespace tamis::io {

/// Files on a grid.
struct Arrangement {
  /// Letters, slowest first.
  std::string axes;
  std::vector<std::int64_t> lengths;
  /// With the last axis fastest.
  std::vector<Location> files;
  /// Where the names tell channels apart by a word such as DAPI.
  std::vector<std::string> channel_names{};
  std::vector<std::string> notes{};
  /// The files after which a count that mostly goes up by one skips.
  std::vector<std::string> before_gaps{};
};

/// `files`, each of the shape `slice`, in their order along one axis: z, or t if they are volumes.
/// Messages call the whole `name`.
Arrangement in_a_row(const Location& name, std::vector<Location> files, const Shape& slice);

/// Along the axes that the names state, as in `cell_t3_z01_ch2.tif`, and otherwise in a row. `files` are in natural
/// order. It refuses names that count something else too, or that leave a place empty.
Arrangement as_named(const Location& name, const std::vector<Location>& files, const Shape& slice);

/// `files` in the order in which they follow each other along `axis`. It refuses names that count something else too,
/// or whose numbers skip.
std::vector<Location> in_a_run(const Location& name, std::vector<Location> files, Axis axis);

/// In lower case and with # for each number, so that the names of one sequence are equal.
std::string name_pattern(const Location& file);

}  // namespace tamis::io
