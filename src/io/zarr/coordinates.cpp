#include "io/zarr/coordinates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/names.hpp"
#include "core/units.hpp"
#include "io/metadata/bare_time.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/zarr/attributes.hpp"
#include "io/zarr/axes.hpp"

namespace tamis::io::zarr {

namespace {

/// Where the records about an axis are: what its entry says, and its numbers.
std::string entry_place(Axis axis) { return text("axis ", letter(axis)); }
std::string numbers_place(Axis axis) { return text("transform ", letter(axis)); }

/// From an index to a position, on each axis by itself.
struct Transform {
  explicit Transform(std::size_t rank) : scale(rank, 1), shift(rank, 0) {}

  void then(const Json& transformations) {
    for (const Json& step : transformations.items()) {
      const std::string type = step["type"].string();
      if (type == "identity") continue;
      if (type != "scale" && type != "translation") step["type"].refuse("scale or translation");
      const Json stated = step[type == "scale" ? "scale" : "translation"];
      if (!stated) stated.refuse("a list of numbers");
      const auto values = stated.numbers(scale.size());
      has_shift = has_shift || type == "translation";
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (type == "scale") scale[i] *= values[i];
        shift[i] = type == "scale" ? shift[i] * values[i] : shift[i] + values[i];
      }
    }
  }

  std::vector<double> scale;
  std::vector<double> shift;
  bool has_shift = false;
};

class CoordinateReader {
 public:
  CoordinateReader(const Json& multiscale, const Json& dataset, Description& level, std::vector<Record>& records,
                   std::vector<std::string>& notes)
      : level_(level), records_(records), notes_(notes), transform_(level.shape.rank()) {
    // Drafts after 0.5 have the axes one step further in.
    const auto systems = multiscale["coordinateSystems"].items();
    name_axes(systems.empty() ? multiscale["axes"] : systems[0]["axes"]);
    transform_.then(dataset["coordinateTransformations"]);
    transform_.then(multiscale["coordinateTransformations"]);
  }

  void read() {
    const Shape& shape = level_.shape;
    for (std::size_t i = 0; i < shape.rank(); ++i) {
      if (!is_spatial(shape.axes()[i])) continue;
      if (const auto unit = length_unit(unit_name(i))) level_.geometry.unit = unit->unit;
      bare_unit_ = unit_name(i);
      is_scaled_ = is_scaled_ || transform_.scale[i] != 1 || transform_.has_shift;
    }
    for (std::size_t i = 0; i < shape.rank(); ++i) {
      if (is_spatial(shape.axes()[i])) {
        read_space(i);
      } else if (const auto seconds = seconds_in(unit_name(i));
                 seconds && shape.axes()[i] == Axis::t && !stated_[i].is_foreign()) {
        take(i, *seconds, true);
      } else {
        read_other(i);
      }
    }
  }

 private:
  /// Axes were plain names in version 0.3, and before that always tczyx.
  void name_axes(const Json& axes) {
    const auto lengths = level_.shape.lengths();
    entries_ = axes.items();
    if (!entries_.empty() && entries_.size() != lengths.size())
      axes.refuse(text("a list of ", lengths.size(), " axes, as the array has"));
    for (const Json& entry : entries_) {
      stated_.push_back(
          {lower_case((entry.is_text() ? entry : entry["name"]).string()), lower_case(entry["type"].string())});
    }
    if (entries_.empty()) {
      for (const char name : Shape::bare(lengths).letters()) stated_.push_back({std::string(1, name)});
      entries_.assign(lengths.size(), axes);
    }
    const auto letters = letters_of(stated_);
    if (!letters)
      axes.refuse("at most three axes of space and two others, with one of time and one of channels at most");
    level_.shape = Shape(*letters, lengths);
  }

  [[nodiscard]] std::string unit_name(std::size_t i) const { return lower_case(entries_[i]["unit"].string()); }

  /// A scale cannot be left out, so a 1 may stand for an unknown spacing.
  void take(std::size_t i, double factor, bool has_spacing) {
    const Axis axis = level_.shape.axes()[i];
    if (has_spacing) set_spacing(level_, axis, transform_.scale[i] * factor);
    if (has_spacing && !level_.geometry.spacing[axis]) tell_unknown(i, text("its scale is ", transform_.scale[i]));
    const double origin = transform_.shift[i] * factor;
    if (transform_.has_shift && std::isfinite(origin) && (is_spatial(axis) || origin != 0))
      level_.geometry.origin.set(axis, origin);
  }

  /// Numbers without a known unit are kept as bare ones only if they all share it, so that their ratios hold.
  void read_space(std::size_t i) {
    const std::optional<Unit> common = level_.geometry.unit;
    const std::string name = unit_name(i);
    if (const auto unit = length_unit(name); unit && common)
      return take(i, convert_length(unit->factor, unit->unit, *common), true);
    if (!common && name == bare_unit_) {
      take(i, 1, is_scaled_);
      if (name.empty()) return;
      records_.push_back(make_record(entry_place(level_.shape.axes()[i]), "unit", entries_[i]["unit"].printed(), {}));
      const std::string note = text("the unit ", quoted_excerpt(name), " is not known, so the spacing has none");
      if (std::ranges::count(notes_, note) == 0) notes_.push_back(note);
      return;
    }
    if (name.empty() && transform_.scale[i] == 1) return take(i, 1, false);
    tell_unknown_unit(i);
    keep_numbers(i, {.grid = true});
  }

  void read_other(std::size_t i) {
    const Axis axis = level_.shape.axes()[i];
    if (stated_[i].is_foreign()) {
      notes_.push_back(text("its axis ", quoted_excerpt(stated_[i].name), " is read as ", letter(axis)));
    } else if (unit_name(i).empty() && transform_.scale[i] == 1 && (axis == Axis::t || transform_.shift[i] == 0)) {
      return take(i, 1, false);
    } else if (axis == Axis::t) {
      tell_unknown_unit(i);
    }
    keep_numbers(i, {.channels = axis == Axis::c, .times = axis == Axis::t});
  }

  void keep_numbers(std::size_t i, const Aspects& describes) {
    const Axis axis = level_.shape.axes()[i];
    const bool is_renamed = stated_[i].is_foreign();
    add_records(records_, entry_place(axis), entries_[i], {is_renamed ? "" : "name", is_renamed ? "" : "type"},
                describes);
    records_.push_back(make_record(numbers_place(axis), "scale", number_text(transform_.scale[i]), describes));
    if (transform_.shift[i] != 0) {
      records_.push_back(make_record(numbers_place(axis), "translation", number_text(transform_.shift[i]), describes));
    }
  }

  void tell_unknown_unit(std::size_t i) {
    const std::string name = unit_name(i);
    tell_unknown(i, name.empty() ? "its scale has no unit" : text("its unit ", quoted_excerpt(name), " is not known"));
  }

  void tell_unknown(std::size_t i, std::string_view reason) {
    notes_.push_back(text(letter(level_.shape.axes()[i]), " has no spacing, since ", reason));
  }

  Description& level_;
  std::vector<Record>& records_;
  std::vector<std::string>& notes_;
  std::vector<Json> entries_;
  std::vector<StatedAxis> stated_;
  Transform transform_;
  /// What the fastest axis of space calls its unit.
  std::string bare_unit_;
  bool is_scaled_ = false;
};

std::optional<Orientation> read_directions(const Json& stated) {
  const auto matrix = stated.numbers(9);
  if (matrix.empty()) return std::nullopt;
  Basis directions{};
  for (std::size_t i = 0; i < 3; ++i) std::copy_n(&matrix[3 * i], 3, directions[i].begin());
  if (!std::isnormal(dot(cross(directions[0], directions[1]), directions[2]))) stated.refuse("independent");
  return Orientation{directions[0], directions[1], directions[2]};
}

JsonValue directions_entry(const Orientation& orientation) {
  JsonValue matrix;
  for (const Direction& direction : {orientation.x, orientation.y, orientation.z}) {
    for (const double part : direction) matrix.append(part);
  }
  return matrix;
}

/// The scale that was read without a known unit, unless the axis has been given a spacing since.
std::optional<double> recorded_scale(const Description& image, Axis axis) {
  return image.geometry.spacing[axis] ? std::nullopt : recorded_number(image.records, numbers_place(axis), "scale");
}

}  // namespace

void read_coordinates(const Json& multiscale, const Json& dataset, Description& level, std::vector<Record>& records,
                      std::vector<std::string>& notes) {
  CoordinateReader(multiscale, dataset, level, records, notes).read();
}

/// The offset of a level lies along each of its axes, as other readers take it. Here it is turned into LPS.
void read_own_geometry(const Json& own, Description& level) {
  Geometry& geometry = level.geometry;
  level.vector_frame = read_directions(own["vector_frame"]);
  if (const Json slice = own["slice"]; !level.shape.has(Axis::z)) {
    if (slice["spacing"] && slice["spacing"].number() > 0) geometry.spacing.set(Axis::z, slice["spacing"].number());
    if (slice["origin"]) geometry.origin.set(Axis::z, slice["origin"].number());
  }
  if (!geometry.unit) geometry.unit = find_named<Unit>(own["unit"].string());
  geometry.orientation = read_directions(own["directions"]);
  const auto first = own["origin"].numbers(3);
  if (!geometry.orientation || first.empty()) return;
  const Basis directions = directions_of(geometry);
  Vector origin{first[0], first[1], first[2]};
  for (std::size_t i = 0; i < 3; ++i)
    origin = origin + directions[i] * (geometry.origin[xyz[i]].value_or(first[i]) - first[i]);
  set_origin(geometry, origin);
}

bool is_about_axes(const Record& record) {
  return record.key.starts_with("axis ") || record.key.starts_with("transform ");
}

JsonValue axes_entry(const Description& image) {
  constexpr std::array unit_names{"angstrom", "nanometer", "micrometer", "millimeter", "centimeter", "meter"};
  const Geometry& geometry = image.geometry;
  JsonValue axes;
  for (const Axis axis : image.shape.axes()) {
    const char* const other_type = axis == Axis::t ? "time" : "channel";
    JsonValue entry =
        JsonValue::object({{"name", text(letter(axis))}, {"type", is_spatial(axis) ? "space" : other_type}});
    const bool has_bare_spacing =
        is_spatial(axis) && !geometry.unit && !recorded_number(image.records, numbers_place(axis), "scale");
    if (has_bare_spacing || recorded_scale(image, axis)) {
      restore_records(image.records, entry_place(axis), entry);
    } else if (geometry.spacing[axis] && axis == Axis::t) {
      if (!has_bare_time(image)) entry.set("unit", "second");
    } else if (geometry.spacing[axis] && is_spatial(axis) && geometry.unit) {
      entry.set("unit", unit_names[static_cast<int>(*geometry.unit)]);
    }
    axes.append(entry);
  }
  return axes;
}

JsonValue dataset_entry(const Description& image, std::size_t number, const Description& level) {
  JsonValue scale;
  JsonValue translation;
  bool is_shifted = !level.geometry.origin.empty();
  for (const Axis axis : level.shape.axes()) {
    // Where the image has no spacing, that of a level is in its samples.
    const std::optional<double> step = recorded_scale(image, axis);
    const auto shift = step ? recorded_number(image.records, numbers_place(axis), "translation") : std::nullopt;
    scale.append(step.value_or(1) * level.geometry.spacing[axis].value_or(1));
    translation.append(shift.value_or(0) + step.value_or(1) * level.geometry.origin[axis].value_or(0));
    is_shifted = is_shifted || shift;
  }
  JsonValue steps = JsonValue::list({JsonValue::object({{"type", "scale"}, {"scale", scale}})});
  if (is_shifted) steps.append(JsonValue::object({{"type", "translation"}, {"translation", translation}}));
  return JsonValue::object({{"path", text(number)}, {"coordinateTransformations", steps}});
}

void write_own_geometry(const Description& image, JsonValue& own) {
  const Geometry& geometry = image.geometry;
  if (geometry.orientation) {
    own.set("directions", directions_entry(*geometry.orientation));
    own.set("origin", JsonValue::list(origin_of(geometry)));
  }
  if (image.vector_frame) own.set("vector_frame", directions_entry(*image.vector_frame));
  if (!image.shape.has(Axis::z) && (geometry.spacing.names(Axis::z) || geometry.origin.names(Axis::z))) {
    own.set("slice", JsonValue::object({{"spacing", geometry.spacing[Axis::z]}, {"origin", geometry.origin[Axis::z]}}));
  }
  // An axis states a unit only with a spacing, but an origin needs it too.
  const auto has_unit = [&](Axis axis) { return is_spatial(axis) && geometry.spacing[axis]; };
  if (geometry.unit && !geometry.origin.empty() && std::ranges::none_of(image.shape.axes(), has_unit))
    own.set("unit", name_of(*geometry.unit));
}

}  // namespace tamis::io::zarr
