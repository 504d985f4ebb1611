#include "io/zarr/hierarchy.hpp"

#include <algorithm>
#include <exception>
#include <set>
#include <utility>

#include "io/store/listing.hpp"

namespace tamis::io::zarr {

namespace {

/// What Bio-Formats calls the photographs of a slide.
bool is_overview_name(const std::string& name) {
  return name == "label image" || name == "macro image" || name == "thumbnail image";
}

/// A place is a key from the store's top, and is empty for that.
std::string below(const std::string& place, const std::string& name) {
  return place.empty() ? name : place + '/' + name;
}

class StoreWalk {
 public:
  explicit StoreWalk(Location store) : store_(std::move(store)) {}

  std::vector<ImageInStore> run() {
    visit({}, false);
    std::stable_partition(found_.begin(), found_.end(), [](const ImageInStore& image) { return !image.is_attachment; });
    return std::move(found_);
  }

 private:
  static constexpr int max_depth = 16;
  static constexpr std::size_t max_groups = 100'000;

  [[nodiscard]] Location folder_of(const std::string& place) const { return place.empty() ? store_ : store_ / place; }

  void visit(const std::string& place, bool is_attachment) {
    const Location folder = folder_of(place);
    if (!is_store(folder)) fail_file(folder, "the store lists this, but there is no Zarr group here");
    if (std::ranges::count(place, '/') >= max_depth)
      fail_file(folder, "it lies deeper than the limit of ", max_depth, " groups");
    if (is_array(folder))
      return found_.push_back({place, [folder](int /*level*/) { return array_at(folder); }, is_attachment});
    const Attributes attributes(folder);
    if (attributes["multiscales"]) return visit_image(place, attributes, is_attachment);

    if (attributes["plate"] || attributes["well"]) {
      const Json members = attributes["plate"] ? attributes["plate"]["wells"] : attributes["well"]["images"];
      std::vector<std::string> names;
      for (const Json& member : members.items()) names.push_back(inner_key(member["path"]));
      if (members) return visit_members(place, names, is_attachment);
    } else if (attributes["bioformats2raw.layout"]) {
      has_own_names_ = true;
      const Json series = Attributes(folder / "OME")["series"];
      std::vector<std::string> names;
      for (const Json& member : series.items()) names.push_back(inner_key(member));
      if (series) return visit_members(place, names, is_attachment);
    }
    visit_members(place, members_of(folder, attributes), is_attachment);
  }

  void visit_members(const std::string& place, const std::vector<std::string>& names, bool is_attachment) {
    for (const std::string& name : names) prefetch_documents(store_ / below(place, name));
    for (const std::string& name : names) visit_member(below(place, name), is_attachment);
  }

  /// A fault in one member is that member's alone.
  void visit_member(const std::string& place, bool is_attachment) {
    // Links and lists may lead to one group many times over.
    if (!visited_.insert((store_ / place).resolved()).second) return;
    if (visited_.size() > max_groups) fail_file(store_, "it has more groups than the limit of ", max_groups);
    try {
      visit(place, is_attachment);
    } catch (const FileError&) {
      const auto rethrow = [error = std::current_exception()](int /*level*/) -> StoredImage {
        std::rethrow_exception(error);
      };
      found_.push_back({place, rethrow, is_attachment});
    }
  }

  void visit_image(const std::string& place, const Attributes& attributes, bool is_attachment) {
    const Location folder = folder_of(place);
    const std::vector<Json> multiscales = distinct_multiscales(attributes);
    for (const Json& multiscale : multiscales) {
      const std::string own = multiscale["name"].is_text() ? multiscale["name"].string() : "";
      std::string name = place;
      if (!own.empty() && (place.empty() || (has_own_names_ && !is_attachment))) {
        name = own;
      } else if (multiscales.size() > 1) {
        name = below(place, own.empty() ? multiscale["datasets"].items().at(0)["path"].string() : own);
      }
      if (place.empty()) prefetch_documents(folder / inner_key(multiscale["datasets"].items().at(0)["path"]));
      const std::vector<Json> datasets = multiscale["datasets"].items();
      const auto describe = [=](int level) { return level_of(folder, attributes, multiscale, datasets.at(level)); };
      found_.push_back({name, describe, is_attachment || (has_own_names_ && is_overview_name(own)),
                        static_cast<int>(datasets.size())});
    }
    for (const std::string& member : members_of(folder, attributes)) {
      if (member == "labels" || holds_image(folder / member)) visit_member(below(place, member), true);
    }
  }

  static bool is_array(const Location& folder) {
    return (folder / ".zarray").is_file() || Json(folder / "zarr.json")["node_type"].string() == "array";
  }

  /// Levels and tables do not.
  static bool holds_image(const Location& folder) {
    try {
      return !is_array(folder) && Attributes(folder)["multiscales"];
    } catch (const FileError&) {
      return false;
    }
  }

  /// For a group that cannot be listed: those that it names, or that the standard puts there.
  static std::vector<std::string> expected_members(const Location& folder, const Attributes& attributes) {
    std::vector<std::string> members;
    if (attributes["multiscales"]) {
      if (!attributes["image-label"] && is_store(folder / "labels")) members.emplace_back("labels");
    } else if (attributes["bioformats2raw.layout"]) {
      while (is_store(folder / text(members.size()))) members.push_back(text(members.size()));
    } else {
      for (const Json& name : attributes["labels"].items()) members.push_back(inner_key(name));
    }
    return members;
  }

  static std::vector<std::string> members_of(const Location& folder, const Attributes& attributes) {
    if (folder.store().is_remote()) return expected_members(folder, attributes);
    std::vector<Location> entries;
    try {
      entries = list_entries(folder);
    } catch (const FileError&) {
      // One that cannot be listed may still be read.
    }
    std::vector<std::string> members;
    for (const Location& entry : entries) {
      if (is_store(entry)) members.push_back(entry.filename());
    }
    return members;
  }

  Location store_;
  std::vector<ImageInStore> found_;
  std::set<Location> visited_;
  /// The series of bioformats2raw lie in numbered groups, and have the names that the microscope gave them.
  bool has_own_names_ = false;
};

}  // namespace

std::vector<ImageInStore> images_in(const Location& store) { return StoreWalk(store).run(); }

}  // namespace tamis::io::zarr
