#include "io/tiff/pyramid_sink.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "io/pyramid/shrink.hpp"
#include "io/store/local.hpp"
#include "io/tiff/dialects.hpp"
#include "io/tiff/page_writer.hpp"

namespace tamis::io::tiff {

namespace {

/// A worker's tile of a smaller level is made from four, and perhaps four of alpha, which take two more to decode.
constexpr std::int64_t tiles_per_worker = 11;

/// The first level is written as it comes, in any order. Each further one is made from the one before, which gets its
/// directories and is then read as any file is.
class PyramidSink final : public Sink {
 public:
  PyramidSink(OutputFile output, Pyramid pyramid, Compression compression, const Context& context)
      : output_(std::move(output)),
        pyramid_(std::move(pyramid)),
        page_axes_(page_axes_in_order(image().shape)),
        context_(context),
        first_(output_.file(), size_, image(), PageLayout(image(), compression, true), page_axes_, context),
        first_tags_(ome_tags(image(), page_axes_, first_.layout().channels)),
        later_tags_(common_tags(first_.layout(), first_tags_)),
        workers_(context, tiles_per_worker * first_.layout().block_bytes() + mib,
                 first_.pages() * first_.layout().blocks()),
        directories_(pyramid_.levels.size()) {
    check_can_shrink(image());
  }

  [[nodiscard]] Access access() const override {
    Access access = first_.access();
    access.memory_bytes +=
        workers_.memory_bytes() + first_.pages() * std::ssize(directories_) * std::int64_t{sizeof(PageAddress)};
    return access;
  }

  void write(const Index& start, const ConstView& from) override { first_.write(start, from); }

  void commit() override {
    // They take the same room now as when they know where the levels are.
    for (auto& level : directories_) level.resize(first_.pages());
    const std::int64_t first = round_up(size_, 2);
    size_ = write_main_directories(first);
    output_.file().write(0, header_bytes(true, first));
    check_can_shrink(image(), *written(0));
    for (std::size_t level = 1; level < pyramid_.levels.size(); ++level) write_level(level);
    write_main_directories(first);
    output_.commit();
  }

 private:
  [[nodiscard]] const Description& image() const { return pyramid_.levels[0]; }

  /// Returns where they end.
  std::int64_t write_main_directories(std::int64_t offset) {
    for (std::int64_t page = 0; page < first_.pages(); ++page) {
      Tags& tags = page == 0 ? first_tags_ : later_tags_;
      std::vector<std::int64_t> smaller;
      for (std::size_t level = 1; level < directories_.size(); ++level)
        smaller.push_back(directories_[level][page].directory);
      tags[TIFFTAG_SUBIFD] = TagValue::numbers(TIFF_IFD8, smaller);
      first_.place(page, true, tags);
      offset = write_directory(0, page, tags, offset, page + 1 == first_.pages());
    }
    return offset;
  }

  /// Returns where it ends.
  std::int64_t write_directory(std::size_t level, std::int64_t page, const Tags& tags, std::int64_t offset,
                               bool is_last) {
    const std::string bytes = directory_bytes(tags, true, offset, is_last);
    output_.file().write(offset, bytes);
    directories_[level][page].directory = offset;
    return offset + std::ssize(bytes);
  }

  [[nodiscard]] std::unique_ptr<Source> written(std::size_t level) const {
    return stack_source({.description = {pyramid_.levels[level].shape, image().dtype},
                         .page_axes = page_axes_,
                         .files = {local(output_.staging())},
                         .pages = directories_[level]},
                        context_);
  }

  /// A tile for each worker, as they follow each other in the file.
  [[nodiscard]] Index region_lengths(const Shape& shape, const Access& access) const {
    Index lengths = access.block;
    std::int64_t tiles = workers_.count();
    for (std::size_t k = shape.rank(); k-- > 0;) {
      const std::int64_t i = access.order[k];
      const std::int64_t along = std::min(tiles, ceil_div(shape.lengths()[i], lengths[i]));
      lengths[i] = std::min(lengths[i] * along, shape.lengths()[i]);
      tiles /= along;
    }
    return lengths;
  }

  void write_level(std::size_t number) {
    const Description& level = pyramid_.levels[number];
    const std::unique_ptr<Source> finer = written(number - 1);
    PageWriter writer(output_.file(), size_, level, PageLayout(level, first_.layout().compression, true), page_axes_,
                      context_);
    const Index lengths = region_lengths(level.shape, writer.access());
    const Shrinker shrinker(pyramid_.levels[number - 1], pyramid_.factors[number], lengths, on_the_cpu_);
    const Description region{Shape(level.shape.letters(), level.shape.with_lengths(lengths).lengths()), level.dtype};
    const Buffer buffer = make_buffer(region.bytes());
    const BlockCover cover(lengths, {}, level.shape);
    for (std::int64_t i = 0; i < cover.count(); ++i) {
      // This can take long, and a report is the caller's chance to stop it.
      if (context_.progress()) context_.progress()(1);
      const Overlap part = cover[i];
      const View samples = View(buffer.get(), region).part({}, part.lengths);
      shrinker.read(*finer, part.start_in_region, samples);
      writer.write(part.start_in_region, samples);
    }

    Tags tags = writer.layout().tags();
    tags[TIFFTAG_SUBFILETYPE] = TagValue::numbers(TIFF_LONG, {FILETYPE_REDUCEDIMAGE});
    size_ = round_up(size_, 2);
    for (std::int64_t page = 0; page < writer.pages(); ++page) {
      writer.place(page, true, tags);
      size_ = write_directory(number, page, tags, size_, true);
    }
  }

  OutputFile output_;
  Pyramid pyramid_;
  std::string page_axes_;
  Context context_;
  Context on_the_cpu_{ContextOptions{.device = Device::cpu(), .threads = context_.options().threads}};
  std::int64_t size_ = PageWriter::samples_offset;
  PageWriter first_;
  Tags first_tags_;
  Tags later_tags_;
  Workers workers_;
  /// For each level, those of its pages.
  std::vector<std::vector<PageAddress>> directories_;
};

}  // namespace

std::unique_ptr<Sink> pyramid_sink(OutputFile output, Pyramid pyramid, Compression compression,
                                   const Context& context) {
  return std::make_unique<PyramidSink>(std::move(output), std::move(pyramid), compression, context);
}

}  // namespace tamis::io::tiff
