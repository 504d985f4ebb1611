// A table of the maxima of a difference of Gaussians. Maxima that touch are one plateau, and are joined as objects are.
#include "tamis/ops/spots.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "ops/objects/columns.hpp"
#include "ops/objects/stitching.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/objects/grid.hpp"
#include "tamis/ops/dog.hpp"

namespace tamis {

namespace {

struct Spot {
  /// Its sample's place in the raster order of the volume.
  std::int64_t first;
  objects::Peak peak;
};

/// Says how many spots some round thresholds would keep, from the highest that keeps any.
[[noreturn]] void ask_for_threshold(const std::vector<Spot>& spots) {
  constexpr int most_values = 12;
  std::vector<double> sizes = objects::values_of(spots, [](const Spot& spot) { return std::abs(spot.peak.response); });
  std::erase_if(sizes, [](double size) { return std::isinf(size); });
  if (sizes.empty()) fail<ArgumentError>("spots: give ", "threshold"_option, "; this image has no spot even above 0");
  std::ranges::sort(sizes);
  Message message("spots: give ", "threshold"_option,
                  ", as no default is safe. These values would keep so many spots:");
  std::int64_t kept = 0;
  int listed = 0;
  for (double power = std::pow(10, std::floor(std::log10(sizes.back()))); power > 0 && listed < most_values;
       power /= 10) {
    for (const double value : {5 * power, 2 * power, power}) {
      if (value >= sizes.back() || kept == std::ssize(sizes)) continue;
      kept = sizes.end() - std::ranges::upper_bound(sizes, value);
      message.add(listed++ > 0 ? ", " : " ", value, " keeps ", kept);
    }
  }
  throw ArgumentError(message.words(), message.mentions());
}

class SpotSearch final : public Procedure {
 public:
  /// The description is the response's.
  SpotSearch(Description image, const Spots& options, std::optional<objects::Companion> labels)
      : image_(std::move(image)),
        extents_(extents_of(image_.shape)),
        rule_{options.threshold.value_or(0), options.dark ? -1.0 : 1.0},
        has_threshold_(options.threshold.has_value()),
        labels_(labels) {}

  [[nodiscard]] std::int64_t least_bytes() const override {
    return bytes(objects::Blocks::smallest(extents_), nullptr);
  }

  [[nodiscard]] double cost() const override { return 10 * static_cast<double>(count(extents_)); }

  std::optional<Table> run(Workspace& workspace) const override {
    const auto blocks = objects::Blocks::fitting(
        extents_, workspace.room(), [&](const objects::Blocks& tried) { return bytes(tried, &workspace); });
    std::vector<Spot> spots;
    std::vector<std::int64_t> rows_per_volume(blocks.volumes());
    for (std::int64_t volume = 0; volume < blocks.volumes(); ++volume) {
      rows_per_volume[volume] = search_volume(blocks, volume, spots, workspace);
    }
    if (!has_threshold_) ask_for_threshold(spots);
    return table_of(spots, rows_per_volume);
  }

 private:
  /// The overlap of the blocks, and the neighbours of its samples.
  static constexpr Margin reach{2, 1};

  [[nodiscard]] std::int64_t bytes(const objects::Blocks& blocks, const Workspace* workspace) const {
    constexpr std::int64_t margin = reach.before + reach.after;
    return blocks.bytes_of(workspace, 0, image_.dtype, margin) +
           (labels_ ? blocks.bytes_of(workspace, 1, labels_->dtype, margin) : 0) + count(blocks.extents(margin)) +
           objects::Stitching::most_bytes(blocks);
  }

  /// A peak at the first sample of each piece.
  [[nodiscard]] std::vector<objects::Peak> refine(const Window& response, const Window& mask,
                                                  const std::vector<objects::Piece>& pieces,
                                                  Workspace& workspace) const {
    const objects::Grid searched(response);
    const objects::Grid marked(mask);
    const std::vector<std::uint32_t> indices = objects::values_of(pieces, [&](const objects::Piece& piece) {
      return searched.index(searched.from(marked, marked.point(piece.first())));
    });
    const bool has_labels = labels_ && !pieces.empty();
    const Block labels = has_labels ? labels_->read(workspace, response.region()) : Block{};
    return object_toolkit_of(workspace).refine_peaks(response, has_labels ? &labels.window : nullptr, indices,
                                                     workspace);
  }

  /// Appends its spots, and returns how many those are.
  std::int64_t search_volume(const objects::Blocks& blocks, std::int64_t volume, std::vector<Spot>& spots,
                             Workspace& workspace) const {
    const ObjectToolkit& kit = object_toolkit_of(workspace);
    objects::Stitching stitching(blocks, {});
    std::vector<std::vector<objects::Piece>> pieces(blocks.count());
    std::vector<std::vector<objects::Peak>> peaks(blocks.count());
    for (std::int64_t block = 0; block < blocks.count(); ++block) {
      const Block response = workspace.read(0, blocks.box(volume, block, reach), image_.dtype);
      const Block mask = workspace.allocate(blocks.box(volume, block, objects::Stitching::overlap), DType::uint8);
      kit.mark_peaks(response.window, rule_, mask.window, workspace);
      const auto plateaus = kit.connect(mask.window, {.connectivity = 3}, workspace);
      pieces[block] = stitching.survey(block, *plateaus);
      stitching.add(block, *plateaus, pieces[block], workspace);
      peaks[block] = refine(response.window, mask.window, pieces[block], workspace);
      workspace.advance(blocks.share_done(volume, block));
    }

    const std::int64_t found = stitching.count_objects();
    if (found > UINT32_MAX) fail<ArgumentError>("spots: there are ", found, " of them; raise ", "threshold"_option);
    const std::size_t start = spots.size();
    spots.resize(start + found, {INT64_MAX, {}});
    for (std::int64_t block = 0; block < blocks.count(); ++block) {
      const Region box = blocks.box(volume, block, objects::Stitching::overlap);
      const std::vector<std::uint32_t> numbers = stitching.number(block, pieces[block]);
      for (std::size_t i = 0; i < pieces[block].size(); ++i) {
        Spot& spot = spots[start + numbers[i + 1] - 1];
        const std::int64_t first = stitching.first_of(box, pieces[block][i]);
        if (first < spot.first) spot = {first, peaks[block][i]};
      }
    }
    return found;
  }

  [[nodiscard]] Table table_of(const std::vector<Spot>& spots, std::span<const std::int64_t> rows_per_volume) const {
    Table table = objects::volume_columns(image_.shape, rows_per_volume);
    PerSlot<std::vector<double>> positions;
    for (const Slot slot : objects::object_slots) positions[slot].resize(spots.size());
    for (std::size_t i = 0; i < spots.size(); ++i) {
      const std::int64_t row = spots[i].first / extents_[slot_x];
      const std::int64_t z = row / extents_[slot_y];
      const std::int64_t y = row % extents_[slot_y];
      const std::int64_t x = spots[i].first % extents_[slot_x];
      positions[slot_z][i] = static_cast<double>(z) + spots[i].peak.shift[0];
      positions[slot_y][i] = static_cast<double>(y) + spots[i].peak.shift[1];
      positions[slot_x][i] = static_cast<double>(x) + spots[i].peak.shift[2];
    }
    objects::add_positions(table, image_, std::move(positions));
    table.columns.push_back(
        {"response", objects::values_of(spots, [](const Spot& spot) { return spot.peak.response; })});
    if (labels_) {
      const std::vector<std::uint64_t> bits =
          objects::values_of(spots, [](const Spot& spot) { return spot.peak.label; });
      for (const std::uint64_t label : bits) objects::check_label(label, labels_->dtype, "spots: the image of labels");
      table.columns.push_back(objects::label_column(bits, labels_->dtype));
    }
    return table;
  }

  Description image_;
  Extents extents_;
  objects::PeakRule rule_;
  bool has_threshold_;
  std::optional<objects::Companion> labels_;
};

void plan(Builder& builder, const Spots& options) {
  builder.require_certain();
  if (options.threshold && !(*options.threshold >= 0)) {
    builder.refuse("threshold"_option, " is ", *options.threshold, "; it must be 0 or more, also with ", "dark"_option);
  }
  const Operation dog = Dog{.sigma = options.sigma, .sigma2 = options.sigma2};
  declaration_of(dog).plan(builder, dog);
  std::vector<NodeId> others;
  std::optional<objects::Companion> labels;
  if (const std::optional<Description>& other = options.within.description) {
    others.push_back(builder.second_input("within"_option, options.within, options.by_index));
    labels = {builder.step_of(others.front()).out_extents, other->dtype};
  } else if (options.by_index) {
    builder.refuse("by-index"_option, " says how to match the labels; give ", "within"_option, " too, or leave it out");
  }
  Description response = builder.image();
  response.dtype = builder.stored_type();
  builder.tabulate(std::make_shared<SpotSearch>(std::move(response), options, labels), others);
}

}  // namespace

Declarations declare_spots() {
  return {declare<Spots>(
      plan,
      {.summary = "A table of bright or dark spots",
       .details = "Gives a row for each maximum of dog over all its spatial neighbours that exceeds the threshold, in "
                  "raster order; a plateau gives one. A parabola through three samples refines the position along each "
                  "axis. The column response is dog at the sample. Without a threshold, the error says how many spots "
                  "some values would keep.",
       .options =
           {option<&Spots::sigma>("sigma", "S", "The spots' width, per axis: in samples, or with a unit as in 0.5um",
                                  Option::Use::required),
            option<&Spots::threshold>("threshold", "T", "What the response must exceed", Option::Use::positional),
            option<&Spots::sigma2>("sigma2", "S", "The width of the blur that is subtracted (default 1.6 times sigma)"),
            option<&Spots::dark>("dark", "", "Find the minima below -T instead"),
            option<&Spots::within>("within", "FILE", "Labels; a column gives the one that each spot lies in, or 0"),
            by_index_option<Spots>()},
       .examples = {"stack.tif spots.csv --sigma 1.5 --threshold 50",
                    "stack.tif spots.csv --sigma 1.5 --threshold 50 --within mask.tif"},
       .doctest = R"(
>>> tamis.spots(np.array([0, 0, 0, 0, 60, 100, 20, 0, 0, 0, 0], np.uint8), 1, 5)["x"].round(1)
array([4.8])
)",
       .gives_table = true})};
}

}  // namespace tamis
