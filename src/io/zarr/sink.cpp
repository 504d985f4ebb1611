#include "io/zarr/sink.hpp"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/host_copy.hpp"
#include "io/pyramid/shrink.hpp"
#include "io/samples/codec.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"
#include "io/store/local.hpp"
#include "io/zarr/chunk_writer.hpp"
#include "io/zarr/labels.hpp"
#include "io/zarr/old_store.hpp"
#include "io/zarr/ome.hpp"

namespace tamis::io::zarr {

namespace {

/// The first level is written as it comes, in any order. Each further one is made from the files of the one before.
class StoreSink final : public Sink {
 public:
  StoreSink(const Path& path, const Shape& own_shape, Pyramid pyramid, const Chunking& chunking, bool overwrite,
            const Context& context)
      : path_(std::filesystem::absolute(path)),
        overwrite_(overwrite),
        own_shape_(own_shape),
        pyramid_(std::move(pyramid)),
        chunking_(chunking),
        context_(context),
        workers_(context, worker_bytes(), BlockCover(layout(0).chunk, {}, image().shape).count()),
        folder_(path, overwrite, [](const Path& old) { return is_store(local(old)); }),
        first_(folder_, "0", layout(0)) {
    if (levels() > 1) check_can_shrink(image());
    // It refuses now what it would refuse after the work.
    remainder_of(local(path), image(), levels(), chunking_.version());
    folder_.check_room(image().bytes() / (layout(0).compressor == Compressor::none ? 1 : best_written_ratio));
    for (std::size_t level = 0; level < levels(); ++level) {
      put(text(level, chunking_.version() == Version::zarr2 ? "/.zarray" : "/zarr.json"),
          array_document(layout(level), chunking_.version(), path));
    }
  }

  [[nodiscard]] Access access() const override {
    return {.block = reordered(layout(0).chunk, image().shape.letters(), own_shape_.letters(), 1),
            .order = stored_order(own_shape_, "tczyx"),
            .memory_bytes = workers_.memory_bytes() + ChunkWriter::shared_bytes(layout(0))};
  }

  void write(const Index& own_start, const ConstView& own_view) override {
    const std::string axes = image().shape.letters();
    const ConstView from = with_axes(own_view, axes);
    const BlockCover cover(layout(0).chunk, reordered(own_start, own_shape_.letters(), axes), from.shape());
    first_.write(cover, workers_, [&](const Overlap& place, const View& chunk, int /*worker*/) {
      copy_on_host(from.part(place.start_in_region, place.lengths), chunk);
    });
  }

  void commit() override {
    if (levels() > 1) check_can_shrink(image(), *written(0));
    for (std::size_t level = 1; level < levels(); ++level) write_level(level);
    const Version version = chunking_.version();
    const Remainder old = overwrite_ ? remainder_of(local(path_), image(), levels(), version) : Remainder{};
    for (const std::string& member : old.members) folder_.keep(member);
    for (const auto& [name, content] :
         group_documents(image_attributes(pyramid_.levels, old.attributes, version), version)) {
      put(name, content);
    }
    folder_.commit();
  }

 private:
  [[nodiscard]] const Description& image() const { return pyramid_.levels[0]; }
  [[nodiscard]] std::size_t levels() const { return pyramid_.levels.size(); }
  [[nodiscard]] ArrayLayout layout(std::size_t level) const { return chunking_.layout(pyramid_.levels[level]); }

  /// It reads a chunk of the level before at a time, where their lengths are multiples of the factors.
  [[nodiscard]] Shrinker shrinker(std::size_t level) const {
    Index piece = layout(level - 1).chunk;
    for (std::size_t i = 0; i < max_rank; ++i) piece[i] = ceil_div(piece[i], pyramid_.factors[level][i]);
    return {pyramid_.levels[level - 1], pyramid_.factors[level], piece, one_thread_};
  }

  [[nodiscard]] std::unique_ptr<Source> written(std::size_t level) const {
    return array_source(
        {local(folder_.staging()) / text(level), layout(level), {pyramid_.levels[level].shape, image().dtype}},
        one_thread_);
  }

  /// For a further level, a worker also reads the one before.
  [[nodiscard]] std::int64_t worker_bytes() const {
    const ArrayLayout first = layout(0);
    const std::int64_t chunk_bytes = first.chunk_description().bytes();
    std::int64_t shrinking = 0;
    for (std::size_t level = 1; level < levels(); ++level) {
      shrinking = std::max(shrinking, shrinker(level).memory_bytes() + chunk_bytes + compressed_bound(chunk_bytes));
    }
    return ChunkWriter::worker_bytes(first) + shrinking;
  }

  void put(const Path& name, std::string_view content) const {
    const File file = folder_.create(name);
    file.write(0, content);
    file.flush();
  }

  void write_level(std::size_t level) const {
    const Shrinker shrink = shrinker(level);
    std::vector<std::unique_ptr<Source>> finer(workers_.count());
    for (auto& source : finer) source = written(level - 1);
    const auto caller = std::this_thread::get_id();
    const ArrayLayout array = layout(level);
    ChunkWriter(folder_, text(level), array)
        .write(BlockCover(array.chunk, {}, array.shape), workers_,
               [&](const Overlap& place, const View& chunk, int worker) {
                 // This can take long, and a report is the caller's chance to stop it.
                 if (context_.progress() && std::this_thread::get_id() == caller) context_.progress()(1);
                 shrink.read(*finer[worker], place.start_in_region, chunk);
               });
  }

  Path path_;
  bool overwrite_;
  Shape own_shape_;
  Pyramid pyramid_;
  Chunking chunking_;
  Context context_;
  Context one_thread_{ContextOptions{.device = Device::cpu(), .threads = 1}};
  Workers workers_;
  OutputFolder folder_;
  ChunkWriter first_;
};

}  // namespace

Description in_standard_order(Description description) {
  std::string axes;
  std::vector<std::int64_t> lengths;
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    if (!description.shape.has(axis) && axis != Axis::y && axis != Axis::x) continue;
    axes += letter(axis);
    lengths.push_back(description.shape.length(axis));
  }
  description.shape = Shape(axes, lengths);
  return description;
}

Pyramid chosen_pyramid(const Description& image, const WriteOptions& options, const Chunking& chunking) {
  return halved_pyramid(image, {options.levels.value_or(1), chunking.chunk(Axis::y), chunking.chunk(Axis::x)});
}

std::unique_ptr<Sink> store_sink(const Path& path, const Shape& own_shape, Pyramid pyramid, const Chunking& chunking,
                                 bool overwrite, const Context& context) {
  return std::make_unique<StoreSink>(path, own_shape, std::move(pyramid), chunking, overwrite, context);
}

std::unique_ptr<Sink> create_store(const Path& path, const Description& description, const WriteOptions& options,
                                   const Context& context) {
  if (names_labels(path)) return create_labels(path, description, options, context);
  const Description image = in_standard_order(description);
  const Chunking chunking(image, options, chosen_version(options).value_or(Version::zarr2));
  return store_sink(path, description.shape, chosen_pyramid(image, options, chunking), chunking, options.overwrite,
                    context);
}

}  // namespace tamis::io::zarr
