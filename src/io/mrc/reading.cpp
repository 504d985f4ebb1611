#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include "core/ascii.hpp"
#include "core/made_by.hpp"
#include "io/format.hpp"
#include "io/mrc/description.hpp"

namespace tamis::io {

namespace {

using enum MrcHeader::Field;

/// IMOD's flags.
constexpr std::int32_t signed_bytes_flag = 1;
constexpr std::int32_t standard_origin_flag = 4;
constexpr std::int32_t half_bytes_flag = 16;

/// Empty for a file that IMOD has not stamped.
std::optional<std::int32_t> flags_of_imod(const MrcHeader& header) {
  constexpr std::int32_t stamp = 1146047817;
  return header.integer(imod_stamp) == stamp ? std::optional(header.integer(imod_flags)) : std::nullopt;
}

/// IMOD's mark for rows that are stored from the top down.
bool has_inverted_rows(const MrcHeader& header) { return header.integer(axis_numbers, 1) == -2; }

DType mrc_type(const MrcHeader& header, const Location& location) {
  const int number = header.integer(mode);
  const std::int32_t flags = flags_of_imod(header).value_or(signed_bytes_flag);
  if (number == MrcHeader::half_byte_mode) return DType::uint8;
  const bool has_half_bytes = number == 0 && (flags & half_bytes_flag) != 0;
  const DType* const dtype = dtype_of(mrc_modes, number);
  if (dtype == nullptr || has_half_bytes) {
    fail_file(location, "it holds MRC mode ", number, number == 3 ? " (complex integers)" : "",
              has_half_bytes ? " with 4-bit samples in its bytes" : "", ", which Tamis cannot read");
  }
  return number == 0 && (flags & signed_bytes_flag) == 0 ? DType::uint8 : *dtype;
}

/// DeltaVision's variant has channels and times among its sections.
void refuse_priism_series(const MrcHeader& header, const Location& location) {
  constexpr std::int16_t stamp = -16224;
  if (header.short_integer(priism_stamp) != stamp) return;
  if (header.short_integer(priism_channels) > 1 || header.short_integer(priism_times) > 1) {
    fail_file(location, "it is a DeltaVision file with several channels or times, which Tamis cannot read; ",
              "export it as OME-TIFF");
  }
}

bool is_named(const Location& location, std::initializer_list<std::string_view> extensions) {
  const std::string name = without_gz(location.key());
  return std::ranges::any_of(extensions, [&](std::string_view extension) { return has_extension(name, extension); });
}

/// Whether the sections are separate pictures, such as particles, tilted views or the frames of a movie.
/// Space group 0 says so since 2014. Before, and in programs that have not caught up, volumes have it too.
bool is_image_stack(const MrcHeader& header, const ReadOptions& options, const Location& location) {
  const std::int32_t sections = header.integer(lengths, 2);
  if (sections <= 1 || xyz[mrc_stored_axes(header, location)[2]] != Axis::z) return false;
  if (options.axes && !options.axes->empty()) return lower_case(*options.axes).find_first_of("zd") == std::string::npos;
  if (is_named(location, {".mrcs", ".st", ".ali", ".preali"})) {
    // Libraries give a stack the space group of a volume unless told, but they sign their files.
    return header.integer(space_group) == 0 || !header.is_standard() ||
           !std::ranges::all_of(header.labels(), is_made_by);
  }
  if (header.integer(space_group) != 0) return false;
  if (header.integer(samplings, 2) == 1) return true;
  if (is_named(location, {".rec", ".map", ".ccp4"})) return false;
  // Microscopes note each picture's angle or dose in the extended header.
  if (header.is_standard() || header.integer(extended_bytes) > 0 || header.short_integer(tilt_type) != 0) return true;
  if (header.integer(lengths, 0) == sections && header.integer(lengths, 1) == sections) return false;
  fail_file(location, "its MRC header does not tell whether its ", sections,
            " sections are a volume or separate images; ", "give ", "axes"_option("zyx"), " for a volume, or ",
            "axes"_option("tyx"), " for a stack or a tilt series");
}

/// `images` is 0 for no t axis.
Shape mrc_shape(const MrcHeader& header, std::int64_t images, std::int64_t depth, const Location& location) {
  const auto stored = mrc_stored_axes(header, location);
  std::string axes;
  std::vector<std::int64_t> counts;
  const auto add = [&](Axis axis, std::int64_t length) {
    axes += letter(axis);
    counts.push_back(length);
  };
  if (images != 0) add(Axis::t, images);
  if (depth != 1 || xyz[stored[2]] != Axis::z) add(xyz[stored[2]], depth);
  add(xyz[stored[1]], header.integer(lengths, 1));
  add(xyz[stored[0]], header.integer(lengths, 0));
  if (header.integer(mode) == MrcHeader::rgb_mode) add(Axis::c, 3);
  return {axes, counts};
}

/// Crystallographers lay the first edge of a cell along x, and the second in the plane of x and y.
std::optional<Orientation> oblique_cell(const MrcHeader& header) {
  const Vector angles{header.real(cell_angles, 0), header.real(cell_angles, 1), header.real(cell_angles, 2)};
  if (angles == Vector{90, 90, 90}) return std::nullopt;
  const auto cosine = [&](std::size_t i) { return std::sin((90 - angles[i]) * radians_per_degree); };
  const Direction y{cosine(2), std::sin(angles[2] * radians_per_degree), 0};
  Direction z{cosine(1), (cosine(0) - cosine(1) * y[0]) / y[1], 0};
  z[2] = std::sqrt(1 - dot(z, z));
  if (!(y[1] > 1e-3 && z[2] > 1e-3)) return std::nullopt;
  return Orientation{.y = y, .z = z};
}

Vector stated_origin(const MrcHeader& header) {
  // IMOD used to state the origin with the other sign.
  const bool is_negated =
      !header.is_standard() && (flags_of_imod(header).value_or(standard_origin_flag) & standard_origin_flag) == 0;
  return Vector{header.real(origins, 0), header.real(origins, 1), header.real(origins, 2)} * (is_negated ? -1 : 1);
}

Description with_geometry(const MrcHeader& header, const Shape& shape, bool is_stack, const Location& location) {
  Description description{shape, mrc_type(header, location)};
  Geometry& geometry = description.geometry;
  // A volume of one section has a thickness and a place, though no z axis.
  const bool has_depth = shape.has(Axis::z) || (!is_stack && header.integer(space_group) != 0);
  for (std::size_t i = 0; i < (has_depth ? 3 : 2); ++i) {
    const double spacing =
        intended_value(static_cast<float>(header.real(cell_lengths, i) / header.integer(samplings, i)));
    if (std::isfinite(spacing) && spacing > 0) geometry.spacing.set(xyz[i], spacing);
  }
  if (!geometry.spacing.empty()) {
    geometry.unit = Unit::angstrom;
    geometry.orientation = oblique_cell(header);
    // Microscopists state the origin as a position, and crystallographers as the index of the first sample.
    Vector origin = stated_origin(header);
    if (origin == Vector{}) {
      const auto stored = mrc_stored_axes(header, location);
      for (std::size_t i = 0; i < 3; ++i) origin = origin + steps_of(geometry)[stored[i]] * header.integer(starts, i);
    }
    if (has_inverted_rows(header))
      origin = origin + steps_of(geometry)[1] * static_cast<double>(shape.length(Axis::y) - 1);
    const bool has_height = shape.has(Axis::z) || geometry.orientation || (!is_stack && origin[2] != 0);
    set_origin(geometry, origin, has_height ? 3 : 2);
  }
  if (has_inverted_rows(header)) {
    const auto [x, y, z] = directions_of(geometry);
    geometry.orientation = {x, Vector{} - y, z};
  }
  return description;
}

Description describe_sections(const MrcHeader& header, const ReadOptions& options, const Location& location) {
  const std::int64_t sections = header.integer(lengths, 2);
  const std::int64_t depth = header.integer(samplings, 2);
  if (header.integer(space_group) > MrcHeader::volume_stack && header.integer(space_group) <= 630) {
    if (depth <= 0 || sections % depth != 0) {
      fail_file(location, "the MRC header is damaged: its ", sections, " sections are no whole number of volumes of ",
                depth);
    }
    return with_geometry(header, mrc_shape(header, sections / depth, depth, location), false, location);
  }
  if (!is_image_stack(header, options, location)) return describe_mrc_volume(header, location);
  return with_geometry(header, mrc_shape(header, sections, 1, location), true, location);
}

/// A map that covers a part of a crystal's cell, or more than all of it.
bool has_own_cell(const MrcHeader& header, const Description& image) {
  if (image.shape.has(Axis::t) || has_inverted_rows(header)) return false;
  for (std::size_t i = 0; i < 3; ++i) {
    if (header.integer(starts, i) != 0 || header.integer(samplings, i) != image.shape.length(xyz[i])) return true;
  }
  return header.integer(space_group) > 1;
}

}  // namespace

std::array<int, 3> mrc_stored_axes(const MrcHeader& header, const Location& location) {
  std::array<int, 3> numbers{};
  for (std::size_t i = 0; i < 3; ++i) numbers[i] = header.integer(axis_numbers, i);
  if (numbers == std::array{0, 0, 0} || numbers == std::array{1, -2, 3}) return {0, 1, 2};
  if (!std::ranges::is_permutation(numbers, std::array{1, 2, 3})) {
    fail_file(location, "the MRC header is damaged: its axes are ", numbers[0], ", ", numbers[1], " and ", numbers[2]);
  }
  return {numbers[0] - 1, numbers[1] - 1, numbers[2] - 1};
}

Description describe_mrc_volume(const MrcHeader& header, const Location& location) {
  return with_geometry(header, mrc_shape(header, 0, header.integer(lengths, 2), location), false, location);
}

Description describe_mrc(const MrcHeader& header, std::string_view extended, const ReadOptions& options,
                         const Location& location) {
  refuse_priism_series(header, location);
  Description image = describe_sections(header, options, location);
  if (header.integer(mode) == MrcHeader::rgb_mode) image.color = Color::rgb;

  std::vector<Record> records;
  const auto keep = [&](std::string_view key, std::string value, const Aspects& describes) {
    records.push_back({"MRC", std::string(key), std::move(value), describes});
  };
  for (const std::string& label : header.labels()) {
    if (label == mrc_labels_mark) {
      image.content = Content::labels;
    } else if (label == mrc_no_unit_mark) {
      image.geometry.unit.reset();
    } else if (is_made_by(label)) {
      records.push_back(made_by_record(label));
    } else {
      keep(mrc_label_key, label, {});
    }
  }
  if (has_own_cell(header, image)) keep(mrc_cell_key, header.bytes(), {.grid = true});
  if (has_inverted_rows(header)) keep(mrc_inverted_rows_key, header.bytes(), {});
  // It has an entry for each section, or a crystal's symmetry.
  if (extended.find_first_not_of('\0') != std::string_view::npos || header.short_integer(tilt_type) != 0) {
    keep(mrc_extended_key, text(header.bytes(), extended), {.grid = image.shape.has(Axis::z), .times = true});
  }
  image.records = Records(std::move(records));
  return image;
}

}  // namespace tamis::io
