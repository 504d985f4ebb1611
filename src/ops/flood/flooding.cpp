// A volume that does not fit is flooded in slabs. Each is flooded afresh from its seeds and from the water in the
// planes on either side of it, until none of those planes changes. So only those planes are kept, and not all the
// water.
#include "ops/flood/flooding.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "plan/flood/flood_toolkit.hpp"
#include "plan/procedure.hpp"
#include "plan/toolkits.hpp"

namespace tamis {

namespace {

/// A slab has the plane before it, and at least one of its own and one after it.
constexpr std::int64_t least_planes = 3;
/// For comparing a plane with what it was.
constexpr std::int64_t spare_planes = 3;
/// At first a slab looks up to so many planes ahead. Basins that reach no further are then right at once.
constexpr std::int64_t most_ahead = 128;

struct FloodPlan {
  Extents extents;
  DType height_type;
  DType seed_type;
  FloodOptions options;

  [[nodiscard]] std::int64_t water_bytes() const {
    return height_type == DType::float32 ? sizeof(Water<float>) : sizeof(Water<double>);
  }
  /// The seeds, the kernels' scratch and the labels take turns.
  [[nodiscard]] std::int64_t sample_bytes() const {
    return size_of(height_type) + water_bytes() + std::max(size_of(height_type), size_of(seed_type));
  }
  /// The axis that slabs are cut along. The longer has the smaller planes, and rows stay whole if they can.
  [[nodiscard]] Slot cut() const {
    if (extents[slot_z] * extents[slot_y] < least_planes + spare_planes) return slot_x;
    return extents[slot_z] >= extents[slot_y] ? slot_z : slot_y;
  }
  [[nodiscard]] std::int64_t plane_bytes() const {
    return extents[slot_z] * extents[slot_y] * extents[slot_x] / extents[cut()] * sample_bytes();
  }
};

class SlabFlood {
 public:
  SlabFlood(const FloodPlan& plan, Workspace& workspace)
      : plan_(plan), workspace_(workspace), cut_(plan.cut()), length_(plan.extents[cut_]), thickness_(length_) {
    const std::int64_t planes = workspace.room() / plan.plane_bytes();
    const std::int64_t held_planes = planes >= length_ ? length_ : planes - spare_planes;
    water_ = workspace.allocate(words_box({0, held_planes}), DType::uint32).storage;
    if (planes >= length_) return;
    const std::int64_t free_planes = planes - spare_planes - 1;
    ahead_ = std::clamp<std::int64_t>(free_planes / 3, 1, most_ahead);
    thickness_ = free_planes - ahead_;
    sides_ = workspace.spool(extents_of(words_box({0, 2 * slabs()})), DType::uint32);
  }

  void run(const Region& volume, double done, double share) {
    std::vector<bool> is_stale(slabs(), false);
    for (std::int64_t slab = 0; slab < slabs(); ++slab) {
      flood(volume, slab, true, is_stale);
      workspace_.advance(done + 0.9 * share * static_cast<double>(slab + 1) / static_cast<double>(slabs()));
    }
    for (bool backwards = true; std::ranges::count(is_stale, true) > 0; backwards = !backwards) {
      for (std::int64_t i = 0; i < slabs(); ++i) {
        const std::int64_t slab = backwards ? slabs() - 1 - i : i;
        if (!is_stale[slab]) continue;
        flood(volume, slab, false, is_stale);
        workspace_.advance(done + 0.9 * share);
      }
    }
  }

 private:
  [[nodiscard]] std::int64_t slabs() const { return ceil_div(length_, thickness_); }

  /// Where the first and the last plane of a slab are kept.
  static std::int64_t first_side(std::int64_t slab) { return 2 * slab; }
  static std::int64_t last_side(std::int64_t slab) { return 2 * slab + 1; }

  /// The water of some planes, as 32-bit words.
  [[nodiscard]] Region words_box(Interval planes) const {
    Extents extents{1, 1, 1, 1, plan_.water_bytes() / 4};
    for (const Slot slot : {slot_z, slot_y, slot_x}) {
      if (slot != cut_) extents[slot < cut_ ? slot_z : slot_x] *= plan_.extents[slot];
    }
    Region box = whole(extents);
    box[slot_y] = planes;
    return box;
  }

  /// One plane of `water`, under the coordinates of a side.
  [[nodiscard]] Window as_side(const Block& water, std::int64_t plane, std::int64_t side) const {
    Window window = water.window.narrowed(words_box({plane, plane + 1}));
    window.spans[slot_y] = {{side, side + 1}};
    return window;
  }

  void load(const Window& side) const {
    const Block kept = workspace_.read(sides_, side.region(), DType::uint32);
    const Extents extents = extents_of(words_box({0, 2 * slabs()}));
    workspace_.engine().prepare(copy_step(extents, DType::uint32))->run(kept.window, side, workspace_.queue());
  }

  [[nodiscard]] std::vector<std::uint32_t> kept_words(const Window& side) const {
    std::vector<std::uint32_t> words(count(extents_of(side.region())));
    const Block kept = workspace_.read(sides_, side.region(), DType::uint32);
    workspace_.copy_to_host(kept.window.data, words.data(), 4 * std::ssize(words));
    return words;
  }

  /// Keeps a side, and returns whether it differs from what was kept.
  [[nodiscard]] bool replace(const Window& side) const {
    const std::vector<std::uint32_t> before = kept_words(side);
    workspace_.write(sides_, side);
    return kept_words(side) != before;
  }

  void flood(Region box, std::int64_t slab, bool is_first_visit, std::vector<bool>& is_stale) const {
    const FloodToolkit& kernels = *workspace_.engine().toolkits().flood;
    const Queue& queue = workspace_.queue();
    const Interval own{slab * thickness_, std::min((slab + 1) * thickness_, length_)};
    const bool has_before = own.begin > 0;
    const bool has_after = own.end < length_;
    const Interval held{own.begin - (has_before ? 1 : 0), std::min(own.end + (is_first_visit ? ahead_ : 1), length_)};
    box[cut_] = held;

    const Block heights = workspace_.read(0, box, plan_.height_type);
    const Block water{dense_window(water_.get(), DType::uint32, words_box(held))};
    const Terrain terrain{plan_.height_type,
                          plan_.options.highest,
                          {box[slot_z].size(), box[slot_y].size(), box[slot_x].size()},
                          heights.window.data,
                          water.window.data};
    if (!kernels.start(terrain, workspace_.read(1, box, plan_.seed_type).window, queue)) {
      fail<ArgumentError>("watershed: ", "seeds"_option, " holds a value that is no label; they must be whole numbers ",
                          "from 1 to ", dry_steps, ", and 0 elsewhere");
    }
    if (has_before) load(as_side(water, own.begin - 1, last_side(slab - 1)));
    if (has_after && !is_first_visit) load(as_side(water, own.end, first_side(slab + 1)));

    OpenBox open{{{0, terrain.lengths[0]}, {0, terrain.lengths[1]}, {0, terrain.lengths[2]}}};
    open[cut_ - slot_z] = {own.begin - held.begin, (is_first_visit ? held.end : own.end) - held.begin};
    kernels.settle(terrain, open, queue);

    is_stale[slab] = false;
    if (has_before && replace(as_side(water, own.begin, first_side(slab)))) is_stale[slab - 1] = true;
    if (has_after && is_first_visit) {
      // The next slab will see whether what this one has found there holds.
      workspace_.write(sides_, as_side(water, own.end - 1, last_side(slab)));
      workspace_.write(sides_, as_side(water, own.end, first_side(slab + 1)));
    } else if (has_after && replace(as_side(water, own.end - 1, last_side(slab)))) {
      is_stale[slab + 1] = true;
    }

    const Workspace::Image result = workspace_.result();
    const Block labels = held == own ? workspace_.blank(result, box) : workspace_.allocate(box, DType::uint32);
    kernels.collect(terrain, plan_.options.unreached, labels.samples<std::uint32_t>(), queue);
    box[cut_] = own;
    workspace_.write(result, labels.window.narrowed(box));
  }

  const FloodPlan& plan_;
  Workspace& workspace_;
  Slot cut_;
  std::int64_t length_;
  std::int64_t thickness_;
  std::int64_t ahead_ = 0;
  /// Every slab uses it, since fresh memory is slow to come by.
  Scratch water_;
  Workspace::Image sides_ = 0;
};

class Flooding final : public Procedure {
 public:
  explicit Flooding(const FloodPlan& plan) : plan_(plan) {}

  [[nodiscard]] std::int64_t least_bytes() const override {
    return std::min(least_planes + spare_planes, plan_.extents[plan_.cut()]) * plan_.plane_bytes();
  }

  [[nodiscard]] double cost() const override { return 1000 * static_cast<double>(count(plan_.extents)); }

  std::optional<Table> run(Workspace& workspace) const override {
    SlabFlood flood(plan_, workspace);
    const std::int64_t channels = plan_.extents[slot_c];
    const std::int64_t volumes = plan_.extents[slot_t] * channels;
    const double share = 1 / static_cast<double>(volumes);
    for (std::int64_t i = 0; i < volumes; ++i) {
      Region volume = whole(plan_.extents);
      volume[slot_t] = {i / channels, i / channels + 1};
      volume[slot_c] = {i % channels, i % channels + 1};
      flood.run(volume, static_cast<double>(i) * share, share);
    }
    return std::nullopt;
  }

 private:
  FloodPlan plan_;
};

}  // namespace

void append_flood(Builder& builder, NodeId seeds, const FloodOptions& options) {
  const DType given = builder.step_of(seeds).out_type;
  const bool are_labels = given == DType::uint8 || given == DType::uint16 || given == DType::uint32;
  const FloodPlan plan{extents_of(builder.shape()), working_type(builder.stored_type()),
                       are_labels ? DType::uint32 : DType::float64, options};
  builder.perform(std::make_shared<Flooding>(plan), {seeds}, builder.shape(), DType::uint32);
}

}  // namespace tamis
