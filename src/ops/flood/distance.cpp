// The exact Euclidean distance to the nearest 0: counted along the slowest axis, and then spread along each other one.
#include "ops/flood/distance.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "ops/statistics/new_values.hpp"
#include "plan/declaration.hpp"
#include "plan/flood/distance_toolkit.hpp"
#include "plan/procedure.hpp"
#include "plan/toolkits.hpp"
#include "tamis/ops/distance.hpp"

namespace tamis {

namespace {

/// Squares of float32 hold this, times the longest line.
constexpr double most_anisotropy = 1e9;

/// Calls `visit(box, share done)` for boxes of one t and one c that are whole along `slot`, with at most so many
/// samples.
template <class Visit>
void for_each_bundle(const Extents& extents, Slot slot, std::int64_t most_samples, const Visit& visit) {
  Extents lengths{1, 1, 1, 1, 1};
  lengths[slot] = extents[slot];
  for (const Slot other : {slot_x, slot_y, slot_z}) {
    if (other != slot) lengths[other] = std::clamp<std::int64_t>(most_samples / count(lengths), 1, extents[other]);
  }
  Extents grid{};
  for (const Slot each : all_slots) grid[each] = ceil_div(extents[each], lengths[each]);
  for (std::int64_t i = 0; i < count(grid); ++i) {
    Region box;
    std::int64_t rest = i;
    for (std::size_t each = slot_count; each-- > 0; rest /= grid[each]) {
      const std::int64_t begin = rest % grid[each] * lengths[each];
      box[each] = {begin, std::min(begin + lengths[each], extents[each])};
    }
    visit(box, static_cast<double>(i + 1) / static_cast<double>(count(grid)));
  }
}

/// Between the axes, the squares wait in the result.
class DistanceMap final : public Procedure {
 public:
  DistanceMap(const Extents& extents, const PerSlot<float>& weights, float unit)
      : extents_(extents), weights_(weights), unit_(unit) {}

  [[nodiscard]] std::int64_t least_bytes() const override {
    return spread_bytes * std::max({extents_[slot_z], extents_[slot_y], extents_[slot_x]});
  }

  [[nodiscard]] double cost() const override { return 200 * static_cast<double>(count(extents_)); }

  std::optional<Table> run(Workspace& workspace) const override {
    const bool is_volume = extents_[slot_z] > 1;
    scan(workspace, is_volume ? slot_z : slot_y);
    const std::int64_t plane = extents_[slot_y] * extents_[slot_x];
    const std::int64_t fitting = std::min<std::int64_t>(workspace.room() / spread_bytes, longest_line);
    const std::int64_t batch = std::min(fitting, kernels(workspace).batch_samples(workspace.queue()));
    if (is_volume && plane <= fitting) {
      spread(workspace, {slot_y, slot_x}, std::max(batch, plane), {0.3, 1});
    } else {
      if (is_volume) spread(workspace, {slot_y}, fitting, {0.3, 0.6});
      spread(workspace, {slot_x}, batch, {0.6, 1});
    }
    return std::nullopt;
  }

 private:
  static constexpr std::int64_t scan_bytes = 5;
  static constexpr std::int64_t spread_bytes = 8 + DistanceToolkit::scratch_bytes;

  static const DistanceToolkit& kernels(const Workspace& workspace) { return *workspace.engine().toolkits().distance; }

  [[nodiscard]] AxisLines lines_of(const Region& box, Slot slot) const {
    AxisLines lines{1, 1, box[slot].size(), weights_[slot]};
    for (const Slot other : all_slots) {
      if (other != slot) (other < slot ? lines.outer : lines.inner) *= box[other].size();
    }
    return lines;
  }

  void scan(Workspace& workspace, Slot slot) const {
    const bool is_free =
        workspace.is_at_hand(0, DType::uint8) && workspace.is_at_hand(workspace.result(), DType::float32);
    const std::int64_t most_samples = is_free ? count(extents_) : workspace.room() / scan_bytes;
    for_each_bundle(extents_, slot, most_samples, [&](const Region& box, double done) {
      const Block mask = workspace.read(0, box, DType::uint8);
      const Block squares = workspace.blank(workspace.result(), box);
      kernels(workspace).scan(mask.samples<std::uint8_t>(), squares.samples<float>(), lines_of(box, slot),
                              workspace.queue());
      workspace.write(workspace.result(), squares.window);
      workspace.advance(0.3 * done);
    });
  }

  /// A bundle of `most_samples` has to be whole along all the `slots`.
  void spread(Workspace& workspace, const std::vector<Slot>& slots, std::int64_t most_samples, Range progress) const {
    for_each_bundle(extents_, slots.front(), most_samples, [&](const Region& box, double done) {
      Block from = workspace.read(workspace.result(), box, DType::float32);
      Block to = workspace.allocate(box, DType::float32);
      for (const Slot slot : slots) {
        kernels(workspace).spread(from.samples<float>(), to.samples<float>(), lines_of(box, slot),
                                  slot == slot_x ? std::optional(unit_) : std::nullopt, workspace.queue());
        std::swap(from, to);
      }
      workspace.write(workspace.result(), from.window);
      workspace.advance(std::lerp(progress.low, progress.high, done));
    });
  }

  Extents extents_;
  /// The squares of the spacings, as multiples of the finest. So equal spacings give whole numbers, which are exact.
  PerSlot<float> weights_;
  float unit_;
};

/// Along the spatial axes that are longer than 1, and 1 for each if the image states none.
PerSlot<double> spacings_of(const Builder& builder) {
  std::vector<Axis> axes;
  for (const Axis axis : builder.shape().axes()) {
    if (is_spatial(axis) && builder.shape().length(axis) > 1) axes.push_back(axis);
  }
  const auto is_stated = [&](Axis axis) { return builder.image().geometry.spacing[axis].has_value(); };
  PerSlot<double> spacings{};
  for (const Axis axis : axes) {
    if (builder.shape().length(axis) > longest_line) {
      builder.refuse("axis ", letter(axis), " has ", builder.shape().length(axis),
                     " samples, and the limit is 2^30; crop or bin it first");
    }
    if (!is_stated(axis) && std::ranges::any_of(axes, is_stated)) {
      builder.refuse("the input states a spacing along some axes but none along ", letter(axis),
                     ", so its distances have no unit; give all with ", "input-spacing"_option);
    }
    spacings[builder.slot(axis)] = builder.image().geometry.spacing[axis].value_or(1);
  }
  return spacings;
}

void plan_distance(Builder& builder, const Distance& /*options*/) {
  append_distance(builder);
  builder.give_floats();
  builder.give(DType::float32);
  describe_new_values(builder.description(), Content::intensities);
}

}  // namespace

void append_distance(Builder& builder, std::optional<float> finest_step) {
  builder.require_certain();
  const PerSlot<double> spacings = spacings_of(builder);
  const double widest = std::ranges::max(spacings);
  double finest = widest > 0 ? widest : 1;
  for (const double spacing : spacings) finest = spacing > 0 ? std::min(finest, spacing) : finest;
  if (widest > most_anisotropy * finest) {
    builder.refuse("the spacings range from ", finest, " to ", widest, ", and the limit is a factor of 10^9; correct ",
                   "them with ", "input-spacing"_option);
  }
  PerSlot<float> weights{};
  for (const Slot slot : all_slots) {
    const double ratio = std::max(spacings[slot] / finest, 1.0);
    weights[slot] = static_cast<float>(ratio * ratio);
  }
  if (builder.stored_type() != DType::uint8) {
    // Rounding would turn fractions, negative numbers and NaN into 0.
    using enum Pointwise::Action;
    builder.append(Pointwise{{{divide_or_zero, 0}, {not_above, {}, 0}, {subtract_from, {}, 1}}});
    builder.give(DType::uint8);
  }
  const float unit = finest_step.value_or(static_cast<float>(finest));
  builder.perform(std::make_shared<DistanceMap>(extents_of(builder.shape()), weights, unit), {}, builder.shape(),
                  DType::float32);
}

Declarations declare_distance() {
  return {declare<Distance>(
      plan_distance,
      {.summary = "The distance from each sample to the nearest 0",
       .details = "Exact and Euclidean, as float32, for each t and c. It is in the spacing's unit where the image has "
                  "a spacing, and otherwise in samples. Where there is no 0 it is infinite.",
       .options = {dtype_option<Distance>()},
       .examples = {"mask.tif depth.tif"},
       .doctest = R"(
>>> tamis.distance(np.array([0, 1, 1, 1, 0, 1], np.uint8))
array([0., 1., 2., 1., 0., 1.], dtype=float32)
)"})};
}

}  // namespace tamis
