// Which kernel runs a `Remap`, and in what tiles.
#include "cuda/remap/remap.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>
#include <stdexcept>

#include "core/samples.hpp"
#include "cuda/remap/job.hpp"
#include "cuda/remap/tuning.hpp"
#include "cuda/runtime/limits.hpp"
#include "plan/remap/blend.hpp"

namespace tamis::cuda {

namespace {

constexpr int remap_warp = 32;

/// Moves the threads that a short axis has no use for to the others.
RemapBlock fitted_block(RemapBlock block, const Extents& outputs) {
  const auto is_covered = [&](std::size_t a) { return block.tile(a) >= outputs[space_slots[a]]; };
  int spare = 0;
  for (std::size_t a = 0; a < block.bits.size(); ++a) {
    for (; block.bits[a] > 0 && block.tile(a) / 2 >= outputs[space_slots[a]]; ++spare) --block.bits[a];
  }
  block.has_square_warps = block.has_square_warps && spare == 0;
  for (; spare > 0; --spare) ++block.bits[!is_covered(2) ? 2 : !is_covered(1) ? 1 : !is_covered(0) ? 0 : 2];
  return block;
}

RemapBlock direct_block(const Step& step) {
  const auto& [z, y, x] = remap_rule_of(step).axes;
  const bool is_turned = std::abs(z.row.slopes[2]) + std::abs(y.row.slopes[2]) > tuning::straight_slope;
  const bool is_deep = z.taps > 1 || z.row.slopes[1] != 0 || z.row.slopes[2] != 0 || x.row.slopes[0] != 0;
  const InSpace<int> bits = is_turned ? (is_deep ? tuning::turned_volume_threads : tuning::turned_plane_threads)
                                      : (is_deep ? tuning::straight_volume_threads : tuning::straight_plane_threads);
  return fitted_block({bits, tuning::remap_rows, is_turned}, step.out_extents);
}

/// The most different words that a warp reads from one bank, summed over a few places.
int bank_conflicts(const RemapRule& rule, const RemapBlock& block, const StagedBox& box) {
  int sum = 0;
  for (const double phase : {0.1, 0.45, 0.8}) {
    std::array<std::int64_t, remap_warp> words{};
    for (int lane = 0; lane < remap_warp; ++lane) {
      const auto index = [&](std::size_t a) {
        const MapRow row{rule.axes[a].row.slopes, phase};
        return floor_of(row.at(0, lane >> block.bits[2], lane & ((1 << block.bits[2]) - 1)));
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
    for (std::size_t b = 0; b < box.extents.size(); ++b)
      span += std::abs(rule.axes[a].row.slopes[b]) * (block.tile(b) - 1);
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

// TRIAL
std::array<int, 7> trial() {
  std::array<int, 7> v{};
  if (const char* s = std::getenv("TAMIS_REMAP")) {
    std::sscanf(s, "%d,%d,%d,%d,%d,%d,%d", &v[0], &v[1], &v[2], &v[3], &v[4], &v[5], &v[6]);
  }
  return v;
}

class RemapKernel final : public Kernel {
 public:
  explicit RemapKernel(const Step& step)
      : step_(step),
        rule_(remap_rule_of(step)),
        is_wide_(step.work_type == DType::float64 || working_type(step.in_type) == DType::float64 ||
                 working_type(step.out_type) == DType::float64 || is_field_wide()),
        block_(direct_block(step)) {
    stage();
    // TRIAL
    if (const auto v = trial(); v[0] > 0) {
      block_ = {{v[1], v[2], v[3]}, v[4], v[5] != 0};
      box_ = v[0] == 2 ? box_for(rule_, block_, max_shared_bytes()) : std::nullopt;
      if (v[0] == 2 && !box_) throw std::runtime_error("no box");
      group_ = v[6];
    }
  }

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    Region part = out.region();
    const Interval times = part[slot_t];
    const std::int64_t together = rule_.time_offsets.empty() ? times.size() : 1;
    for (std::int64_t t = times.begin; t < times.end; t += together) {
      part[slot_t] = {t, t + together};
      const RemapJob job = job_for(in, out.narrowed(part));
      if (rule_.slide) {
        launch_sheet(job, *rule_.slide, rule_.taps() == 1, is_wide_, queue.stream);
      } else if (box_) {
        launch_staged_remap(job, *box_, rule_.taps(), queue.stream);
      } else {
        launch_direct_remap(job, rule_.taps(), is_wide_, queue.stream);
      }
    }
  }

 private:
  [[nodiscard]] bool is_field_wide() const { return !step_.others.empty() && step_.others[0].dtype == DType::float64; }

  /// Shared memory pays where each input that is copied there is read several times.
  void stage() {
    const RemapAxis& z = rule_.axes[0];
    const bool is_deep = z.taps > 1;
    const bool keeps_planes = z.row.slopes[1] == 0 && z.row.slopes[2] == 0;
    if (is_wide_ || rule_.slide || !rule_.displacements.empty() || rule_.taps() == 1) return;
    if (is_deep ? rule_.taps() == 2 : !keeps_planes) return;
    RemapBlock block = is_deep ? RemapBlock{tuning::staged_volume_threads, tuning::staged_volume_rows}
                               : RemapBlock{tuning::staged_plane_threads, tuning::staged_plane_rows};
    const std::int64_t most =
        std::min(max_shared_bytes(), is_deep ? tuning::staged_volume_bytes : tuning::staged_plane_bytes);
    for (; block.rows >= 2 && !box_; block.rows /= 2) {
      box_ = box_for(rule_, block, most);
      if (box_) block_ = block;
    }
  }

  [[nodiscard]] RemapJob job_for(Inputs in, const Window& out) const {
    const Window& image = in.front();
    const Region region = out.region();
    RemapJob job{.batch = batch_of(image, out, space_slots),
                 .axes = rule_.axes_at(region[slot_t].begin),
                 .narrow_weights = tap_weights_as<float>(rule_.weights),
                 .weights = rule_.weights,
                 .value = rule_.value,
                 .is_field_wide = is_field_wide(),
                 .block = block_};
    with_sample_type(step_.in_type, [&]<class T>(T) {
      const T sample = to_sample<T>(rule_.value);
      std::memcpy(&job.value_bits, &sample, sizeof sample);
    });
    InSpace<std::int64_t> tiles{};
    for (std::size_t a = 0; a < space_slots.size(); ++a) {
      const RemapAxis& axis = job.axes[a];
      const AxisMap& map = job.maps[a] = axis_map(step_, space_slots[a], axis.border, image, out);
      job.interiors[a] = interior_of(axis, map);
      tiles[a] = ceil_div(map.out.size(), block_.tile(a));
      if (a < rule_.first_displaced()) continue;
      const Window field = in[1 + a - rule_.first_displaced()].narrowed(region);
      job.field[a].data = field.data;
      for (std::size_t b = 0; b < space_slots.size(); ++b) {
        job.field[a].strides_bytes[b] = field.strides[space_slots[b]] * size_of(field.dtype);
      }
    }
    const Batch::Dimension& fastest = job.batch.dimensions[0];
    const bool is_interleaved = job.batch.rank > 0 && std::abs(fastest.stride.out) < std::abs(job.maps[2].out_stride);
    const std::int64_t group = job.axes[0].taps > 1 ? std::min(tiles[0], group_) : 1;
    const std::int64_t groups = ceil_div(tiles[0], group);
    job.blocks = job.batch.size * group * groups * tiles[1] * tiles[2];
    // Any more, and the launch refuses them.
    if (job.blocks > std::numeric_limits<std::int32_t>::max()) return job;
    job.inner_items = Divisor(is_interleaved ? fastest.count : 1);
    job.group_tiles = Divisor(group);
    job.x_tiles = Divisor(tiles[2]);
    job.y_tiles = Divisor(tiles[1]);
    job.groups = Divisor(groups);
    return job;
  }

  Step step_;
  const RemapRule& rule_;
  bool is_wide_;
  RemapBlock block_;
  std::int64_t group_ = tuning::remap_depth_group;
  std::optional<StagedBox> box_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_remap(const Step& step) { return std::make_unique<RemapKernel>(step); }

}  // namespace tamis::cuda
