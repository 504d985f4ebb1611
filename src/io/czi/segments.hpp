// A CZI file is a run of segments. One lists the subblocks, which are its pictures.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/store/input_file.hpp"
#include "tamis/shape.hpp"

namespace tamis::io::czi {

inline constexpr std::int64_t max_subblocks = std::int64_t{1} << 22;

/// Each step along one of these is an image of its own: scene, block, view, rotation, illumination and phase.
inline constexpr std::string_view separate_dimensions = "SBVRIH";

struct Subblock {
  /// Of its segment.
  std::int64_t position = 0;
  std::int32_t pixel_type = 0;
  std::int32_t compression = 0;
  std::array<std::int32_t, separate_dimensions.size()> image{};
  std::int32_t t = 0;
  std::int32_t c = 0;
  std::int32_t z = 0;
  /// In a mosaic, the higher one lies on top.
  std::int32_t layer = 0;
  Interval y;
  Interval x;
  /// It belongs to a level of a pyramid.
  bool is_reduced = false;
  /// What it is, if Tamis cannot read it.
  const char* oddity = nullptr;
};

std::vector<Subblock> read_directory(const InputFile& file);

/// Where the samples are. It checks that the subblock is what the directory says.
Interval locate_samples(const InputFile& file, const Subblock& subblock);

/// Where the XML is. Empty if there is none.
Interval locate_metadata(const InputFile& file);

/// The seconds at which the time points began, or nothing.
std::vector<double> read_time_stamps(const InputFile& file);

}  // namespace tamis::io::czi
