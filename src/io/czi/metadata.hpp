// What Tamis takes from the XML of a CZI file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/store/input_file.hpp"
#include "tamis/description.hpp"

namespace tamis::io::czi {

struct Channel {
  std::string name;
  /// For integers, its range is in parts of the largest value of their type.
  Display display;
};

struct Metadata {
  /// In micrometres.
  PerAxis<double> spacing;
  /// In seconds, as it was planned.
  std::optional<double> time_step;
  /// By their index.
  std::vector<Channel> channels;
  std::map<std::int64_t, std::string> scene_names;
};

Metadata read_metadata(const InputFile& file);

}  // namespace tamis::io::czi
