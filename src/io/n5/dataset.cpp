#include "io/n5/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/samples.hpp"
#include "core/units.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/zarr/axes.hpp"

namespace tamis::io::n5 {

namespace {

zarr::Compressor read_compression(const Json& attributes) {
  const Json stated = attributes["compression"] ? attributes["compression"]["type"] : attributes["compressionType"];
  if (stated.string() == "raw") return zarr::Compressor::none;
  const auto compressor = zarr::compressor_named(stated.string());
  if (!compressor) stated.refuse("raw, gzip, blosc, zstd, bzip2 or xz for Tamis to decode it");
  return *compressor;
}

/// Lengths are listed from the fastest axis to the slowest.
zarr::ArrayLayout read_layout(const Json& attributes) {
  std::vector<std::int64_t> lengths;
  for (const Json& length : attributes["dimensions"].items()) lengths.insert(lengths.begin(), length.integer());
  if (lengths.empty() || lengths.size() > max_rank) attributes["dimensions"].refuse("a list of 1 to 5 lengths");
  const auto dtype = find_named<DType>(attributes["dataType"].string());
  if (!dtype || !(is_integer(*dtype) || dtype == DType::float32 || dtype == DType::float64)) {
    attributes["dataType"].refuse("an integer, float32 or float64 for Tamis to read it");
  }
  if (attributes["isLabelMultiset"].printed() == "true")
    attributes["isLabelMultiset"].refuse("false for Tamis to read it");
  zarr::ArrayLayout layout{.shape = Shape::bare(lengths),
                           .dtype = *dtype,
                           .byte_order = std::endian::big,
                           .compressor = read_compression(attributes),
                           .is_n5 = true};
  zarr::read_chunk(attributes["blockSize"], layout);
  return layout;
}

/// What is said about one axis.
struct AxisFacts {
  std::string name{};
  std::optional<double> step{};
  std::optional<double> origin{};
  std::string unit{};
};

/// N5 has no standard for axes, so each program has its own attributes. All the lists here go from the fastest axis on.
class AxisReader {
 public:
  AxisReader(const Json& own, const Json& group, const Shape& shape)
      : own_(own), group_(group), shape_(shape), axes_(shape.rank()) {
    read_names(find("axes").items());
    if (const Json transform = own["transform"]; transform["scale"]) {
      read_cosem(transform);
    } else if (own["pixelWidth"]) {
      read_imagej();
    } else {
      read_resolution();
    }
  }

  void describe(zarr::StoredImage& image) const {
    Description& description = image.description;
    std::vector<zarr::StatedAxis> names;
    for (const AxisFacts& axis : axes_) names.insert(names.begin(), {axis.name});
    const bool are_telling = !std::ranges::all_of(names, &zarr::StatedAxis::is_foreign);
    if (const auto letters = are_telling ? zarr::letters_of(names) : std::nullopt)
      description.shape = Shape(*letters, shape_.lengths());
    image.layout.shape = description.shape;

    Geometry& geometry = description.geometry;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const Axis axis = description.shape.axes()[axes_.size() - 1 - i];
      const AxisFacts& facts = axes_[i];
      if (!facts.step || axis == Axis::c) continue;
      // It stays 0 for a unit that is not known.
      double factor = axis == Axis::t ? seconds_in(facts.unit).value_or(0) : 0;
      if (const auto unit = length_unit(facts.unit); unit && is_spatial(axis)) {
        geometry.unit = geometry.unit.value_or(unit->unit);
        factor = convert_length(unit->factor, unit->unit, geometry.unit.value_or(unit->unit));
      } else if (is_spatial(axis) && !geometry.unit && facts.unit == axes_[0].unit) {
        factor = 1;
      }
      if (factor == 0) continue;
      set_spacing(description, axis, *facts.step * factor);
      if (facts.origin && std::isfinite(*facts.origin * factor)) geometry.origin.set(axis, *facts.origin * factor);
    }
  }

 private:
  [[nodiscard]] Json find(const char* key) const { return own_[key] ? own_[key] : group_[key]; }

  void read_names(const std::vector<Json>& names) {
    if (names.size() != axes_.size()) return;
    for (std::size_t i = 0; i < names.size(); ++i)
      axes_[i].name = names[i].is_text() ? lower_case(names[i].string()) : "";
  }

  /// Lists may stop after the spatial axes.
  template <class Take>
  void for_each_axis(const std::vector<Json>& items, const Take& take) {
    for (std::size_t i = 0; i < std::min(items.size(), axes_.size()); ++i) take(axes_[i], items[i]);
  }

  /// Its lists go from the slowest axis on, unless it says otherwise.
  void read_cosem(const Json& transform) {
    const auto list = [&](const char* key) {
      std::vector<Json> items = transform[key].items();
      if (transform["order"].string("C") == "C") std::ranges::reverse(items);
      return items;
    };
    read_names(list("axes"));
    for_each_axis(list("scale"), [](AxisFacts& axis, const Json& item) { axis.step = item.number(); });
    for_each_axis(list("translate"), [](AxisFacts& axis, const Json& item) { axis.origin = item.number(); });
    for_each_axis(list("units"), [](AxisFacts& axis, const Json& item) { axis.unit = lower_case(item.string()); });
  }

  /// Its axes are x, y, and those of c, z and t that are longer than 1.
  void read_imagej() {
    const auto step = [&](const char* key) {
      return own_[key].is_number() ? std::optional(own_[key].number()) : std::nullopt;
    };
    const std::string unit = lower_case(own_["pixelUnit"].string());
    const bool is_calibrated = unit != "pixel" && unit != "pixels";
    const auto space = [&](const char* name, const char* key) {
      return AxisFacts{name, is_calibrated ? step(key) : std::nullopt, {}, unit};
    };
    std::vector<AxisFacts> axes{space("x", "pixelWidth"), space("y", "pixelHeight")};
    const auto has = [&](const char* key, bool otherwise) { return own_[key] ? own_[key].integer() > 1 : otherwise; };
    if (has("numChannels", false)) axes.push_back({"c"});
    if (has("numSlices", axes_.size() == 3)) axes.push_back(space("z", "pixelDepth"));
    if (has("numFrames", false)) axes.push_back({"t", step("frameInterval"), {}, "second"});
    if (axes.size() == axes_.size()) axes_ = axes;
  }

  /// As n5-viewer, Paintera and Neuroglancer have it: for the first level, with the factors of this one beside it.
  void read_resolution() {
    const Json pixel = find("pixelResolution");
    const Json steps = pixel ? (pixel["dimensions"] ? pixel["dimensions"] : pixel) : find("resolution");
    for_each_axis(steps.items(), [&](AxisFacts& axis, const Json& item) {
      axis.step = item.number();
      axis.unit = lower_case(pixel["unit"].string());
    });
    if (!pixel["unit"])
      for_each_axis(find("units").items(),
                    [](AxisFacts& axis, const Json& item) { axis.unit = lower_case(item.string()); });
    for_each_axis(find("offset").is_number() ? std::vector<Json>{} : find("offset").items(),
                  [](AxisFacts& axis, const Json& item) { axis.origin = item.number(); });
    for_each_axis(own_["downsamplingFactors"].items(), [](AxisFacts& axis, const Json& item) {
      if (!axis.step || item.number() == 1) return;
      axis.origin = axis.origin.value_or(0) + (item.number() - 1) * *axis.step / 2;
      axis.step = *axis.step * item.number();
    });
  }

  Json own_;
  Json group_;
  Shape shape_;
  std::vector<AxisFacts> axes_;
};

}  // namespace

zarr::StoredImage read_dataset(const Location& folder) {
  const Json own = attributes_of(folder);
  if (!is_dataset(own)) fail_file(folder, "there is no dataset of N5 here");
  const zarr::ArrayLayout layout = read_layout(own);
  zarr::StoredImage image{folder, layout, {layout.shape, layout.dtype}};
  const std::string name = folder.filename();
  const bool is_level = name.starts_with('s') && parse_number<std::uint64_t>(name.substr(1));
  // A smaller level that does not say how much smaller cannot have the group's spacing.
  const bool inherits = is_level && (name == "s0" || own["downsamplingFactors"]);
  AxisReader(own, inherits ? attributes_of(folder.parent()) : own, layout.shape).describe(image);
  return image;
}

}  // namespace tamis::io::n5
