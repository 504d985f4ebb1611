// N5: a folder of groups and datasets, whose blocks are files, much as in Zarr.
#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "io/format.hpp"
#include "io/n5/dataset.hpp"
#include "io/pyramid/pyramid.hpp"
#include "io/store/listing.hpp"

namespace tamis::io {

namespace n5 {

namespace {

class ContainerWalk {
 public:
  ContainerWalk(Location container, Context context) : container_(std::move(container)), context_(std::move(context)) {}

  FoundImages run() {
    visit(container_, "");
    return std::move(found_);
  }

 private:
  static constexpr int max_depth = 16;
  static constexpr std::size_t max_groups = 100'000;

  /// A dataset whose attributes are damaged is listed, and says so when it is opened.
  static bool may_be_dataset(const Location& folder) {
    try {
      return is_dataset(attributes_of(folder));
    } catch (const FileError&) {
      return true;
    }
  }

  static int count_levels(const Location& group) {
    int count = 1;
    while (count < max_levels && may_be_dataset(group / text('s', count))) ++count;
    return count;
  }

  void visit(const Location& folder, const std::string& place) {
    // Links may lead to one group many times over.
    if (!visited_.insert(folder.resolved()).second) return;
    if (visited_.size() > max_groups) fail_file(container_, "it has more groups than the limit of ", max_groups);
    if (std::ranges::count(place, '/') >= max_depth)
      fail_file(folder, "it lies deeper than the limit of ", max_depth, " groups");
    const auto open = [context = context_](const Location& dataset) {
      return zarr::array_source(read_dataset(dataset), context);
    };
    if (may_be_dataset(folder)) return found_.push_back({place, [=] { return open(folder); }});
    // A pyramid is a group with the datasets s0, s1 and so on.
    if (may_be_dataset(folder / "s0")) {
      const auto open_level = [=](int level) { return open(folder / text('s', level)); };
      return found_.push_back(
          {place, [=] { return open_level(0); }, false, [=] { return count_levels(folder); }, open_level});
    }
    if (folder.store().is_remote()) return;
    for (const Location& member : list_entries(folder)) {
      if (member.is_folder()) visit(member, text(place, place.empty() ? "" : "/", member.filename()));
    }
  }

  Location container_;
  Context context_;
  FoundImages found_;
  std::set<Location> visited_;
};

FoundImages list_container(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  FoundImages images = ContainerWalk(location.resolved(), context).run();
  if (images.empty() && location.store().is_remote()) {
    fail_file(location,
              "a server's folders cannot be listed; give the URL of a dataset or a pyramid in this group of N5");
  }
  if (images.empty()) fail_file(location, "this group of N5 holds no dataset");
  return images;
}

/// A group need have no attributes, and other programs have files of that name too.
bool is_n5(const Probe& probe) {
  if (!probe.is_folder) return false;
  const Location& folder = probe.location;
  const bool is_local = !folder.store().is_remote();
  if (is_local && (has_extension(folder.key(), ".n5") || folder.key().find(".n5/") != std::string::npos)) return true;
  try {
    const Json attributes = attributes_of(folder);
    return attributes["n5"] || is_dataset(attributes) || is_dataset(attributes_of(folder / "s0"));
  } catch (const FileError&) {
    if (!is_local) throw;
    return false;
  }
}

}  // namespace

}  // namespace n5

Format n5_format() {
  return {.name = "N5", .extensions = {".n5"}, .recognises = n5::is_n5, .list = n5::list_container};
}

}  // namespace tamis::io
