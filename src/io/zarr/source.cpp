#include "io/zarr/source.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/host_copy.hpp"
#include "core/resources.hpp"
#include "io/samples/blocks.hpp"
#include "io/zarr/chunk_reader.hpp"

namespace tamis::io::zarr {

namespace {

/// Neighbours in a remote shard come by one request, up to this size.
constexpr std::int64_t longest_request_bytes = 4 * mib;
/// Shards are taken so many at a time, or as many as have so many chunks.
constexpr std::int64_t shards_in_batch = 64;
constexpr std::int64_t chunks_in_batch = 16 * kib;

/// Chunks that hold only the fill value are left out, so a tiny store may claim any size. Without any chunk, it may
/// claim this.
constexpr std::int64_t max_unwritten_bytes = 64 * gib;

/// A worker waits for a server most of the time, so there are more of them than threads. They take turns to decode.
Context context_for_workers(const Location& folder, const Context& context) {
  if (!folder.store().is_remote()) return context;
  return Context({.threads = requests_at_once, .memory = memory_budget(context)});
}

class ArraySource final : public Source {
 public:
  ArraySource(StoredImage image, const Context& context)
      : description_(std::move(image.description)),
        notes_(std::move(image.notes)),
        reader_(image.folder, std::move(image.layout)),
        request_bytes_(request_bytes(image.folder, context)),
        workers_(context_for_workers(image.folder, context), reader_.memory_bytes() + request_bytes_,
                 BlockCover(layout().chunk, {}, description_.shape).count()),
        turns_(thread_pool(context).threads()),
        latest_(workers_.count()) {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  [[nodiscard]] Access access() const override {
    Access access{.memory_bytes = workers_.memory_bytes()};
    if (const auto& sharding = layout().sharding) {
      const std::int64_t shards =
          std::min(batch(*sharding), BlockCover(layout().file_lengths(), {}, description_.shape).count());
      access.memory_bytes += 2 * shards * (sharding->index_bytes() + sharding->count() * std::int64_t{sizeof(Wanted)});
    }
    std::ranges::transform(layout().chunk, lengths_of(description_.shape), access.block.begin(), std::ranges::min);
    return access;
  }

  void read(const Index& start, const View& into) override {
    Region region{start, into};
    for (const Chunk& chunk : latest_) {
      if (chunk.place && deliver(*chunk.place, chunk.samples, region)) region.done.insert(*chunk.place);
    }
    if (const auto& sharding = layout().sharding) return read_shards(region, batch(*sharding));
    const BlockCover cover(layout().chunk, start, into.shape());
    workers_.for_each(cover.count(), [&](std::int64_t number, int worker) {
      const Index place = cover[number].block;
      if (region.done.contains(place)) return;
      const auto file = reader_.find_file(place);
      take(file ? &*file : nullptr, {0, file ? file->size() : 0}, place, region, worker);
    });
  }

 private:
  /// Each worker keeps its latest, for regions that are smaller than a chunk.
  struct Chunk {
    std::optional<Index> place;
    Buffer buffer;
    ConstView samples;
  };

  struct Region {
    const Index& start;
    const View& into;
    /// The chunks that were at hand.
    std::set<Index> done{};
  };

  /// A chunk of a shard. One that was never written has no bytes.
  struct Wanted {
    const ShardIndex* index;
    Extent extent;
    Index place;
  };

  [[nodiscard]] const ArrayLayout& layout() const { return reader_.layout(); }

  static std::int64_t batch(const Sharding& sharding) {
    return std::clamp<std::int64_t>(chunks_in_batch / sharding.count(), 1, shards_in_batch);
  }

  /// The most that a worker holds of a server's answer.
  [[nodiscard]] std::int64_t request_bytes(const Location& folder, const Context& context) const {
    if (!folder.store().is_remote()) return 0;
    const std::int64_t affordable = std::min(memory_budget(context) / 16 / requests_at_once, longest_request_bytes);
    return std::max(reader_.stored_bytes(), layout().sharding ? affordable : 0);
  }

  /// Copies what the region has of a chunk. False if that is nothing.
  bool deliver(const Index& place, const ConstView& samples, const Region& region) const {
    Overlap part;
    for (std::size_t i = 0; i < region.into.shape().rank(); ++i) {
      const std::int64_t chunk_start = place[i] * layout().chunk[i];
      const std::int64_t first = std::max(chunk_start, region.start[i]);
      part.start_in_block[i] = first - chunk_start;
      part.start_in_region[i] = first - region.start[i];
      part.lengths[i] =
          std::min(chunk_start + layout().chunk[i], region.start[i] + region.into.shape().lengths()[i]) - first;
      if (part.lengths[i] < 1) return false;
    }
    copy_on_host(samples.part(part.start_in_block, part.lengths), region.into.part(part.start_in_region, part.lengths));
    return true;
  }

  /// `file` is null for a chunk that was never written.
  void take(const InputFile* file, const Extent& extent, const Index& place, const Region& region, int worker) {
    const std::lock_guard turn(turns_[worker % turns_.size()]);
    Chunk& chunk = latest_[worker];
    chunk.place.reset();
    chunk.samples = file != nullptr ? reader_.decode(*file, extent, place, chunk.buffer) : reader_.missing();
    chunk.place = place;
    deliver(place, chunk.samples, region);
  }

  void read_shards(const Region& region, std::int64_t at_once) {
    const BlockCover shards(layout().file_lengths(), region.start, region.into.shape());
    for (std::int64_t first = 0; first < shards.count(); first += at_once) {
      std::vector<Overlap> parts;
      for (std::int64_t i = first; i < std::min(first + at_once, shards.count()); ++i) parts.push_back(shards[i]);
      load_indices(parts);
      std::vector<Wanted> wanted;
      for (const Overlap& part : parts) add_wanted(part, region, wanted);
      const std::vector<std::span<const Wanted>> runs = runs_of(wanted);
      workers_.for_each(std::ssize(runs), [&](std::int64_t number, int worker) {
        const std::span<const Wanted> run = runs[number];
        const std::int64_t offset = run.front().extent.offset;
        const std::int64_t bytes = run.back().extent.offset + run.back().extent.bytes - offset;
        if (bytes == 0) return take(nullptr, {}, run.front().place, region, worker);
        const InputFile file = ChunkReader::open_shard(*run.front().index, {offset, bytes});
        for (const Wanted& chunk : run) take(&file, chunk.extent, chunk.place, region, worker);
      });
    }
  }

  /// Leaves `indices_` with those of these shards alone.
  void load_indices(const std::vector<Overlap>& shards) {
    std::map<Index, ShardIndex> before = std::exchange(indices_, {});
    std::vector<Index> lacking;
    for (const Overlap& shard : shards) {
      if (!indices_.insert(before.extract(shard.block)).inserted) lacking.push_back(shard.block);
    }
    std::vector<ShardIndex> loaded(lacking.size());
    workers_.for_each(std::ssize(lacking),
                      [&](std::int64_t i, int /*worker*/) { loaded[i] = reader_.read_index(lacking[i]); });
    for (std::size_t i = 0; i < lacking.size(); ++i) indices_.emplace(lacking[i], std::move(loaded[i]));
  }

  /// In the order in which they lie in the shard.
  void add_wanted(const Overlap& shard, const Region& region, std::vector<Wanted>& wanted) const {
    const ShardIndex& index = indices_.at(shard.block);
    Index start{};
    std::ranges::transform(region.start, shard.start_in_region, start.begin(), std::plus{});
    const BlockCover cover(layout().chunk, start, description_.shape.with_lengths(shard.lengths));
    const std::ptrdiff_t first = std::ssize(wanted);
    for (std::int64_t i = 0; i < cover.count(); ++i) {
      const Index place = cover[i].block;
      if (!region.done.contains(place))
        wanted.push_back({&index, reader_.find_in_shard(index, place).value_or(Extent{}), place});
    }
    std::sort(wanted.begin() + first, wanted.end(),
              [](const Wanted& a, const Wanted& b) { return a.extent.offset < b.extent.offset; });
  }

  /// Chunks that follow each other without a gap, as many as one request may have.
  [[nodiscard]] std::vector<std::span<const Wanted>> runs_of(std::span<const Wanted> wanted) const {
    std::vector<std::span<const Wanted>> runs;
    while (!wanted.empty()) {
      const auto goes_on = [&](const Wanted& last, const Wanted& next) {
        return next.index == last.index && last.extent.bytes > 0 &&
               next.extent.offset == last.extent.offset + last.extent.bytes &&
               next.extent.offset + next.extent.bytes - wanted.front().extent.offset <= request_bytes_;
      };
      std::size_t count = 1;
      while (count < wanted.size() && goes_on(wanted[count - 1], wanted[count])) ++count;
      runs.push_back(wanted.first(count));
      wanted = wanted.subspan(count);
    }
    return runs;
  }

  Description description_;
  std::vector<std::string> notes_;
  ChunkReader reader_;
  std::int64_t request_bytes_;
  Workers workers_;
  std::vector<std::mutex> turns_;
  std::vector<Chunk> latest_;
  /// By the places of their shards.
  std::map<Index, ShardIndex> indices_;
};

bool has_chunks(const Location& folder) {
  bool has_any = false;
  try {
    folder.store().list(folder.key(), [&](std::string_view name) {
      has_any = !name.starts_with('.') && !name.ends_with(".json");
      return !has_any;
    });
  } catch (const FileError&) {
    // One that cannot be listed may still be read.
    return true;
  }
  return has_any;
}

}  // namespace

std::unique_ptr<Source> array_source(StoredImage image, const Context& context) {
  if (const std::int64_t bytes = image.description.bytes(); bytes > max_unwritten_bytes && !has_chunks(image.folder)) {
    fail_file(image.folder, "it claims ", readable_bytes(bytes),
              ", but not one chunk has been written; the limit for that is ", readable_bytes(max_unwritten_bytes));
  }
  return std::make_unique<ArraySource>(std::move(image), context);
}

}  // namespace tamis::io::zarr
