#include "io/folder/split.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "core/host_copy.hpp"
#include "core/made_by.hpp"
#include "io/create.hpp"
#include "io/format.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"
#include "io/store/local.hpp"
#include "io/store/output.hpp"

namespace tamis::io {

namespace {

constexpr std::int64_t max_split_files = 1 << 20;

/// What a field as printf has them counts: the slowest of t, z and c that there is more of, unless c is colour.
char counted_axis(const Description& image) {
  if (image.shape.length(Axis::t) > 1) return 't';
  const bool has_channels =
      image.shape.length(Axis::c) > 1 && (image.color == Color::unknown || image.color == Color::separate);
  return image.shape.length(Axis::z) == 1 && has_channels ? 'c' : 'z';
}

PerAxis<double> without_time(const PerAxis<double>& values) {
  PerAxis<double> rest = values.common() ? PerAxis<double>(values.common().value_or(0)) : PerAxis<double>();
  for (const Axis axis : xyz) {
    if (values.names(axis)) rest.set(axis, values[axis].value_or(0));
  }
  return rest;
}

/// Makes `image` describe its part at `place` on one axis, but for the shape.
void narrow(Description& image, Axis axis, std::int64_t place) {
  Geometry& geometry = image.geometry;
  const double shift = static_cast<double>(place) * geometry.spacing[axis].value_or(1);
  image.records = image.records.after({.grid = axis == Axis::z, .channels = axis == Axis::c, .times = axis == Axis::t});
  if (axis == Axis::c) {
    if (!image.channel_names.empty()) image.channel_names = {image.channel_names[place]};
    if (!image.displays.empty()) image.displays = {image.displays[place]};
    image.color = Color::unknown;
    image.vector_frame.reset();
  } else if (axis == Axis::z && geometry.orientation) {
    set_origin(geometry, origin_of(geometry) + directions_of(geometry)[2] * shift);
  } else if (const auto origin = geometry.origin[axis]) {
    geometry.origin.set(axis, *origin + shift);
  }
}

/// It takes the image in the order of its files, so only one is open at a time.
class SplitSink final : public Sink {
 public:
  SplitSink(const Path& name, NameTemplate fields, Description image, WriteOptions options, const Context& context)
      : fields_(std::move(fields)),
        image_(std::move(image)),
        axes_(fields_.axes()[0] == NameTemplate::counter ? std::string(1, counted_axis(image_)) : fields_.axes()),
        options_(std::move(options)),
        context_(context),
        staging_(Path(fields_.folder().key()) / local(name).normal().filename(), false, nullptr) {
    find_shapes(name);
    const BlockCover files(one_file_, {}, image_.shape);
    if (files.count() > max_split_files) {
      fail<ArgumentError>(name.native(), ": that would be ", files.count(), " files; the limit is ", max_split_files);
    }
    for (std::int64_t i = 0; i < files.count(); ++i) names_.emplace_back(name_at(files[i].block));
    check_names(name);

    const std::string letters = file_shape_.letters();
    // Where it can be, a trial is under the file's own name, for the format's refusals to mention.
    const Path& first = names_.front();
    const Path folder = first.has_parent_path() ? staging_.staging() : Path(fields_.folder().key());
    const Access inner = create(folder / first.filename(), description_at({}), options_, context_)->access();
    std::string stored = axes_;
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (stored.find(letters[inner.order[i]]) == std::string::npos) stored += letters[inner.order[i]];
    }
    access_ = {reordered(inner.block, letters, image_.shape.letters(), 1), stored_order(image_.shape, stored), true,
               inner.memory_bytes};
  }

  [[nodiscard]] Access access() const override { return access_; }

  void write(const Index& start, const ConstView& from) override {
    // The files go through their axes in the order of `axes_`, whatever the image's is.
    std::string order = axes_;
    for (const char name : image_.shape.letters())
      order += axes_.find(name) == std::string::npos ? std::string(1, name) : "";
    const std::string own = image_.shape.letters();
    const ConstView region = with_axes(from, order);
    const BlockCover cover(reordered(one_file_, own, order, 1), reordered(start, own, order), region.shape());
    for (std::int64_t i = 0; i < cover.count(); ++i) {
      const Overlap part = cover[i];
      const Index place = reordered(part.block, order, own);
      if (!open_) {
        const Path path = staging_.staging() / name_at(place);
        std::error_code ignored;
        std::filesystem::create_directories(path.parent_path(), ignored);
        open_ = create(path, description_at(place), options_, context_);
        open_place_ = place;
        samples_to_come_ = file_shape_.count();
      }
      if (place != open_place_)
        fail<ArgumentError>("an output of many files takes only regions that follow each other");
      const ConstView samples = with_axes(region.part(part.start_in_region, part.lengths), file_shape_.letters());
      open_->write(reordered(part.start_in_block, order, file_shape_.letters()), samples);
      samples_to_come_ -= samples.shape().count();
      if (samples_to_come_ == 0) std::exchange(open_, nullptr)->commit();
    }
  }

  void commit() override { staging_.commit_members(names_, options_.overwrite); }

 private:
  /// A file lacks the axes that its name states. TIFF and Zarr have them with a length of 1 where they would otherwise
  /// lose the time step or the channel's name.
  void find_shapes(const Path& name) {
    const Shape& shape = image_.shape;
    for (const char axis : fields_.axes()) {
      if (axis == NameTemplate::counter || shape.has(axis_named(axis))) continue;
      fail<ArgumentError>(name.native(), ": the image has the axes ", shape.letters(), ", and no ", axis,
                          "; change the field, or name the input's axes with ", "axes"_option);
    }
    const bool can_keep = writer_for(name).takes_levels;
    std::string letters;
    std::vector<std::int64_t> lengths;
    one_file_ = lengths_of(shape);
    for (std::size_t i = 0; i < shape.rank(); ++i) {
      const Axis axis = shape.axes()[i];
      const bool is_named = axes_.find(letter(axis)) != std::string::npos;
      const bool is_needed =
          axis == Axis::c ? !image_.channel_names.empty() : axis == Axis::t && image_.geometry.spacing[axis];
      if (is_named) one_file_[i] = 1;
      if (is_named && !(can_keep && is_needed)) continue;
      letters += letter(axis);
      lengths.push_back(one_file_[i]);
    }
    file_shape_ = letters.empty() ? Shape() : Shape(letters, lengths);
  }

  [[nodiscard]] std::string name_at(const Index& place) const {
    const Index numbers = reordered(place, image_.shape.letters(), axes_);
    NameTemplate::Words words;
    for (std::size_t i = 0; i < axes_.size(); ++i) words[fields_.axes()[i]] = text(numbers[i]);
    return fields_.spelled(words);
  }

  [[nodiscard]] Description description_at(const Index& place) const {
    Description part = image_;
    for (std::size_t i = 0; i < image_.shape.rank(); ++i) {
      if (one_file_[i] < image_.shape.lengths()[i]) narrow(part, image_.shape.axes()[i], place[i]);
    }
    part.shape = file_shape_;
    if (!file_shape_.has(Axis::t)) {
      part.geometry.spacing = without_time(part.geometry.spacing);
      part.geometry.origin = without_time(part.geometry.origin);
    }
    if (!file_shape_.has(Axis::c)) part.channel_names.clear();
    return with_made_by(std::move(part), made_by(image_));
  }

  void check_names(const Path& name) const {
    std::set<Location> own;
    for (const Path& each : names_) {
      const Location file = fields_.folder() / each.native();
      if (!own.insert(file).second) {
        fail<ArgumentError>(name.native(), ": two of its files would be ", each.native(),
                            "; put a sign between the fields");
      }
      staging_.check_member(each, options_.overwrite);
      check_replaceable(file, context_);
    }
    std::vector<std::string> others;
    for (const NameTemplate::Match& match : fields_.matches()) {
      if (!own.contains(match.first)) others.push_back(match.first.name());
    }
    if (others.empty()) return;
    fail_file(name, "other files fit this name and would be read with the new ones: ", first_few(others),
              "; choose another name, or delete them first");
  }

  NameTemplate fields_;
  Description image_;
  /// Those that the names count along.
  std::string axes_;
  WriteOptions options_;
  Context context_;
  OutputFolder staging_;
  /// A file's lengths along the image's axes, and its own shape.
  Index one_file_{};
  Shape file_shape_;
  std::vector<Path> names_;
  Access access_;
  std::unique_ptr<Sink> open_;
  Index open_place_{};
  std::int64_t samples_to_come_ = 0;
};

}  // namespace

std::unique_ptr<Sink> create_split(const Path& name, const NameTemplate& fields, const Description& description,
                                   const WriteOptions& options, const Context& context) {
  constexpr std::array pairs{".hdr", ".img", ".hdr.gz", ".img.gz", ".nhdr", ".mhd"};
  if (std::ranges::any_of(pairs, [&](const char* extension) { return has_extension(name, extension); })) {
    fail<ArgumentError>(name.native(),
                        ": a name with fields needs a format that is one file, such as .nii, .nrrd or .mha");
  }
  return std::make_unique<SplitSink>(name, fields, description, options, context);
}

}  // namespace tamis::io
