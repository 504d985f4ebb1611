#include "io/zarr/old_store.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "core/units.hpp"
#include "io/metadata/words.hpp"
#include "io/zarr/ome.hpp"

namespace tamis::io::zarr {

namespace {

template <class... Parts>
[[noreturn]] void fail_replacing(const Location& store, const Parts&... parts) {
  fail_file(store, "it is not replaced, since ", parts..., "; choose another name, or delete what you do not need");
}

bool is_chunk_name(const std::string& name) {
  const std::size_t start = name.starts_with("c.") ? 2 : 0;
  return name == "c" || name.find_first_not_of("0123456789.", start) == std::string::npos;
}

/// All the names in a folder, hidden ones too, but for its Zarr documents.
std::vector<std::string> names_in(const Location& folder) {
  std::vector<std::string> names = folder.names();
  std::erase_if(names, is_document);
  std::ranges::sort(names);
  return names;
}

/// Whether `place` is a level, or a folder on the way to levels. Such a folder goes, and so may hold nothing else.
bool goes_with_levels(const Location& store, const std::string& place, const std::set<std::string>& levels) {
  if (levels.contains(place)) return true;
  const auto is_inside = [&](const std::string& level) { return level.starts_with(place + '/'); };
  if (std::ranges::none_of(levels, is_inside)) return false;
  for (const std::string& name : names_in(store / place)) {
    if (!goes_with_levels(store, text(place, '/', name), levels))
      fail_replacing(store, place, '/', name, " lies among its levels and would be lost");
  }
  return true;
}

bool have_same_grid(const Description& a, const Description& b) {
  const Geometry& old = a.geometry;
  const Geometry& now = b.geometry;
  const auto is_same = [&](Axis axis) {
    const double factor = is_spatial(axis) && old.unit && now.unit ? convert_length(1, *now.unit, *old.unit) : 1;
    const double spacing = old.spacing[axis].value_or(1);
    const auto is_near = [&](double x, double y) { return std::abs(x - y) <= 1e-6 * spacing; };
    return a.shape.length(axis) == b.shape.length(axis) &&
           is_near(spacing, now.spacing[axis] ? *now.spacing[axis] * factor : 1) &&
           is_near(old.origin[axis].value_or(0), now.origin[axis].value_or(0) * factor);
  };
  return std::ranges::all_of(std::array{Axis::t, Axis::z, Axis::y, Axis::x}, is_same) &&
         old.orientation.value_or(Orientation{}) == now.orientation.value_or(Orientation{});
}

void check_labels_fit(const Location& store, const Attributes& attributes, const Description& image) {
  if (!(store / "labels").is_folder() || names_in(store / "labels").empty()) return;
  const std::vector<Json> multiscales = distinct_multiscales(attributes);
  if (multiscales.empty() || !have_same_grid(first_level(store, attributes, multiscales[0]).description, image)) {
    fail_replacing(store, "its labels would not fit the size, spacing or place of the new image");
  }
}

Attributes old_attributes(const Location& store) {
  try {
    return Attributes(store);
  } catch (const FileError& error) {
    fail_replacing(store, "what it holds cannot be told (", error, ')');
  }
}

}  // namespace

Remainder remainder_of(const Location& store, const Description& image, std::size_t levels, Version version) {
  if (!is_store(store)) return {};
  const Attributes attributes = old_attributes(store);
  if (attributes["plate"] || attributes["well"] || attributes["bioformats2raw.layout"]) {
    fail_replacing(store, "it is a collection of images, such as a plate or a store of bioformats2raw");
  }
  if (const std::size_t count = distinct_multiscales(attributes).size(); count > 1)
    fail_replacing(store, "it holds ", count, " images");
  std::set<std::string> old_levels;
  for (const Json& multiscale : attributes["multiscales"].items()) {
    for (const Json& dataset : multiscale["datasets"].items()) old_levels.insert(inner_key(dataset["path"]));
  }

  const Json node(store / "zarr.json");
  const bool is_array = (store / ".zarray").is_file() || node["node_type"].string() == "array";
  Remainder remainder{{}, Records(attributes.foreign())};
  for (const std::string& name : names_in(store)) {
    if (is_array ? is_chunk_name(name) : goes_with_levels(store, name, old_levels)) continue;
    const auto number = parse_number<std::uint64_t>(name);
    if (number && *number < levels)
      fail_replacing(store, "its member ", name, " is no level, but has the name of a new one");
    // Readers do not look for the members of a group in another version of Zarr.
    if (version == Version::zarr2 && node && (store / name / "zarr.json").is_file()) {
      fail_replacing(store, "its member ", name, " is in Zarr 3, and would be out of reach without ",
                     "ome-version"_option("0.5"));
    }
    if (version == Version::zarr3 && !node && is_store(store / name)) {
      fail_replacing(store, "its member ", name, " is in Zarr 2, and would be out of reach in OME-Zarr 0.5");
    }
    remainder.members.push_back(name);
  }
  check_labels_fit(store, attributes, image);
  return remainder;
}

}  // namespace tamis::io::zarr
