#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "core/made_by.hpp"
#include "core/units.hpp"
#include "io/format.hpp"
#include "io/mrc/description.hpp"
#include "io/mrc/sink.hpp"
#include "io/store/local.hpp"

namespace tamis::io {

namespace {

using enum MrcHeader::Field;

/// The header that a record came from.
std::optional<MrcHeader> source_header(const Description& image, std::string_view key) {
  const Record* const record = image.records.find("MRC", key);
  if (record == nullptr || std::ssize(record->value) < MrcHeader::size) return std::nullopt;
  return MrcHeader(record->value);
}

/// The angles between the axes. Those of a tilted stack do not go with its spacing, which is between the planes.
Vector cell_angles_of(const Geometry& geometry) {
  const Basis directions = directions_of(geometry);
  Vector angles{90, 90, 90};
  if (std::abs(norm(directions[2]) - 1) > 1e-4) return angles;
  for (std::size_t i = 0; i < 3; ++i) {
    const double cosine = dot(directions[(i + 1) % 3], directions[(i + 2) % 3]);
    if (std::abs(cosine) > 1e-4) angles[i] = std::acos(cosine) / radians_per_degree;
  }
  return angles;
}

/// Programs take the sections of a .mrcs for separate images whatever its header says, so the header says that too.
int space_group_for(const Description& image, const Path& path) {
  const Shape& shape = image.shape;
  const bool has_times = shape.length(Axis::t) > 1;
  if (has_extension(path, ".mrcs") && (!has_times || shape.length(Axis::z) == 1)) return 0;
  if (!shape.has(Axis::z) && !image.geometry.spacing.names(Axis::z)) return 0;
  return has_times ? MrcHeader::volume_stack + 1 : 1;
}

void write_grid(const Description& image, const Path& path, MrcHeader& header) {
  const Shape& shape = image.shape;
  Geometry geometry = image.geometry;
  Vector origin = origin_of(geometry);
  const bool has_inverted_rows = source_header(image, mrc_inverted_rows_key) && directions_of(geometry)[1][1] < 0;
  if (has_inverted_rows) {
    if (geometry.spacing[Axis::y])
      origin = origin + steps_of(geometry)[1] * static_cast<double>(shape.length(Axis::y) - 1);
    const auto [x, y, z] = directions_of(geometry);
    geometry.orientation = {x, Vector{} - y, z};
  }
  const int group = space_group_for(image, path);
  header.set_integer(space_group, group);
  // A stack has no depth. Its header repeats the size of a pixel there.
  if (group == 0 && !shape.has(Axis::z)) geometry.spacing.set(Axis::z, geometry.spacing[Axis::x].value_or(0));
  const double angstroms =
      convert_length(1, geometry.unit.value_or(geometry.mm_by_custom ? Unit::mm : Unit::angstrom), Unit::angstrom);
  for (std::size_t i = 0; i < 3; ++i) {
    const std::int64_t length = shape.length(xyz[i]) * (i == 2 ? shape.length(Axis::t) : 1);
    if (length > std::numeric_limits<std::int32_t>::max()) {
      fail<ArgumentError>(path.native(), ": MRC cannot hold a length of ", length, "; write .nrrd instead");
    }
    const auto sampling = static_cast<std::int32_t>(i == 2 && group == 0 ? 1 : shape.length(xyz[i]));
    header.set_integer(lengths, static_cast<std::int32_t>(length), i);
    header.set_integer(samplings, sampling, i);
    header.set_integer(axis_numbers, i == 1 && has_inverted_rows ? -2 : static_cast<std::int32_t>(i) + 1, i);
    header.set_real(cell_lengths, geometry.spacing[xyz[i]].value_or(0) * angstroms * sampling, i);
    header.set_real(cell_angles, cell_angles_of(geometry)[i], i);
    header.set_real(origins, origin[i] * angstroms, i);
  }
}

/// Crystallographic programs place a map by its cell and its first indices, and ignore the origin.
void restore_cell(const Description& image, const Path& path, MrcHeader& header) {
  const auto source = source_header(image, mrc_cell_key);
  if (!source || header.integer(space_group) != 1) return;
  const Description before = describe_mrc_volume(*source, local(path));
  const auto is_as_long = [&](Axis axis) { return before.shape.length(axis) == image.shape.length(axis); };
  if (before.geometry != image.geometry || !std::ranges::all_of(xyz, is_as_long)) return;

  const auto stored = mrc_stored_axes(*source, local(path));
  const bool has_origin =
      Vector{source->real(origins, 0), source->real(origins, 1), source->real(origins, 2)} != Vector{};
  for (std::size_t i = 0; i < 3; ++i) {
    header.set_integer(starts, source->integer(starts, i), stored[i]);
    header.set_integer(samplings, source->integer(samplings, i), i);
    header.set_real(cell_lengths, source->real(cell_lengths, i), i);
    if (!has_origin) header.set_real(origins, 0, i);
  }
  header.set_integer(space_group, std::max(source->integer(space_group), 1));
}

/// Returns the extended header, and announces it in `header`.
std::string restore_extended_header(const Description& image, MrcHeader& header) {
  const auto source = source_header(image, mrc_extended_key);
  if (!source) return {};
  std::string extended = image.records.find("MRC", mrc_extended_key)->value.substr(MrcHeader::size);
  const std::string_view type = source->bytes(extended_type, 4);
  if (source->integer(space_group) > 1 && source->integer(space_group) < MrcHeader::volume_stack) {
    // Symmetry operators are text, and hold only in their own cell.
    if (header.integer(space_group) != source->integer(space_group)) return {};
    header.set_bytes(extended_type, type == "MRCO" ? type : "CCP4");
  } else {
    // Numbers whose layout is not known cannot change their byte order, nor follow a change of sections.
    if (source->order() != header.order() || source->integer(lengths, 2) != header.integer(lengths, 2)) return {};
    header.set_bytes(extended_type, type);
    header.set_bytes(extended_layout, source->bytes(extended_layout, 4));
    header.set_bytes(tilt_type, source->bytes(tilt_type, origins - tilt_type));
    // By this version IMOD knows that a camera has stored its rows from the top down.
    if (type.starts_with("FEI") && source->integer(version) == MrcHeader::first_standard_version) {
      header.set_integer(version, MrcHeader::first_standard_version);
    }
  }
  header.set_integer(extended_bytes, static_cast<std::int32_t>(extended.size()));
  return extended;
}

/// There is room for ten. Tamis's marks decide how the samples are read, so they displace the last of the others.
void write_labels(const Description& image, MrcHeader& header) {
  const Geometry& geometry = image.geometry;
  std::vector<std::string_view> marks;
  if (image.content == Content::labels) marks.push_back(mrc_labels_mark);
  const bool has_lengths = std::ranges::any_of(xyz, [&](Axis axis) { return geometry.spacing[axis].has_value(); });
  if (has_lengths && !geometry.unit && !geometry.mm_by_custom) marks.push_back(mrc_no_unit_mark);
  for (const Record& record : image.records.all()) {
    const bool has_room = header.integer(label_count) + std::ssize(marks) < MrcHeader::most_labels;
    if (has_room && record.format == "MRC" && record.key == mrc_label_key) header.add_label(record.value);
  }
  for (const std::string_view mark : marks) header.add_label(mark);
  if (const std::string words = made_by(image, MrcHeader::label_bytes); !words.empty()) header.add_label(words);
}

}  // namespace

std::string mrc_header_for(const Description& description, const Path& path) {
  if (description.shape.length(Axis::c) > 1) {
    fail<ArgumentError>(path.native(), ": MRC cannot hold ", description.shape.length(Axis::c),
                        " channels; pick one with crop and ", "region"_option("c=0:1"),
                        ", or write .ome.zarr or .ome.tif");
  }
  MrcHeader header;
  header.set_integer(mode, code_of(mrc_modes, mrc_stored_type(description.dtype), "MRC", path));
  header.set_integer(version, MrcHeader::first_standard_version + 1);
  header.set_bytes(signature, "MAP \x44\x44");
  write_grid(description, path, header);
  restore_cell(description, path, header);
  const std::string extended = restore_extended_header(description, header);
  write_labels(description, header);
  return header.bytes() + extended;
}

}  // namespace tamis::io
