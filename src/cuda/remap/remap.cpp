// Which kernel runs a `Remap`, and in what tiles.
#include "cuda/remap/remap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "core/samples.hpp"
#include "cuda/remap/job.hpp"
#include "cuda/remap/tuning.hpp"
#include "cuda/runtime/limits.hpp"
#include "plan/remap/blend.hpp"

namespace tamis::cuda {

namespace {

constexpr int remap_warp = 32;

/// The direction among the outputs in which the map stays in one row of the input.
InSpace<double> along_input_rows(const RemapRule& rule) {
  InSpace<double> z = rule.axes[0].row.slopes;
  const InSpace<double>& y = rule.axes[1].row.slopes;
  if (z == InSpace<double>{}) z = {1, 0, 0};
  return {z[1] * y[2] - z[2] * y[1], z[2] * y[0] - z[0] * y[2], z[0] * y[1] - z[1] * y[0]};
}

RemapBlock direct_block(const RemapRule& rule, const Extents& outputs, bool has_wide_cells) {
  constexpr int lane_bits = tuning::remap_lane_bits;
  const auto length = [&](int a) { return outputs[space_slots[a]]; };
  const InSpace<double> direction = rule.displacements.empty() ? along_input_rows(rule) : InSpace<double>{};
  RemapBlock block{.walk_bits = tuning::most_walk_bits - (has_wide_cells ? 1 : 0)};
  for (const int a : {1, 0}) {
    if (std::abs(direction[a]) > std::abs(direction[block.lane_axis]) && length(a) >= 1 << lane_bits)
      block.lane_axis = a;
  }
  for (int a = 0; a < 3 && direction[block.lane_axis] != 0; ++a) {
    block.skews[a] = static_cast<float>(std::clamp(direction[a] / direction[block.lane_axis], -1.0, 1.0));
  }
  while (block.walk_bits > tuning::least_walk_bits &&
         (block.tile(block.walked()) >= 2 * length(block.walked()) ||
          count(outputs) >> (tuning::remap_thread_bits + block.walk_bits) < tuning::least_remap_blocks)) {
    --block.walk_bits;
  }
  // Each axis in turn takes threads, up to a limit and as far as it has outputs for them.
  int spare = tuning::remap_thread_bits;
  const auto give = [&](int a, int most) {
    for (; spare > 0 && block.bits[a] < most && block.tile(a) < length(a); --spare) ++block.bits[a];
  };
  give(block.lane_axis, lane_bits);
  if (!keeps_planes(rule.axes[0]))
    give(block.lane_axis == 0 ? 2 : 0,
         rule.displacements.empty() ? tuning::turned_depth_bits : tuning::displaced_depth_bits);
  for (const int a : {block.walked(), 2, 1, 0}) give(a, tuning::remap_thread_bits);
  return block;
}

/// The most different words that a warp reads from one bank, summed over a few places.
int bank_conflicts(const RemapRule& rule, const RemapBlock& block, const StagedBox& box) {
  int sum = 0;
  for (const double phase : {0.1, 0.45, 0.8}) {
    std::array<std::int64_t, remap_warp> words{};
    for (int lane = 0; lane < remap_warp; ++lane) {
      const InSpace<int> place = block.first_of(lane);
      const auto index = [&](std::size_t a) {
        return floor_of(MapRow{rule.axes[a].row.slopes, phase}.at(place[0], place[1], place[2]));
      };
      words[lane] = index(0) * box.plane + index(1) * box.pitch + index(2);
    }
    std::ranges::sort(words);
    std::array<int, remap_warp> banks{};
    for (int lane = 0; lane < remap_warp; ++lane) {
      if (lane == 0 || words[lane] != words[lane - 1]) ++banks[floor_mod<std::int64_t>(words[lane], remap_warp)];
    }
    sum += std::ranges::max(banks);
  }
  return sum;
}

/// The box under any tile of `block`, padded against conflicts, if it fits.
std::optional<StagedBox> box_for(const RemapRule& rule, const RemapBlock& block, std::int64_t most_bytes) {
  StagedBox box;
  double samples = 1;
  for (std::size_t a = 0; a < box.extents.size(); ++a) {
    double span = 0;
    for (int b = 0; b < 3; ++b) span += std::abs(rule.axes[a].row.slopes[b]) * (block.tile(b) - 1);
    // The margin is for the rounding of far positions.
    const double extent = (span > 0 ? std::floor(span + 1e-3) + 1 : 0) + rule.axes[a].taps;
    samples *= extent;
    if (4 * samples > static_cast<double>(most_bytes)) return std::nullopt;
    box.extents[a] = static_cast<int>(extent);
  }
  std::optional<StagedBox> best;
  int fewest = std::numeric_limits<int>::max();
  for (box.pitch = box.extents[2]; box.pitch < box.extents[2] + 4; ++box.pitch) {
    for (int padding = 0; padding < (box.extents[0] > 1 ? 16 : 1); ++padding) {
      box.plane = box.pitch * box.extents[1] + padding;
      if (box.bytes() > most_bytes) break;
      if (const int conflicts = bank_conflicts(rule, block, box); conflicts < fewest) {
        fewest = conflicts;
        best = box;
      }
    }
  }
  return best;
}

Interior interior_of(const RemapAxis& axis, const AxisMap& map) {
  const Interval held = map.in.first;
  const double first = std::max(static_cast<double>(held.begin + axis.before()), std::ceil(axis.domain.low));
  const double end =
      std::min(static_cast<double>(held.end + axis.before() + 1 - axis.taps), std::floor(axis.domain.high));
  const std::int64_t stride = held.size() > 1 ? map.in_stride : 0;
  if (end <= first || std::abs(stride) > gib / 2) return {};
  return {.bias = fixed_span - first,
          .length = static_cast<unsigned>(std::min(end - first, fixed_span)),
          .stride_bytes = static_cast<int>(stride),
          .tap_bytes = axis.taps > 1 ? static_cast<int>(stride) : 0,
          .offset = (static_cast<std::int64_t>(first) - axis.before() - held.begin) * stride};
}

std::int64_t next_taps_of(const RemapJob& job) {
  std::int64_t bytes = 0;
  for (std::size_t a = 0; a < job.interiors.size(); ++a) {
    const double ahead = std::clamp(job.walk_slopes[a] * (1 << tuning::least_walk_bits), -64.0, 64.0);
    bytes += std::llround(ahead) * job.interiors[a].stride_bytes + job.interiors[a].tap_bytes;
  }
  return bytes;
}

class RemapKernel final : public Kernel {
 public:
  explicit RemapKernel(const Step& step)
      : step_(step),
        rule_(remap_rule_of(step)),
        is_wide_(step.work_type == DType::float64 || working_type(step.in_type) == DType::float64 ||
                 working_type(step.out_type) == DType::float64) {
    stage();
  }

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    Region part = out.region();
    const Interval times = part[slot_t];
    const std::int64_t together = rule_.time_offsets.empty() ? times.size() : tuning::remap_times;
    for (std::int64_t t = times.begin; t < times.end; t += together) {
      part[slot_t] = {t, std::min(t + together, times.end)};
      const RemapJob job = job_for(in, out.narrowed(part));
      if (rule_.slide) {
        launch_sheet(job, *rule_.slide, rule_.taps() == 1, is_wide_, queue.stream);
      } else if (box_) {
        launch_staged_remap(job, *box_, queue.stream);
      } else {
        launch_direct_remap(job, rule_.taps(), is_wide_, queue.stream);
      }
    }
  }

 private:
  /// Shared memory pays where each input that is copied there is read many times.
  void stage() {
    if (is_wide_ || rule_.slide || !rule_.displacements.empty() || rule_.taps() != 4) return;
    if (rule_.axes[0].taps == 1) return;
    for (RemapBlock block{tuning::staged_threads, tuning::staged_walk_bits}; block.walk_bits > 0 && !box_;
         --block.walk_bits) {
      box_ = box_for(rule_, block, std::min(max_shared_bytes(), tuning::staged_bytes));
      staged_block_ = block;
    }
  }

  [[nodiscard]] RemapJob job_for(Inputs in, const Window& out) const {
    const Window& image = in.front();
    const Region region = out.region();
    const Interval times = region[slot_t];
    const bool is_timed = !rule_.time_offsets.empty();
    Region batch = region;
    if (is_timed) batch[slot_t].end = times.begin + 1;
    RemapJob job{
        .batch = batch_of(image, out.narrowed(batch), space_slots),
        .times = Divisor(is_timed ? times.size() : 1),
        .time_stride = {image.strides[slot_t] * size_of(image.dtype), out.strides[slot_t] * size_of(out.dtype)},
        .axes = rule_.axes,
        .narrow_weights = tap_weights_as<float>(rule_.weights),
        .weights = rule_.weights,
        .value = rule_.value,
        .is_field_wide = !step_.others.empty() && step_.others[0].dtype == DType::float64,
        .block = box_ ? staged_block_ : direct_block(rule_, extents_of(region), is_wide_ || rule_.taps() == 1)};
    for (unsigned t = 0; t < job.times.value; ++t) {
      std::ranges::transform(rule_.axes_at(times.begin + t), job.offsets[t].begin(),
                             [](const RemapAxis& axis) { return axis.row.offset; });
    }
    job.walk_mask = job.block.tile(job.block.walked()) - 1;
    with_sample_type(step_.in_type, [&]<class T>(T) {
      const T sample = to_sample<T>(rule_.value);
      std::memcpy(&job.value_bits, &sample, sizeof sample);
    });
    InSpace<std::int64_t> tiles{};
    for (std::size_t a = 0; a < space_slots.size(); ++a) {
      const RemapAxis& axis = job.axes[a];
      const AxisMap& map = job.maps[a] = axis_map(step_, space_slots[a], axis.border, image, out);
      job.interiors[a] = interior_of(axis, map);
      job.walk_slopes[a] = axis.row.slopes[job.block.walked()];
      tiles[a] = ceil_div(map.out.size(), job.block.tile(static_cast<int>(a)));
      if (a < rule_.first_displaced()) continue;
      const Window field = in[1 + a - rule_.first_displaced()].narrowed(region);
      job.field[a] = field.data;
      for (std::size_t b = 0; b < space_slots.size(); ++b) {
        job.field_strides[b] = field.strides[space_slots[b]] * size_of(field.dtype);
      }
    }
    const Batch::Dimension& fastest = job.batch.dimensions[0];
    const bool is_interleaved = job.batch.rank > 0 && std::abs(fastest.stride.out) < std::abs(job.maps[2].out_stride);
    // Without a field to wait for, the loads are on their way soon enough.
    if (rule_.taps() == 2 && !rule_.displacements.empty()) job.next_taps = next_taps_of(job);
    job.blocks = job.batch.size * job.times.value * tiles[0] * tiles[1] * tiles[2];
    // Any more, and the launch refuses them.
    if (job.blocks > std::numeric_limits<std::int32_t>::max()) return job;
    job.inner_items = Divisor(is_interleaved ? fastest.count : 1);
    job.x_tiles = Divisor(tiles[2]);
    job.y_tiles = Divisor(tiles[1]);
    job.z_tiles = Divisor(tiles[0]);
    job.fastest_items = Divisor(job.batch.rank > 0 ? fastest.count : 1);
    return job;
  }

  Step step_;
  const RemapRule& rule_;
  bool is_wide_;
  RemapBlock staged_block_;
  std::optional<StagedBox> box_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_remap(const Step& step) { return std::make_unique<RemapKernel>(step); }

}  // namespace tamis::cuda
