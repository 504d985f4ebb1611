#include "io/zarr/labels.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/made_by.hpp"
#include "core/names.hpp"
#include "core/samples.hpp"
#include "core/units.hpp"
#include "io/format.hpp"
#include "io/metadata/placement.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/region.hpp"
#include "io/store/local.hpp"
#include "io/store/output.hpp"
#include "io/zarr/coordinates.hpp"
#include "io/zarr/ome.hpp"
#include "io/zarr/sink.hpp"

namespace tamis::io::zarr {

namespace {

/// The commonest value of a block takes time by the square of its size.
constexpr std::int64_t largest_factor = 8;

template <class... Parts>
[[noreturn]] void fail_labels(const Path& path, const Parts&... parts) {
  fail<ArgumentError>(path.native(), ": ", parts...);
}

/// Only what both state can disagree. Other programs round the spacing.
bool may_lie_on(const Geometry& labels, const Geometry& image) {
  const double factor = labels.unit && image.unit ? convert_length(1, *labels.unit, *image.unit) : 1;
  const auto agrees = [&](Axis axis) {
    const double spacing = image.spacing[axis].value_or(1);
    const auto is_near = [&](const std::optional<double>& own, const std::optional<double>& theirs, double share) {
      return !own || !theirs || std::abs(*own * factor - *theirs) <= share * spacing;
    };
    return is_near(labels.spacing[axis], image.spacing[axis], 1e-3) &&
           is_near(labels.origin[axis], image.origin[axis], 0.5);
  };
  const auto point_alike = [](const Vector& a, const Vector& b) { return norm(a - b) < 1e-3; };
  return std::ranges::all_of(xyz, agrees) &&
         (!labels.orientation || !image.orientation ||
          std::ranges::equal(directions_of(labels), directions_of(image), point_alike));
}

void check_lie_on(const Path& path, const Description& labels, const Description& image) {
  if (!is_integer(labels.dtype)) {
    fail_labels(path, "labels are integers, and these are ", name_of(labels.dtype), "; add ", "dtype"_option("uint32"));
  }
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    const std::int64_t length = labels.shape.length(axis);
    if (length == image.shape.length(axis) || (length == 1 && !is_spatial(axis))) continue;
    fail_labels(path, "the labels are ", lengths_text(labels.shape), " (", labels.shape.letters(),
                "), and their image is ", lengths_text(image.shape), " (", image.shape.letters(),
                "); name their axes with ", "axes"_option, ", or resize them with ", "like"_option);
  }
  if (!may_lie_on(labels.geometry, image.geometry)) {
    fail_labels(path, "the labels state another spacing, origin or orientation than their image; resize them with ",
                "like"_option);
  }
}

/// The labels with the image's axes, and with all that it says about those.
Description placed_on(const Description& labels, const Description& image, const std::string& name) {
  Index lengths{};
  std::ranges::transform(image.shape.axes(), lengths.begin(), [&](Axis axis) { return labels.shape.length(axis); });
  std::vector<Record> records;
  for (const Record& record : image.records.all()) {
    if (is_about_axes(record)) records.push_back(record);
  }
  for (const Record& record : labels.records.all()) {
    if (record.key.starts_with("image-label/")) records.push_back(record);
  }
  records.push_back(make_record("multiscale", "name", JsonValue(name).line(), {}));
  records.push_back(make_record("image-label", "source", JsonValue::object({{"image", "../../"}}).line(), {}));
  return in_standard_order({.shape = image.shape.with_lengths(lengths),
                            .dtype = labels.dtype,
                            .geometry = image.geometry,
                            .content = Content::labels,
                            .records = Records(std::move(records))});
}

/// Viewers pair the levels of the two by their numbers.
Pyramid pyramid_like(const Path& path, const Description& labels, const std::vector<Description>& levels) {
  Pyramid pyramid(labels);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const Description& finer = levels[level - 1];
    Index factors{1, 1, 1, 1, 1};
    Index lengths = lengths_of(labels.shape);
    for (std::size_t i = 0; i < labels.shape.rank(); ++i) {
      const Axis axis = labels.shape.axes()[i];
      if (!is_spatial(axis)) continue;
      const double ratio = levels[level].geometry.spacing[axis].value_or(1) / finer.geometry.spacing[axis].value_or(1);
      factors[i] = std::llround(std::clamp<double>(ratio, 1, largest_factor));
      lengths[i] = levels[level].shape.length(axis);
      const std::int64_t before = finer.shape.length(axis);
      if (lengths[i] >= before / factors[i] && lengths[i] <= ceil_div(before, factors[i])) continue;
      fail_labels(path, "level ", level, " of the image is not the one before it shrunk by a whole factor of up to ",
                  largest_factor, ", so the labels cannot have its levels; give ", "levels"_option, " for their own");
    }
    pyramid.add(factors, lengths);
  }
  return pyramid;
}

/// With all else that it has, but for a copy of the documents below it, which would be out of date.
JsonValue without_copies(const Json& document) {
  JsonValue result = JsonValue::object();
  for (const std::string& key : document.keys()) {
    if (key != "consolidated_metadata") result.set(key, JsonValue::parsed(document[key.c_str()].printed()));
  }
  return result;
}

/// The documents of the group once it lists `name` too.
std::map<std::string, std::string> listing_documents(const Location& group, const std::string& name, Version version) {
  const Json old = version == Version::zarr2 ? Json(group / ".zattrs") : Json(group / "zarr.json")["attributes"];
  const Json old_standard = version == Version::zarr2 ? old : old["ome"];
  JsonValue names;
  bool is_listed = false;
  for (const Json& each : old_standard["labels"].items()) {
    names.append(each.string());
    is_listed = is_listed || each.string() == name;
  }
  if (!is_listed) names.append(name);
  JsonValue standard = without_copies(old_standard);
  standard.set("labels", names);
  if (version == Version::zarr2) return group_documents(standard, version);
  standard.set("version", "0.5");
  JsonValue attributes = without_copies(old);
  attributes.set("ome", standard);
  return group_documents(attributes, version);
}

void replace_document(const Path& folder, const std::string& name, const std::string& content) {
  OutputFile output(beside(folder / name, name), true);
  output.file().write(0, content);
  output.commit();
}

/// The folder of the group. If it is made here, it goes again unless something has been put in it.
class GroupFolder {
 public:
  explicit GroupFolder(Path path) : path_(std::move(path)), is_new_(mkdir(path_.c_str(), 0777) == 0) {
    if (!is_new_ && errno != EEXIST) fail_system(path_, "create it", errno);
  }
  GroupFolder(const GroupFolder&) = delete;
  GroupFolder& operator=(const GroupFolder&) = delete;
  ~GroupFolder() {
    if (is_new_) rmdir(path_.c_str());
  }

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  bool is_new_;
};

class LabelSink final : public Sink {
 public:
  LabelSink(const Path& path, const Shape& own_shape, Pyramid pyramid, const Chunking& chunking, bool overwrite,
            const Context& context)
      : name_(path.filename()),
        version_(chunking.version()),
        group_(std::filesystem::absolute(path).parent_path()),
        store_(store_sink(path, own_shape, std::move(pyramid), chunking, overwrite, context)) {
    // It refuses now what it would refuse after the work.
    listing_documents(local(group_.path()), name_, version_);
  }

  [[nodiscard]] Access access() const override { return store_->access(); }
  void write(const Index& start, const ConstView& from) override { store_->write(start, from); }

  /// The labels are whole before anything lists them.
  void commit() override {
    store_->commit();
    // Other jobs may be adding theirs.
    const File lock(::open(group_.path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), group_.path());
    flock(lock.descriptor(), LOCK_EX);
    for (const auto& [name, content] : listing_documents(local(group_.path()), name_, version_)) {
      replace_document(group_.path(), name, content);
    }
    const Path image = group_.path().parent_path();
    for (const Path& folder : {image, group_.path()}) unlink((folder / ".zmetadata").c_str());
    if (const Json node(local(image / "zarr.json")); node["consolidated_metadata"]) {
      replace_document(image, "zarr.json", without_copies(node).indented());
    }
  }

 private:
  std::string name_;
  Version version_;
  GroupFolder group_;
  std::unique_ptr<Sink> store_;
};

Path without_final_slash(const Path& path) { return path.has_filename() ? path : path.parent_path(); }

}  // namespace

bool names_labels(const Path& path) {
  const Path group = without_final_slash(path).parent_path();
  if (group.filename() != "labels" || (format_of_name(path) != nullptr && !has_extension(path, ".zarr"))) return false;
  return has_extension(group.parent_path(), ".zarr") || is_store(local(group).parent());
}

std::unique_ptr<Sink> create_labels(const Path& path, const Description& description, const WriteOptions& options,
                                    const Context& context) {
  const Path place = without_final_slash(path);
  const Location group = local(place).parent().parent();
  const Attributes attributes(group);
  const std::vector<Json> multiscales = distinct_multiscales(attributes);
  if (multiscales.size() != 1) {
    fail_file(group,
              "labels go with one OME-Zarr image, and this is none; write the image first, or give the path of one in "
              "this store");
  }
  std::vector<Description> levels;
  for (const Json& dataset : multiscales[0]["datasets"].items()) {
    levels.push_back(blaming(group, [&] { return level_of(group, attributes, multiscales[0], dataset).description; }));
  }
  check_lie_on(place, description, levels[0]);
  const Version version = (group / "zarr.json").is_file() ? Version::zarr3 : Version::zarr2;
  if (chosen_version(options).value_or(version) != version) {
    fail_labels(place, "labels have the version of their image, which is ",
                version == Version::zarr2 ? "0.4 and has no shards" : "0.5");
  }
  const Description labels = with_made_by(placed_on(description, levels[0], place.filename()), made_by(description));
  const Chunking chunking(labels, options, version);
  Pyramid pyramid = options.levels ? chosen_pyramid(labels, options, chunking) : pyramid_like(place, labels, levels);
  return std::make_unique<LabelSink>(place, description.shape, std::move(pyramid), chunking, options.overwrite,
                                     context);
}

}  // namespace tamis::io::zarr
