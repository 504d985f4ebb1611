#include "io/dicom/header.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "io/dicom/image_file.hpp"
#include "io/dicom/place.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io::dicom {

namespace {

/// What several pictures of one kind are to each other, where they state no places.
enum class Kind { slices, moments, views, ophthalmic_slices, dose, segmentation };

Kind kind_of(const Item& root) {
  constexpr std::string_view family = "1.2.840.10008.5.1.4.1.1.";
  const std::string uid = root.string(tag::sop_class_uid);
  const std::string member = uid.starts_with(family) ? uid.substr(family.size()) + '.' : "";
  const auto is_of = [&](std::initializer_list<std::string_view> members) {
    return std::ranges::any_of(members, [&](std::string_view each) { return member.starts_with(each); });
  };
  const auto is_from = [modality = root.string(tag::modality)](std::initializer_list<std::string_view> modalities) {
    return std::ranges::find(modalities, modality) != modalities.end();
  };
  if (root.has(tag::segmentation_type) || is_of({"66.4.", "66.7."})) return Kind::segmentation;
  if (root.has(tag::grid_frame_offset_vector) || is_of({"481.2."})) return Kind::dose;
  if (is_of({"77.1.5.4.", "77.1.5.8."}) || is_from({"OPT"})) return Kind::ophthalmic_slices;
  // Volumes from ultrasound, angiography and tomosynthesis, and reconstructions of nuclear medicine.
  if (is_of({"6.2.", "13.1."}) || root.string(tag::image_type).find("RECON ") != std::string::npos) return Kind::slices;
  // Radiographs, nuclear medicine, RT images and photographs.
  if (is_of({"1.", "20.", "481.1.", "77.1."}) || is_from({"CR", "DX", "MG", "IO", "PX", "NM", "RTIMAGE", "OP", "XC"})) {
    return Kind::views;
  }
  // Ultrasound, angiography and fluoroscopy.
  return is_of({"3.", "6.", "12."}) || is_from({"US", "XA", "RF", "ES"}) ? Kind::moments : Kind::slices;
}

/// Whether the file counts its frames by time, angle, page or anything else that is not depth.
bool counts_otherwise(const Item& root) {
  for (const Tag& depth : {tag::slice_vector, tag::slice_location_vector, tag::grid_frame_offset_vector}) {
    if (root.has(depth)) return false;
  }
  if (root.points_to(tag::frame_increment_pointer, tag::per_frame_functional_groups_sequence)) return false;
  return root.has(tag::frame_increment_pointer) || root.has(tag::frame_time) || root.has(tag::frame_time_vector);
}

std::optional<double> planned_time_step(const FrameGroups& first) {
  const Item& root = first.root;
  const Item gates = root.first_item(tag::gated_information_sequence).first_item(tag::data_information_sequence);
  auto milliseconds =
      (root.has(tag::frame_time) || root.has(tag::angular_view_vector) ? root : gates).hint(tag::frame_time);
  if (!milliseconds) milliseconds = root.hint(tag::temporal_resolution);
  // Echo-planar imaging takes a volume in each repetition.
  if (!milliseconds && (root.string(tag::scanning_sequence).find("EP") != std::string::npos ||
                        root.string(tag::echo_planar_pulse_sequence) == "YES")) {
    milliseconds = first.hint(tag::mr_timing_and_related_parameters_sequence, tag::repetition_time);
  }
  return milliseconds ? std::optional(*milliseconds / 1000) : std::nullopt;
}

/// Several mappings of the same stored values are the same quantity in other units, and the first is taken.
Rescale real_world_mapping(const FrameGroups& groups, const Location& location) {
  for (const Item& holder : {groups.own, groups.shared, groups.root}) {
    const auto mappings = holder.items(tag::real_world_value_mapping_sequence);
    if (mappings.empty()) continue;
    const auto start = [](const Item& each) { return each.string(tag::real_world_value_first_value_mapped); };
    const auto slope = mappings[0].number(tag::real_world_value_slope);
    if (!slope || std::ranges::count(mappings, start(mappings[0]), start) != std::ssize(mappings)) {
      fail_file(location, "Tamis cannot decode a real-world value mapping in DICOM that is not one straight line");
    }
    return {*slope != 0 ? *slope : 1, mappings[0].number(tag::real_world_value_intercept).value_or(0)};
  }
  return {};
}

std::optional<Range> window_of(const FrameGroups& groups) {
  const Item window = groups.holder(tag::frame_voilut_sequence, tag::window_width);
  const auto center = window.hint(tag::window_center);
  const double width = window.hint(tag::window_width).value_or(0);
  if (!center || width <= 0) return {};
  // The plain function counts whole values, and so ends one short.
  const std::string function = window.string(tag::voilut_function);
  const bool counts = width > 1 && (function.empty() || function == "LINEAR");
  return Range{*center - width / 2, *center + width / 2 - (counts ? 1 : 0)};
}

void read_values(const FrameGroups& groups, Frame& frame) {
  frame.window = window_of(groups);
  if (frame.file->encoding.has_table) return;
  const double slope = groups.number(tag::pixel_value_transformation_sequence, tag::rescale_slope).value_or(0);
  frame.rescale = {slope != 0 ? slope : 1,
                   groups.number(tag::pixel_value_transformation_sequence, tag::rescale_intercept).value_or(0)};
  if (const double scaling = groups.root.number(tag::dose_grid_scaling).value_or(0); scaling != 0) {
    frame.rescale = {scaling, 0};
  } else if (const double whole = groups.root.number(tag::maximum_fractional_value).value_or(0); whole > 0) {
    frame.rescale = {1 / whole, 0};
  } else if (frame.rescale == Rescale{}) {
    frame.rescale = real_world_mapping(groups, frame.file->location);
    if (!frame.window) return;
    const auto mapped = [&](double stored) { return stored * frame.rescale.slope + frame.rescale.intercept; };
    const auto [low, high] = std::minmax({mapped(frame.window->low), mapped(frame.window->high)});
    frame.window = {low, high};
  }
}

void read_frames(const Item& root, Header& header) {
  const std::int64_t count = header.encoding.frames;
  const Item shared = root.first_item(tag::shared_functional_groups_sequence);
  const auto own = root.items(tag::per_frame_functional_groups_sequence);
  if (!own.empty() && std::ssize(own) != count) {
    fail_file(header.location, "the DICOM file is damaged: it has ", count, " frames, but describes ", own.size());
  }
  const Kind kind = kind_of(root);
  const bool has_depth = root.has(tag::slice_vector) || root.has(tag::slice_location_vector) ||
                         (kind != Kind::moments && kind != Kind::views && !counts_otherwise(root));
  const FrameGroups first{own.empty() ? Item() : own[0], shared, root};
  header.thickness = first.hint(tag::pixel_measures_sequence, tag::slice_thickness);
  header.slice_spacing = first.number(tag::pixel_measures_sequence, tag::spacing_between_slices);
  if (!header.slice_spacing && kind == Kind::ophthalmic_slices) header.slice_spacing = header.thickness;
  header.time_step = planned_time_step(first);

  const TraitReader traits(root, count);
  const PlaceReader places(header, root);
  for (std::int64_t number = 0; number < count; ++number) {
    const FrameGroups groups{own.empty() ? Item() : own[number], shared, root};
    Frame& frame = header.frames.emplace_back(Frame{.file = &header, .number = number});
    frame.traits = traits.traits(groups, number);
    frame.slice = has_depth ? traits.slice(groups, number) : 1;
    places.read(groups, frame);
    if (!has_depth) frame.location.reset();
    read_values(groups, frame);
  }

  header.is_segmentation = kind == Kind::segmentation;
  const bool is_volume_of_its_own = kind == Kind::dose || kind == Kind::segmentation || root.has(tag::slice_vector);
  if (is_volume_of_its_own || (kind == Kind::views && !has_depth) || (count > 1 && !header.frames[0].is_placed) ||
      (count > 1 && !has_depth && own.empty())) {
    header.whole_id = root.has(tag::concatenation_uid) ? root.string(tag::concatenation_uid) : header.location.key();
  }
}

void read_series(const Item& root, Header& header) {
  header.series_id = root.string(tag::series_instance_uid);
  header.series_number = root.hint(tag::series_number).value_or(0);
  header.series_name =
      root.in_utf8(root.string(root.has(tag::series_description) ? tag::series_description : tag::protocol_name));
  if (header.series_name.empty() && root.has(tag::series_number)) {
    header.series_name = "series " + number_text(header.series_number);
  }
}

void read_meaning(const Item& root, Header& header) {
  header.is_localizer = root.string(tag::image_type).find("LOCALIZER") != std::string::npos;
  header.is_inverted = root.string(tag::photometric_interpretation) == "MONOCHROME1";
  header.holds_labels = header.encoding.bits_stored == 1 || header.encoding.pixels.is_palette ||
                        (header.is_segmentation && root.string(tag::segmentation_type) != "FRACTIONAL");
  header.frames_before = root.hint(tag::concatenation_frame_offset_number).value_or(0);
  for (const Item& segment : root.items(tag::segment_sequence)) {
    header.segment_names[segment.hint(tag::segment_number).value_or(0)] =
        root.in_utf8(segment.string(tag::segment_label));
  }
}

}  // namespace

void read_header(Header& header, Palette palette) {
  Dataset dataset(header.location);
  if (!dataset.is_image()) return;
  read_series(dataset.root(), header);
  try {
    header.encoding = ImageFile(dataset, palette).encoding();
    read_frames(dataset.root(), header);
    read_meaning(dataset.root(), header);
  } catch (const FileError&) {
    // Without a series of its own, it may be what any other lacks.
    if (header.series_id.empty()) throw;
    header.problem = std::current_exception();
    header.frames.clear();
  }
}

std::string label(const Frame& frame) {
  const Header& file = *frame.file;
  return text(file.location.filename(), file.frames.size() > 1 ? text(" (frame ", frame.number + 1, ")") : "");
}

}  // namespace tamis::io::dicom
