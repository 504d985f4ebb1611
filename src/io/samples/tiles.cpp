#include "io/samples/tiles.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "core/host_copy.hpp"
#include "core/resources.hpp"
#include "io/codecs/interleave.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/codec.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"
#include "io/samples/spread.hpp"

namespace tamis::io {

namespace {

/// The gaps of a mosaic take no room, so any file may claim this much, and a larger one this ratio.
constexpr std::int64_t plausible_mosaic_bytes = 256 * mib;
constexpr std::int64_t best_mosaic_ratio = std::int64_t{1} << 16;

constexpr std::size_t most_tiles_for_gaps = 256;

auto plane_of(const Tile& tile) { return std::tuple(tile.t, tile.c, tile.z); }

struct Rectangle {
  Interval y;
  Interval x;

  [[nodiscard]] bool is_empty() const { return y.size() <= 0 || x.size() <= 0; }
  [[nodiscard]] Rectangle within(const Tile& tile) const {
    return {{std::max(y.begin, tile.y.begin), std::min(y.end, tile.y.end)},
            {std::max(x.begin, tile.x.begin), std::min(x.end, tile.x.end)}};
  }
  bool operator==(const Rectangle&) const = default;
};

/// What is seen of `whole`. No two tiles then write to the same place, so they need no order among the threads.
std::vector<Rectangle> uncovered(const Rectangle& whole, std::span<const Tile* const> covers) {
  std::vector<Rectangle> parts{whole};
  for (const Tile* const cover : covers) {
    if (whole.within(*cover).is_empty()) continue;
    for (const Rectangle& part : std::exchange(parts, {})) {
      const Rectangle hidden = part.within(*cover);
      if (hidden.is_empty()) {
        parts.push_back(part);
        continue;
      }
      for (const Rectangle& rest :
           {Rectangle{{part.y.begin, hidden.y.begin}, part.x}, Rectangle{hidden.y, {part.x.begin, hidden.x.begin}},
            Rectangle{hidden.y, {hidden.x.end, part.x.end}}, Rectangle{{hidden.y.end, part.y.end}, part.x}}) {
        if (!rest.is_empty()) parts.push_back(rest);
      }
    }
  }
  return parts;
}

class TiledSource final : public Source {
 public:
  TiledSource(std::shared_ptr<const InputFile> file, TiledImage image, Context context)
      : file_(std::move(file)), image_(std::move(image)), context_(std::move(context)) {
    std::ranges::stable_sort(image_.tiles, {}, plane_of);
    Index block{1, image_.channels, 1, 1, 1};
    std::int64_t plain_bytes = 0;
    for (const Tile& tile : image_.tiles) {
      const std::int64_t bytes = Shape("yx", {tile.y.size(), row_bytes(tile)}).count();
      buffer_bytes_ = std::max(buffer_bytes_, tile.is_compressed ? bytes : band_rows(tile) * row_bytes(tile));
      if (!tile.is_compressed) {
        check_claim(*file_, plain_bytes += bytes, 1);
        continue;
      }
      if (bytes > max_compressed_tile_bytes) {
        fail_file(file_->location(), "a compressed picture in it would take ", readable_bytes(bytes),
                  ", and the limit is ", readable_bytes(max_compressed_tile_bytes));
      }
      block[3] = std::max(block[3], tile.y.size());
      block[4] = std::max(block[4], tile.x.size());
    }
    const std::int64_t claimed = image_.description.bytes();
    if (claimed > plausible_mosaic_bytes) check_claim(*file_, claimed, best_mosaic_ratio);
    // Besides a decoded tile, there are the compressed one and a codec's own copy.
    workers_.emplace(context_, 3 * buffer_bytes_, std::ssize(image_.tiles) + plain_bytes / band_bytes);
    latest_.resize(workers_->count());
    const Shape& shape = image_.description.shape;
    access_ = {reordered(block, "tczyx", shape.letters(), 1),
               stored_order(shape, image_.channels > 1 ? "tzyxc" : shape.letters()), false, workers_->memory_bytes()};
  }

  [[nodiscard]] const Description& description() const override { return image_.description; }
  [[nodiscard]] Access access() const override { return access_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return image_.notes; }

  void read(const Index& start, const View& into) override {
    const Region region{reordered(start, into.shape().letters(), "tczyx"),
                        with_axes(View(into.data, {into.shape(), into.dtype()}, into.strides_bytes), "tczyx")};
    const Index lengths = lengths_of(region.view.shape());
    const Rectangle area{{region.start[3], region.start[3] + lengths[3]},
                         {region.start[4], region.start[4] + lengths[4]}};
    std::vector<const Tile*> touched;
    std::vector<Task> tasks;
    const BlockCover planes({1, image_.channels, 1}, region.start, Shape("tcz", {lengths[0], lengths[1], lengths[2]}));
    for (std::int64_t i = 0; i < planes.count(); ++i) {
      const Overlap plane = planes[i];
      const auto place = std::tuple(plane.block[0], plane.block[1] * image_.channels, plane.block[2]);
      const std::size_t first = touched.size();
      for (const Tile& tile : std::span(std::ranges::lower_bound(image_.tiles, place, {}, plane_of),
                                        std::ranges::upper_bound(image_.tiles, place, {}, plane_of))) {
        if (!area.within(tile).is_empty()) touched.push_back(&tile);
      }
      // Finding the gaps takes time by the square of the tiles.
      const auto own = std::span(touched).subspan(first);
      for (const Rectangle& gap : own.size() <= most_tiles_for_gaps ? uncovered(area, own) : std::vector{area}) {
        const Index& at = plane.start_in_region;
        clear(region.view.part({at[0], at[1], at[2], gap.y.begin - area.y.begin, gap.x.begin - area.x.begin},
                               {1, plane.lengths[1], 1, gap.y.size(), gap.x.size()}));
      }
      for (std::size_t number = first; number < touched.size(); ++number) {
        const Rectangle part = area.within(*touched[number]);
        const std::int64_t step = touched[number]->is_compressed ? part.y.size() : band_rows(*touched[number]);
        for (std::int64_t y = part.y.begin; y < part.y.end; y += step)
          tasks.push_back({number, touched.size(), {{y, std::min(y + step, part.y.end)}, part.x}});
      }
    }
    workers_->for_each(std::ssize(tasks), [&](std::int64_t number, int worker) {
      const Task& task = tasks[spread_task(number, std::ssize(tasks), workers_->count())];
      const std::span covers(touched.data() + task.tile + 1, touched.data() + task.end_of_plane);
      read_parts(*touched[task.tile], task.part, uncovered(task.part, covers), region, latest_[worker]);
    });
  }

 private:
  /// With the axes tczyx.
  struct Region {
    Index start;
    View view;
  };

  /// A part of one of the tiles that a region touches. Those after it in its plane may cover it.
  struct Task {
    std::size_t tile;
    std::size_t end_of_plane;
    Rectangle part;
  };

  /// Each worker keeps the tile that it has last decoded, since the next region is likely to need it.
  struct Latest {
    Buffer buffer;
    const Tile* tile = nullptr;
  };

  [[nodiscard]] std::int64_t pixel_bytes() const { return image_.channels * size_of(image_.description.dtype); }
  [[nodiscard]] std::int64_t row_bytes(const Tile& tile) const {
    return tile.x.size() * pixel_bytes() + image_.row_padding;
  }
  [[nodiscard]] std::int64_t band_rows(const Tile& tile) const {
    return std::clamp<std::int64_t>(2 * band_bytes / row_bytes(tile), 1, tile.y.size());
  }

  void clear(const View& plane) const {
    static const std::vector<std::byte> zeros(64 * kib);
    const std::int64_t size = size_of(plane.dtype());
    const BlockCover strips({1, 1, 1, plane.shape().length(Axis::y), std::ssize(zeros) / size}, {}, plane.shape());
    for (std::int64_t i = 0; i < strips.count(); ++i) {
      const View strip = plane.part(strips[i].start_in_region, strips[i].lengths);
      copy_on_host(ConstView(zeros.data(), strip.description, Index{0, 0, 0, 0, size}), strip, thread_pool(context_));
    }
  }

  /// `seen` lies within `part`.
  void read_parts(const Tile& tile, const Rectangle& part, const std::vector<Rectangle>& seen, const Region& region,
                  Latest& latest) const {
    if (seen.empty()) return;
    const std::int64_t first_channel = std::max(tile.c, region.start[1]);
    const std::int64_t channels =
        std::min(tile.c + image_.channels, region.start[1] + region.view.shape().length(Axis::c)) - first_channel;
    const auto place_of = [&](const Rectangle& each) {
      const Index& from = region.start;
      return with_axes(region.view.part({tile.t - from[0], first_channel - from[1], tile.z - from[2],
                                         each.y.begin - from[3], each.x.begin - from[4]},
                                        {1, channels, 1, each.y.size(), each.x.size()}),
                       "yxc");
    };
    const Rectangle loaded{tile.is_compressed ? tile.y : part.y, tile.x};
    if (seen[0] == loaded && channels == image_.channels && image_.row_padding == 0) {
      if (const View place = place_of(loaded); is_dense(place)) return load(tile, loaded.y, place);
    }
    if (!latest.buffer) latest.buffer = make_buffer(buffer_bytes_);
    const DType dtype = image_.description.dtype;
    const View rows(latest.buffer.get(), {Shape("yxc", {loaded.y.size(), loaded.x.size(), image_.channels}), dtype},
                    Index{row_bytes(tile), pixel_bytes(), size_of(dtype)});
    if (std::exchange(latest.tile, nullptr) != &tile) load(tile, loaded.y, rows);
    if (tile.is_compressed) latest.tile = &tile;
    for (const Rectangle& each : seen) {
      copy_pixels(rows.part({each.y.begin - loaded.y.begin, each.x.begin - loaded.x.begin, first_channel - tile.c},
                            {each.y.size(), each.x.size(), channels}),
                  place_of(each));
    }
  }

  /// Whole rows, which lie in `into` as they are stored.
  void load(const Tile& tile, const Interval& rows, const View& into) const {
    const Interval stored = image_.locate(tile);
    const std::int64_t bytes = tile.y.size() * row_bytes(tile);
    if (tile.is_compressed ? stored.size() > 2 * bytes + mib : stored.size() < bytes) {
      fail_file(file_->location(), "the file is damaged: the picture at byte ", stored.begin, " has ", stored.size(),
                " bytes for ", bytes, " of samples");
    }
    if (tile.is_compressed) {
      const Buffer packed = make_buffer(stored.size());
      file_->read(stored.begin, packed.get(), stored.size());
      if (!image_.decode(tile, std::span(packed.get(), stored.size()), into)) {
        fail_file(file_->location(), "the file is damaged: the picture at byte ", stored.begin,
                  " cannot be decompressed to the size and type that are stated for it");
      }
    } else {
      file_->read(stored.begin + (rows.begin - tile.y.begin) * row_bytes(tile), into.data,
                  rows.size() * row_bytes(tile));
    }
    for (std::int64_t y = 0; image_.is_bgr && y < rows.size(); ++y) {
      swap_red_and_blue(static_cast<std::byte*>(into.data) + y * row_bytes(tile), tile.x.size(), image_.channels,
                        size_of(into.dtype()));
    }
  }

  std::shared_ptr<const InputFile> file_;
  TiledImage image_;
  Context context_;
  std::int64_t buffer_bytes_ = 1;
  std::optional<Workers> workers_;
  std::vector<Latest> latest_;
  Access access_;
};

}  // namespace

std::int64_t keep_complete_times(const Location& location, std::int64_t stated_times, std::int64_t planes_each,
                                 TiledImage& image) {
  std::vector<Tile>& tiles = image.tiles;
  std::ranges::stable_sort(tiles, {}, plane_of);
  std::int64_t times = 0;
  std::int64_t tiles_before = 0;
  bool has_gap = false;
  for (auto first = tiles.begin(); first != tiles.end();) {
    const auto end = std::ranges::upper_bound(first, tiles.end(), first->t, {}, &Tile::t);
    std::int64_t planes = 0;
    for (auto tile = first; tile != end; ++planes) {
      const auto next = std::ranges::upper_bound(tile, end, plane_of(*tile), {}, plane_of);
      if (next - tile > max_tiles_in_plane)
        fail_file(location, "a plane has more tiles than the limit of ", max_tiles_in_plane);
      tile = next;
    }
    const bool is_cut_mosaic = end == tiles.end() && end - first < tiles_before;
    if (planes == planes_each && !is_cut_mosaic && first->t != times++) has_gap = true;
    tiles_before = end - first;
    first = end;
  }
  if (times == 0 || has_gap) {
    fail_file(location, "some of its ", stated_times, " x ", planes_each,
              " planes are not stored; perhaps the acquisition did not finish, or left them out");
  }
  if (times < stated_times) {
    image.notes.push_back(text(location.name(), ": only ", times, " of its ", stated_times,
                               " time points are complete; perhaps the acquisition did not finish"));
  }
  std::erase_if(tiles, [&](const Tile& tile) { return tile.t >= times; });
  return times;
}

std::unique_ptr<Source> tiled_source(std::shared_ptr<const InputFile> file, TiledImage image, const Context& context) {
  return std::make_unique<TiledSource>(std::move(file), std::move(image), context);
}

}  // namespace tamis::io
