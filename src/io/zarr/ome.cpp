#include "io/zarr/ome.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/made_by.hpp"
#include "core/names.hpp"
#include "core/samples.hpp"
#include "io/zarr/coordinates.hpp"
#include "io/zarr/omero.hpp"

namespace tamis::io::zarr {

namespace {

std::int64_t channels_for(Color color) {
  if (color == Color::gray_alpha) return 2;
  if (color == Color::rgb) return 3;
  return color == Color::rgba ? 4 : 0;
}

StoredImage bare_array(const Location& folder) {
  const auto layout = read_array_layout(folder);
  if (!layout) fail_file(folder, "the image names this as a level, but there is no Zarr array here");
  return {folder,
          *layout,
          {.shape = layout->shape,
           .dtype = layout->dtype,
           .content = layout->is_boolean ? Content::labels : Content::unstated}};
}

/// Writers often leave `image-label` out of an image that a group of labels lists.
bool is_listed_as_labels(const Location& group) {
  const Location above = group.resolved().parent();
  return above.filename() == "labels" && is_store(above);
}

void read_content(const Location& group, const Attributes& attributes, Description& image,
                  std::vector<Record>& records) {
  const auto content = find_named<Content>(attributes[own_attribute]["content"].string());
  if (content == Content::intensities || content == Content::labels) image.content = *content;
  const Json labels = attributes["image-label"];
  if (labels || is_listed_as_labels(group)) image.content = Content::labels;
  // Its source is a path from where it lies now, and its properties may be measurements.
  add_records(records, "image-label", labels, {"version", "source", "properties"}, {.scale = true});
  if (labels["properties"]) {
    records.push_back(make_record("image-label", "properties", labels["properties"].printed(),
                                  {.samples = true, .scale = true, .grid = true}));
  }
}

}  // namespace

StoredImage level_of(const Location& group, const Attributes& attributes, const Json& multiscale, const Json& dataset) {
  StoredImage image = bare_array(group / inner_key(dataset["path"]));
  Description& description = image.description;
  const Json own = attributes[own_attribute];
  std::vector<Record> records = attributes.foreign();
  add_records(records, "multiscale", multiscale,
              {"version", "axes", "datasets", "coordinateTransformations", "coordinateSystems", "type", "metadata"},
              {});
  read_coordinates(multiscale, dataset, description, records, image.notes);
  read_own_geometry(own, description);
  read_omero(attributes["omero"], own, description, records);
  read_content(group, attributes, description, records);
  if (own["made_by"].is_text()) records.push_back(made_by_record(own["made_by"].string()));
  const Color color = find_named<Color>(own["color"].string()).value_or(Color::unknown);
  if (channels_for(color) == description.shape.length(Axis::c)) description.color = color;
  description.records = Records(std::move(records));
  image.layout.shape = description.shape;
  return image;
}

std::vector<Json> distinct_multiscales(const Attributes& attributes) {
  std::vector<Json> distinct;
  std::set<std::string> first_levels;
  for (const Json& multiscale : attributes["multiscales"].items()) {
    const auto datasets = multiscale["datasets"].items();
    if (datasets.empty()) multiscale["datasets"].refuse("a list of levels");
    if (first_levels.insert(inner_key(datasets[0]["path"])).second) distinct.push_back(multiscale);
  }
  return distinct;
}

StoredImage first_level(const Location& group, const Attributes& attributes, const Json& multiscale) {
  return level_of(group, attributes, multiscale, multiscale["datasets"].items().at(0));
}

StoredImage array_at(const Location& folder) {
  const Location whole = folder.resolved();
  // The folders on the way to a level need not be groups.
  constexpr int most_steps = 4;
  Location group = whole;
  for (int step = 0; step < most_steps && group != group.parent(); ++step) {
    group = group.parent();
    const Attributes attributes(group);
    for (const Json& multiscale : attributes["multiscales"].items()) {
      for (const Json& dataset : multiscale["datasets"].items()) {
        if (group / inner_key(dataset["path"]) == whole) return level_of(group, attributes, multiscale, dataset);
      }
    }
  }
  StoredImage image = bare_array(folder);
  if (is_listed_as_labels(folder)) image.description.content = Content::labels;
  image.description.records = Records(Attributes(folder).foreign());
  return image;
}

JsonValue image_attributes(const std::vector<Description>& levels, const Records& kept, Version version) {
  const Description& image = levels[0];
  const bool has_labels = image.content == Content::labels;
  // In 0.4 each part states its version. In 0.5 they lie together, and share one.
  const JsonValue part = version == Version::zarr2 ? JsonValue::object({{"version", "0.4"}}) : JsonValue::object();
  JsonValue standard = version == Version::zarr2 ? JsonValue::object() : JsonValue::object({{"version", "0.5"}});

  JsonValue datasets;
  for (std::size_t i = 0; i < levels.size(); ++i) datasets.append(dataset_entry(image, i, levels[i]));
  JsonValue multiscale = part;
  multiscale.set("type", has_labels ? "mode" : "mean");
  multiscale.set("axes", axes_entry(image));
  multiscale.set("datasets", datasets);
  restore_records(image.records, "multiscale", multiscale);
  standard.set("multiscales", JsonValue::list({multiscale}));

  JsonValue own;
  if (JsonValue omero = omero_entry(image, own); !omero.is_null()) {
    if (version == Version::zarr2) omero.set("version", "0.4");
    standard.set("omero", omero);
  }
  // The standard has labels only in integers.
  if (has_labels && is_integer(image.dtype)) {
    JsonValue labels = part;
    restore_records(image.records, "image-label", labels);
    standard.set("image-label", labels);
  } else if (has_labels || image.content == Content::intensities) {
    own.set("content", name_of(image.content));
  }
  if (channels_for(image.color) > 0) own.set("color", name_of(image.color));
  write_own_geometry(image, own);
  if (const std::string words = made_by(image); !words.empty()) own.set("made_by", words);

  JsonValue attributes = version == Version::zarr2 ? standard : JsonValue::object({{"ome", standard}});
  if (!own.is_null()) attributes.set(own_attribute, own);
  restore_records(kept, top_place, attributes);
  restore_records(image.records, top_place, attributes);
  return attributes;
}

std::map<std::string, std::string> group_documents(const JsonValue& attributes, Version version) {
  if (version == Version::zarr2) {
    return {{".zgroup", JsonValue::object({{"zarr_format", 2}}).indented()}, {".zattrs", attributes.indented()}};
  }
  return {{"zarr.json",
           JsonValue::object({{"zarr_format", 3}, {"node_type", "group"}, {"attributes", attributes}}).indented()}};
}

}  // namespace tamis::io::zarr
