// Each thread floods a part of the block, while the parts beside it rest. Raster sweeps settle smooth basins, and a
// heap then follows what is left, lowest first.
#include "cpu/flood/flood.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "cpu/flood/tuning.hpp"

namespace tamis::cpu {

namespace {

template <class Real>
struct Ripple {
  Real level;
  std::uint32_t steps;
  std::int64_t index;

  /// A standard heap gives its largest first.
  bool operator<(const Ripple& other) const {
    return level > other.level || (level == other.level && steps > other.steps);
  }
};

template <class Real>
class FloodPart {
 public:
  FloodPart(const Terrain& terrain, const OpenBox& box, std::size_t cut)
      : heights_(reinterpret_cast<const Real*>(terrain.heights)),
        water_(reinterpret_cast<Water<Real>*>(terrain.water)),
        highest_(static_cast<Real>(terrain.highest)),
        lengths_(terrain.lengths),
        box_(box),
        cut_(cut) {}

  /// After the first time, only the water beside its two sides along `cut` may have changed. It returns which of those
  /// sides it has changed itself.
  std::array<bool, 2> settle(std::span<Ripple<Real>> heap) {
    heap_ = heap;
    changed_ = {is_new_, is_new_};
    bool is_settled = false;
    if (is_new_) {
      sweep_while_it_pays();
    } else {
      is_settled = mend(side(box_[cut_].begin)) && mend(side(box_[cut_].end - 1));
    }
    while (!is_settled) is_settled = mend(box_);
    is_new_ = false;
    return changed_;
  }

 private:
  using Place = std::array<std::int64_t, 3>;

  [[nodiscard]] OpenBox side(std::int64_t plane) const {
    OpenBox box = box_;
    box[cut_] = {plane, plane + 1};
    return box;
  }

  [[nodiscard]] Place place_of(std::int64_t index) const {
    const std::int64_t row = index / lengths_[2];
    return {row / lengths_[1], row % lengths_[1], index % lengths_[2]};
  }

  [[nodiscard]] Neighbours<std::int64_t> neighbours(const Place& place) const {
    const auto [z, y, x] = place;
    const std::int64_t row = lengths_[2];
    const std::int64_t plane = lengths_[1] * row;
    return {z > 0 ? -plane : 0, z + 1 < lengths_[0] ? plane : 0,  //
            y > 0 ? -row : 0,   y + 1 < lengths_[1] ? row : 0,    //
            x > 0 ? -1 : 0,     x + 1 < lengths_[2] ? 1 : 0};
  }

  /// Calls `visit(index, water)` for each sample of `box` that the rule would give other water.
  template <bool forwards, class Visit>
  void for_each_unsettled(const OpenBox& box, const Visit& visit) const {
    const auto nth = [](Interval along, std::int64_t i) { return forwards ? along.begin + i : along.end - 1 - i; };
    const Real highest = highest_;
    const Interval columns = box[2];
    const std::int64_t last = lengths_[2] - 1;
    for (std::int64_t k = 0; k < box[0].size(); ++k) {
      for (std::int64_t j = 0; j < box[1].size(); ++j) {
        const Place place{nth(box[0], k), nth(box[1], j), 0};
        const std::int64_t row = (place[0] * lengths_[1] + place[1]) * lengths_[2];
        const Real* const heights = heights_ + row;
        const Water<Real>* const water = water_ + row;
        Neighbours<std::int64_t> around = neighbours(place);
        for (std::int64_t i = 0; i < columns.size(); ++i) {
          const std::int64_t x = nth(columns, i);
          if (!(heights[x] <= highest) || water[x].steps == 0) continue;
          around[4] = x > 0 ? -1 : 0;
          around[5] = x < last ? 1 : 0;
          const Water<Real> next = inflow(water + x, around, heights[x]);
          if (next != water[x]) visit(row + x, next);
        }
      }
    }
  }

  /// A ripple costs as much as ten samples of a sweep. Rough terrain goes on changing everywhere, and is left to them.
  void sweep_while_it_pays() {
    std::int64_t changes = 0;
    const auto change = [&](std::int64_t index, const Water<Real>& next) {
      water_[index] = next;
      ++changes;
    };
    for_each_unsettled<true>(box_, change);
    for_each_unsettled<false>(box_, change);
    const std::int64_t at_first = changes;
    for (std::int64_t before = 0, sweep = 0; changes > at_first / 10 && (sweep == 0 || changes < before / 2); ++sweep) {
      before = std::exchange(changes, 0);
      sweep % 2 == 0 ? for_each_unsettled<true>(box_, change) : for_each_unsettled<false>(box_, change);
    }
  }

  /// Applies the rule to a sample. It returns false if the heap has no room for what follows from that.
  bool update(std::int64_t index, const Place& place) {
    const Water<Real> next = inflow(water_ + index, neighbours(place), heights_[index]);
    if (next == water_[index]) return true;
    water_[index] = next;
    if (place[cut_] == box_[cut_].begin) changed_[0] = true;
    if (place[cut_] == box_[cut_].end - 1) changed_[1] = true;
    if (ripples_ == heap_.size()) return false;
    heap_[ripples_++] = {next.level, next.steps, index};
    std::push_heap(heap_.begin(), heap_.begin() + ripples_);
    return true;
  }

  /// Whether a neighbour's water could come from `source`, and would then be other than it is.
  [[nodiscard]] bool may_change(std::int64_t index, const Water<Real>& source) const {
    const Water<Real>& own = water_[index];
    if (!(heights_[index] <= highest_) || own.steps == 0) return false;
    return own.label == source.label ? source.passed_on(heights_[index]) < own : source < own;
  }

  /// Settles the samples of `box`, and all that follows from that. It returns false if the heap was too small for it.
  bool mend(const OpenBox& box) {
    // All are found before any is changed, or the changes would run along the raster rather than from the lowest up.
    std::size_t found = 0;
    const std::size_t most = heap_.size() / 2;
    for_each_unsettled<true>(box, [&](std::int64_t index, const Water<Real>& /*next*/) {
      if (found++ < most) heap_[found - 1].index = index;
    });
    bool is_complete = found <= most;
    for (std::size_t i = 0; i < std::min(found, most); ++i) update(heap_[i].index, place_of(heap_[i].index));
    while (ripples_ > 0) {
      std::pop_heap(heap_.begin(), heap_.begin() + ripples_);
      const Ripple<Real> ripple = heap_[--ripples_];
      const Water<Real> source = water_[ripple.index];
      if (source.level != ripple.level || source.steps != ripple.steps) continue;
      const Place place = place_of(ripple.index);
      const Neighbours<std::int64_t> around = neighbours(place);
      for (std::size_t i = 0; i < around.size(); ++i) {
        Place beside = place;
        beside[i / 2] += i % 2 == 0 ? -1 : 1;
        if (!box_[i / 2].contains(beside[i / 2]) || !may_change(ripple.index + around[i], source)) continue;
        if (!update(ripple.index + around[i], beside)) is_complete = false;
      }
    }
    return is_complete;
  }

  const Real* heights_;
  Water<Real>* water_;
  Real highest_;
  Place lengths_;
  OpenBox box_;
  std::size_t cut_;
  bool is_new_ = true;
  std::array<bool, 2> changed_{};
  std::span<Ripple<Real>> heap_;
  std::size_t ripples_ = 0;
};

template <class Real>
void settle_in_parts(const Terrain& terrain, const OpenBox& open, const Queue& queue) {
  const std::size_t cut = open[0].size() >= open[1].size() ? 0 : 1;
  const std::int64_t wanted = queue.pool.threads() == 1 ? 1 : 2 * queue.pool.threads();
  const std::int64_t count = std::clamp<std::int64_t>(
      std::min(open[cut].size() / tuning::least_flood_thickness, terrain.samples() / tuning::least_flood_samples), 1,
      wanted);
  std::vector<FloodPart<Real>> parts;
  for (std::int64_t i = 0; i < count; ++i) {
    OpenBox box = open;
    box[cut] = {open[cut].begin + open[cut].size() * i / count, open[cut].begin + open[cut].size() * (i + 1) / count};
    parts.emplace_back(terrain, box, cut);
  }
  const std::int64_t pairs = ceil_div(count, 2);
  const std::int64_t ripple_bytes = sizeof(Ripple<Real>);
  const std::int64_t ripples = std::max<std::int64_t>(terrain.samples() * sizeof(Real) / ripple_bytes / pairs, 16);
  const Scratch heaps = queue.allocate(pairs * ripples * ripple_bytes);
  // With one more at either end.
  std::vector<std::atomic<bool>> is_stale(count + 2);
  const auto own = std::span(is_stale).subspan(1, count);
  for (std::atomic<bool>& flag : own) flag = true;
  const auto is_set = [](const std::atomic<bool>& flag) { return flag.load(); };
  for (std::int64_t parity = 0; std::ranges::any_of(own, is_set); parity = 1 - parity) {
    queue.pool.for_each((count + 1 - parity) / 2, [&](std::int64_t pair) {
      const std::int64_t i = 2 * pair + parity;
      if (!own[i].exchange(false)) return;
      const std::span heap(reinterpret_cast<Ripple<Real>*>(heaps.get()) + pair * ripples, ripples);
      const std::array<bool, 2> changed = parts[i].settle(heap);
      if (changed[0]) is_stale[i] = true;
      if (changed[1]) is_stale[i + 2] = true;
    });
  }
}

/// Calls `visit(heights, water, highest, first, end)` for runs of samples.
template <class Visit>
void for_each_terrain_run(const Terrain& terrain, const Queue& queue, const Visit& visit) {
  constexpr std::int64_t run = 1 << 18;
  const auto with = [&]<class Real>(Real highest) {
    queue.pool.for_each(ceil_div(terrain.samples(), run), [&](std::int64_t task) {
      visit(reinterpret_cast<const Real*>(terrain.heights), reinterpret_cast<Water<Real>*>(terrain.water), highest,
            task * run, std::min((task + 1) * run, terrain.samples()));
    });
  };
  terrain.dtype == DType::float32 ? with(static_cast<float>(terrain.highest)) : with(terrain.highest);
}

class CpuFlood final : public FloodToolkit {
 public:
  [[nodiscard]] bool start(const Terrain& terrain, const Window& seeds, const Queue& queue) const override {
    std::atomic<bool> are_labels = true;
    const auto from = [&](const auto* values) {
      for_each_terrain_run(terrain, queue, [&](auto* heights, auto* water, auto highest, auto first, auto end) {
        for (std::int64_t i = first; i < end; ++i) {
          if (values[i] == 0) {
            water[i] = {};
          } else if (!start_water(water[i], heights[i], highest, values[i])) {
            are_labels = false;
          }
        }
      });
    };
    seeds.dtype == DType::uint32 ? from(reinterpret_cast<const std::uint32_t*>(seeds.data))
                                 : from(reinterpret_cast<const double*>(seeds.data));
    return are_labels;
  }

  void settle(const Terrain& terrain, const OpenBox& open, const Queue& queue) const override {
    (terrain.dtype == DType::float32 ? settle_in_parts<float> : settle_in_parts<double>)(terrain, open, queue);
  }

  void collect(const Terrain& terrain, std::uint32_t unreached, std::uint32_t* labels,
               const Queue& queue) const override {
    for_each_terrain_run(terrain, queue, [=](auto* heights, auto* water, auto highest, auto first, auto end) {
      for (std::int64_t i = first; i < end; ++i) labels[i] = label_in(water[i], heights[i], highest, unreached);
    });
  }
};

}  // namespace

const FloodToolkit& flood_toolkit() {
  static const CpuFlood toolkit;
  return toolkit;
}

}  // namespace tamis::cpu
