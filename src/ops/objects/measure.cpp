// A table of the labelled objects.
#include "tamis/ops/measure.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/samples.hpp"
#include "ops/objects/blocks.hpp"
#include "ops/objects/columns.hpp"
#include "ops/objects/object_table.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/objects/toolkit.hpp"
#include "plan/second_input.hpp"

namespace tamis {

namespace {

class Measuring final : public Procedure {
 public:
  Measuring(Description labels, std::optional<objects::Companion> intensities)
      : labels_(std::move(labels)), extents_(extents_of(labels_.shape)), intensities_(intensities) {
    if (intensities && extents_[slot_c] == 1) channels_ = intensities->extents[slot_c];
  }

  [[nodiscard]] std::int64_t least_bytes() const override {
    return bytes(objects::Blocks::smallest(extents_), nullptr);
  }

  [[nodiscard]] double cost() const override { return 10 * static_cast<double>(count(extents_) * channels_); }

  std::optional<Table> run(Workspace& workspace) const override {
    const auto blocks = objects::Blocks::fitting(
        extents_, workspace.room(), [&](const objects::Blocks& tried) { return bytes(tried, &workspace); });
    objects::ObjectTable table(labels_, intensities_ ? std::optional(intensities_->dtype) : std::nullopt, channels_);
    for (std::int64_t volume = 0; volume < blocks.volumes(); ++volume) {
      std::vector ledgers(channels_, objects::Ledger(table.entry()));
      for (std::int64_t block = 0; block < blocks.count(); ++block) {
        measure_block(blocks.box(volume, block), ledgers, workspace);
        workspace.advance(blocks.share_done(volume, block));
      }
      for (std::int64_t channel = 0; channel < channels_; ++channel) table.add(channel, std::move(ledgers[channel]));
    }
    return table.finish(workspace.queue().pool);
  }

 private:
  [[nodiscard]] std::int64_t bytes(const objects::Blocks& blocks, const Workspace* workspace) const {
    constexpr std::int64_t least_table = 64 << 10;
    return blocks.bytes_of(workspace, 0, labels_.dtype) +
           (intensities_ ? blocks.bytes_of(workspace, 1, intensities_->dtype) : 0) +
           std::max(count(blocks.extents()), least_table);
  }

  void measure_block(Region box, std::span<objects::Ledger> ledgers, Workspace& workspace) const {
    const ObjectToolkit& kit = object_toolkit_of(workspace);
    const Block labels = workspace.read(0, box, labels_.dtype);
    const std::vector<std::uint64_t>& records = ledgers.front().records();
    const std::size_t known = records.size();
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      if (channels_ > 1) box[slot_c] = {channel, channel + 1};
      const Block values = intensities_ ? intensities_->read(workspace, box) : Block{};
      kit.measure(labels.window, intensities_ ? &values.window : nullptr, ledgers[channel], workspace);
    }
    // Intensities that were given for labels would otherwise fill the memory with rows.
    for (std::size_t at = known; !is_integer(labels_.dtype) && at < records.size();) {
      objects::check_label(records[at], labels_.dtype, "measure: the image");
      at += ledgers.front().entry().words;
    }
  }

  Description labels_;
  Extents extents_;
  std::optional<objects::Companion> intensities_;
  /// Those of the intensities that each volume of labels is measured in.
  std::int64_t channels_ = 1;
};

/// For an array without names: the labels' axes, and channels before or after them if just one of the two fits.
Shape with_named_axes(const Shape& bare, const Shape& labels) {
  const std::span<const std::int64_t> lengths = bare.lengths();
  if (bare.rank() == labels.rank()) return {labels.letters(), lengths};
  if (labels.has(Axis::c) || bare.rank() != labels.rank() + 1) return bare;
  const bool leads = std::ranges::equal(lengths.subspan(1), labels.lengths());
  const bool trails = std::ranges::equal(lengths.first(labels.rank()), labels.lengths());
  return leads == trails ? bare : Shape(leads ? "c" + labels.letters() : labels.letters() + "c", lengths);
}

/// Unlike other second inputs, it may have channels where the image has none.
NodeId intensity_input(Builder& builder, SecondInput given, Description other, bool by_index) {
  if (other.shape.is_guess()) other.shape = with_named_axes(other.shape, builder.shape());
  given.description = other;
  const std::int64_t channels = other.shape.length(Axis::c);
  if (channels == 1 || builder.shape().length(Axis::c) > 1 || other.shape.is_guess()) {
    return builder.second_input("intensity"_option, given, by_index);
  }
  other.shape = with_length(other.shape, Axis::c, 1);
  SecondInput channel;
  channel.description = std::move(other);
  const Shape matched = match_second_input(builder, "intensity"_option, channel, by_index);
  if (matched.has(Axis::c))
    return builder.any_input("intensity"_option, given, with_length(matched, Axis::c, channels));
  std::vector lengths{channels};
  lengths.insert(lengths.end(), matched.lengths().begin(), matched.lengths().end());
  return builder.any_input("intensity"_option, given, Shape("c" + matched.letters(), lengths));
}

void plan(Builder& builder, const Measure& options) {
  builder.require_certain();
  const Extents extents = extents_of(builder.shape());
  const auto [depth, height, width] = std::tuple(extents[slot_z], extents[slot_y], extents[slot_x]);
  if (static_cast<double>(depth * height * width) * static_cast<double>(std::max({depth, height, width})) > 0x1p64) {
    builder.refuse("the image's samples times its longest axis exceed 2^64, which is the limit; measure it in parts");
  }
  std::vector<NodeId> others;
  std::optional<objects::Companion> intensities;
  if (const std::optional<Description>& other = options.intensity.description) {
    others.push_back(intensity_input(builder, options.intensity, *other, options.by_index));
    intensities = {builder.step_of(others.front()).out_extents, other->dtype};
  } else if (options.by_index) {
    builder.refuse("by-index"_option, " says how to match the intensities; give ", "intensity"_option,
                   " too, or leave it out");
  }
  Description labels = builder.image();
  labels.dtype = builder.stored_type();
  if (std::isnan(objects::sample_volume(labels))) {
    builder.hint("the spacing is known along only some axes, so the column size is NaN; count has the samples");
  }
  builder.tabulate(std::make_shared<Measuring>(std::move(labels), intensities), others);
}

}  // namespace

Declarations declare_measure() {
  return {declare<Measure>(
      plan,
      {.summary = "A table of the size, place and intensity of each label",
       .details = "Gives a row for each label in each t and c, ascending: label, count, size (count times a sample's "
                  "volume), the centre in samples and in space, the half-open box, and on_edge. Intensities add mean, "
                  "std, min, max and sum, without their NaNs; where only they have channels, mean_c0 and so on.",
       .options = {option<&Measure::intensity>("intensity", "FILE", "The image whose values are measured",
                                               Option::Use::positional),
                   by_index_option<Measure>()},
       .examples = {"nuclei.tif nuclei.csv --intensity stack.tif"},
       .doctest = R"(
>>> table = tamis.measure(np.array([0, 7, 7, 0, 3], np.uint8), np.array([1, 10, 20, 1, 50], np.uint16))
>>> table["label"], table["x"], table["mean"]
(array([3, 7]), array([4. , 1.5]), array([50., 15.]))
)",
       .gives_table = true})};
}

}  // namespace tamis
