// The loops of an experiment, through which the frames of an ND2 file are numbered.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/nd2/chunks.hpp"
#include "tamis/shape.hpp"

namespace tamis::io::nd2 {

struct Loop {
  /// Without one, each step is an image of its own.
  std::optional<Axis> axis;
  std::int64_t count = 1;
  /// In seconds or micrometres, as it was planned. 0 if it is not known.
  double step = 0;
  /// What those images are called: by their own names if they have any, or else after this.
  std::string label{};
  std::vector<std::string> names{};
};

/// The outermost first. They have room for every frame of the file, which must have one, and no two share an axis.
std::vector<Loop> read_loops(const Chunks& chunks);

}  // namespace tamis::io::nd2
