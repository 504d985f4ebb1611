#include "io/hdf5/source.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "core/host_copy.hpp"
#include "core/names.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"

namespace tamis::io::hdf5 {

namespace {

/// The slower axes of the image pick a dataset, and the last `rank` are that dataset's own.
class DatasetsSource final : public Source {
 public:
  /// `stored` is the image's shape with all the axes that pick, and all those of a dataset.
  DatasetsSource(std::shared_ptr<const File> file, Volumes volumes, const Shape& stored, std::size_t rank,
                 const Context& context)
      : file_(std::move(file)), volumes_(std::move(volumes)), stored_(stored), picking_(stored.rank() - rank) {
    const auto first = open(0);
    std::copy_n(first->block().begin(), rank, block_.begin() + picking_);
    workers_.emplace(context, 2 * stored_bound(first->block_bytes()), BlockCover(block_, {}, stored_).count());
    latest_.resize(workers_->count());
  }

  [[nodiscard]] const Description& description() const override { return volumes_.description; }
  [[nodiscard]] std::vector<std::string> notes() const override { return volumes_.notes; }

  [[nodiscard]] Access access() const override {
    Index block{};
    std::ranges::transform(block_, lengths_of(stored_), block.begin(), [](auto a, auto b) { return std::min(a, b); });
    return {.block = reordered(block, stored_.letters(), description().shape.letters(), 1),
            .memory_bytes = workers_->memory_bytes() + cache_bytes};
  }

  void read(const Index& start, const View& into) override {
    const std::string axes = stored_.letters();
    const View region = with_axes(View(into.data, {into.shape(), into.dtype()}, into.strides_bytes), axes);
    const Index first = reordered(start, into.shape().letters(), axes);
    const BlockCover cover(block_, first, region.shape());
    workers_->for_each(cover.count(), [&](std::int64_t task, int worker) {
      const Overlap overlap = cover[task];
      std::int64_t number = 0;
      for (std::size_t i = 0; i < picking_; ++i) number = number * stored_.lengths()[i] + overlap.block[i];
      Index at{};
      for (std::size_t i = picking_; i < stored_.rank(); ++i) at[i - picking_] = first[i] + overlap.start_in_region[i];
      read_part(number, at, with_axes(region.part(overlap.start_in_region, overlap.lengths), axes.substr(picking_)),
                latest_[worker]);
    });
  }

 private:
  /// What the library keeps of a file's structure and of a dataset's chunks, as a rule.
  static constexpr std::int64_t cache_bytes = 4 * mib;

  /// Each worker keeps its latest dataset and block, since the next region is likely to need them.
  struct Latest {
    std::int64_t number = -1;
    std::unique_ptr<const Dataset> dataset;
    std::optional<Index> place;
    ConstView samples;
    Dataset::Buffers buffers;
  };

  [[nodiscard]] std::unique_ptr<const Dataset> open(std::int64_t number) const {
    const std::string& path = volumes_.paths[number];
    auto dataset = blaming(file_->location(), [&] { return std::make_unique<const Dataset>(*file_, path); });
    const Description& found = dataset->description();
    const DType dtype = description().dtype;
    const bool is_alike = found.dtype == dtype || (found.dtype == DType::int16 && dtype == DType::uint16);
    if (!is_alike ||
        !std::ranges::equal(found.shape.lengths(), stored_.lengths().subspan(picking_), std::greater_equal{})) {
      fail_file(file_->location(), "its dataset ", quoted_excerpt(path), " is ", lengths_text(found.shape), " ",
                name_of(found.dtype), ", which does not fit an image of ", lengths_text(description().shape), " ",
                name_of(dtype));
    }
    return dataset;
  }

  /// That is one block, unless this dataset's chunks differ from the first one's.
  void read_part(std::int64_t number, const Index& start, const View& into, Latest& latest) const {
    if (latest.number != number) {
      latest.dataset = open(number);
      latest.number = number;
      latest.place.reset();
    }
    const BlockCover cover(latest.dataset->block(), start, into.shape());
    for (std::int64_t i = 0; i < cover.count(); ++i) {
      const Overlap overlap = cover[i];
      if (std::exchange(latest.place, std::nullopt) != overlap.block)
        latest.samples = latest.dataset->read_block(overlap.block, latest.buffers);
      latest.place = overlap.block;
      copy_on_host(latest.samples.part(overlap.start_in_block, overlap.lengths),
                   into.part(overlap.start_in_region, overlap.lengths));
    }
  }

  std::shared_ptr<const File> file_;
  Volumes volumes_;
  Shape stored_;
  std::size_t picking_;
  Index block_{1, 1, 1, 1, 1};
  std::optional<Workers> workers_;
  std::vector<Latest> latest_;
};

}  // namespace

std::unique_ptr<Source> volumes_source(std::shared_ptr<const File> file, Volumes volumes, const Context& context) {
  const Shape& shape = volumes.description.shape;
  const Shape stored("tczyx", reordered(lengths_of(shape), shape.letters(), "tczyx", 1));
  return std::make_unique<DatasetsSource>(std::move(file), std::move(volumes), stored, 3, context);
}

std::unique_ptr<Source> dataset_source(const std::shared_ptr<const File>& file, const std::string& path,
                                       Description description, const Context& context) {
  const Dataset dataset(*file, path);
  if (const auto run = dataset.find_run())
    return raw_source(InputFile(run->first), std::move(description), {run->second, dataset.byte_order()}, context);
  const Shape shape = description.shape;
  return std::make_unique<DatasetsSource>(file, Volumes{std::move(description), {path}}, shape, shape.rank(), context);
}

}  // namespace tamis::io::hdf5
