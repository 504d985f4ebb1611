// What Tamis takes from the attributes of a DICOM file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/dicom/traits.hpp"
#include "io/metadata/placement.hpp"
#include "io/samples/rescale.hpp"
#include "io/store/input_file.hpp"
#include "tamis/io.hpp"

namespace tamis::io::dicom {

struct Header;

/// One picture. Lengths are in millimetres.
struct Frame {
  const Header* file = nullptr;
  /// Its place in that file.
  std::int64_t number = 0;

  std::optional<Vector> position;
  /// Along a row, and down a column.
  std::optional<std::array<Vector, 2>> directions;
  /// The same.
  std::optional<std::array<double, 2>> spacing;
  /// Whether it has directions and a position, and that is its own and not just the first frame's.
  bool is_placed = false;
  /// For want of that: its distance along the stack from some point, or its number in the stack.
  std::optional<double> location;
  std::optional<double> slice;
  std::string stack_id;

  Rescale rescale;
  /// In rescaled values.
  std::optional<Range> window;
  Traits traits{};
};

/// All frames of an image have the same.
struct Pixels {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t channels = 1;
  /// Whether the samples are the indices of a palette.
  bool is_palette = false;

  bool operator==(const Pixels&) const = default;
};

/// What the frames of a file are decoded to.
struct Encoding {
  Pixels pixels;
  std::int64_t frames = 0;
  DType type = DType::uint8;
  int bits_stored = 8;
  /// Whether a lookup table gives the samples, which are then final.
  bool has_table = false;
  /// What it takes to decode a frame, beyond the frame itself.
  std::int64_t decoding_bytes = 0;

  bool operator==(const Encoding&) const = default;
};

/// Its frames point to it, so it stays where it is.
struct Header {
  Location location;
  std::string series_id;
  double series_number = 0;
  /// In UTF-8.
  std::string series_name;
  /// Why its image cannot be read. That concerns only its own series.
  std::exception_ptr problem;

  /// What its frames share with those of no other image in the series. Empty if they join others.
  std::string whole_id;
  bool is_localizer = false;
  /// A segmentation leaves out the frames that are empty.
  bool is_segmentation = false;
  bool holds_labels = false;
  /// Whether the lowest value is shown white.
  bool is_inverted = false;
  std::map<double, std::string> segment_names;

  Encoding encoding;
  /// The frames before its own, where one image is cut into several files.
  double frames_before = 0;
  /// It is negative for slices that run against their normal.
  std::optional<double> slice_spacing;
  std::optional<double> thickness;
  /// The seconds from one time point to the next, as they were planned.
  std::optional<double> time_step;
  /// None for a report, a directory or anything else that is not an image.
  std::vector<Frame> frames;
};

/// Reads the file that `header.path` names.
void read_header(Header& header, Palette palette);

/// The name of its file, and its number if that has several.
std::string label(const Frame& frame);

}  // namespace tamis::io::dicom
