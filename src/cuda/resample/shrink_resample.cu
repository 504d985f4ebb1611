// Shrinking along y and x, and perhaps z, in one trip through memory.
//
// When an axis shrinks, an input row lies in the windows of only a few outputs. Each thread marches
// down four columns with a sum for each of those in registers, while the next rows are on their way.
// A sum that is complete goes to shared memory, where the x pass takes four rows at a time.
//
// A short z pass comes first: the four loads on their way are then of one row in four planes. Blocks
// of neighbouring planes run side by side, and find those that they share in the cache.
#include <algorithm>
#include <optional>

#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/resample/resampling_table.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

constexpr int threads = 128;
constexpr int columns_per_thread = 4;
constexpr int tile_columns = threads * columns_per_thread;
constexpr int in_flight = 4;
/// Masks of the samples in flight, which lie column by column.
constexpr unsigned rows_in_flight = (1U << in_flight) - 1;
constexpr unsigned every_column = (0xffffffffU >> (32 - in_flight * columns_per_thread)) / rows_in_flight;
/// Rows that the x pass takes at once.
constexpr int band = 4;
/// Holds an unfinished band, and what `in_flight` input rows can complete.
constexpr int ring_rows = 3 * band;
/// The input rows of one block, at most.
constexpr int chunk_rows = 192;
/// Lanczos has this many.
constexpr int most_sums = 6;

/// What an input row does to the open sums, oldest first.
struct alignas(16) RowRole {
  float weights[most_sums];
  /// Bit i: sum i has this row in its window. A zero weight would not do, since 0 * NaN is NaN.
  std::uint16_t users;
  /// The sums that end with this row.
  std::uint16_t completes;
  /// The output whose sum is the oldest.
  int oldest;
};

struct ShrinkShared {
  RowTable<chunk_rows + in_flight> rows;
  RowRole roles[chunk_rows + in_flight];
  float after_y[ring_rows][tile_columns];
  /// Tap by tap. It runs on past the struct.
  float x_weights[4];
};

struct ShrinkWork {
  Batch batch;
  RowTiles tiles;
  AxisMap z;
  AxisMap y;
  AxisMap x;
  ResamplingView<float> z_table;
  ResamplingView<float> y_table;
  ResamplingView<float> x_table;
  /// One for each input row from the first output's first on.
  const RowRole* roles;
  std::int64_t first_role;
  int x_taps;
  float value;
  int chunk;
  unsigned chunks;
  /// Of the output. Without a z pass, they are in the batch.
  unsigned planes;
};

/// Makes `rows` rows of the tile from a band of the ring.
__device__ __forceinline__ void resample_rows(const ShrinkWork& work, int width, const float (*after_y)[tile_columns],
                                              const float* x_weights, std::byte* out, int rows) {
  const int channels = work.tiles.channels;
  for (int column = threadIdx.x; column < width * channels; column += threads) {
    const int pixel = pixel_of(column, channels);
    const int channel = column - pixel * channels;
    const auto [first, taps] = reinterpret_cast<const int2*>(x_weights + work.x_taps * round_up(width, 2))[pixel];
    const float* samples = after_y[0] + first + channel;
    const float* weights = x_weights + pixel;
    float sums[band] = {};
#pragma unroll 4
    for (int k = 0; k < taps; ++k, samples += channels, weights += width) {
#pragma unroll
      for (int i = 0; i < band; ++i) sums[i] = fmaf(*weights, samples[i * tile_columns], sums[i]);
    }
    store_line(out + channel * work.tiles.channel_stride.out + pixel * work.x.out_stride, work.y.out_stride,
               work.batch.out_type, sums, rows);
  }
}

/// The planes that one output plane is made from.
struct Planes {
  Planes() = default;

  __device__ Planes(const ShrinkWork& work, std::int64_t output) {
    const Support support = work.z_table.supports[output];
    count = static_cast<int>(support.count);
#pragma unroll
    for (int k = 0; k < in_flight; ++k) {
      const std::int64_t offset = work.z.in_offset(support.first + min(k, count - 1));
      offsets[k] = is_missing(offset) ? 0 : offset;
      constant_bits |= (is_missing(offset) ? 1U : 0U) << k;
      weights[k] = k < count ? __ldg(work.z_table.weights + k * work.z_table.outputs + output) : 0.0F;
    }
  }

  [[nodiscard]] __device__ float sum(const float* samples) const {
    float total = weights[0] * samples[0];
#pragma unroll
    for (int k = 1; k < in_flight; ++k) {
      if (k < count) total = fmaf(weights[k], samples[k], total);
    }
    return total;
  }

  std::int64_t offsets[in_flight];
  float weights[in_flight];
  int count;
  unsigned constant_bits = 0;
};

template <int open_sums, bool has_z>
__global__ void __launch_bounds__(threads, 5) shrink_kernel(const __grid_constant__ ShrinkWork work) {
  auto& shared = *shared_memory<ShrinkShared>();
  constexpr int rows_at_once = has_z ? 1 : in_flight;
  const auto [tile_index, part, item] = work.tiles.place(blockIdx.x, work.chunks * work.planes);
  const unsigned chunk = has_z ? part / work.planes : part;
  const std::int64_t plane = work.z.out.begin + (has_z ? part % work.planes : 0);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t top = work.y.out.begin + std::int64_t{chunk} * work.chunk;
  const int height = clipped(work.chunk, work.y, top);
  const Interval rows = work.y_table.reach(top, height);
  const int row_count = static_cast<int>(rows.size());
  const std::int64_t left = work.x.out.begin + std::int64_t{tile_index} * work.tiles.width;
  const int width = clipped(work.tiles.width, work.x, left);
  const Interval pixels = work.x_table.reach(left, width);

  const int channels = work.tiles.channels;

  const std::byte* addresses[columns_per_thread];
  const std::byte* shared_column = nullptr;
  unsigned constant_columns = 0;
#pragma unroll
  for (int c = 0; c < columns_per_thread; ++c) {
    const Column column =
        tile_column(work.batch.in + offsets.in, work.tiles, work.x, pixels, c * threads + threadIdx.x);
    addresses[c] = column.address;
    if (threadIdx.x / in_flight % columns_per_thread == c) shared_column = column.address;
    constant_columns |= (column.constant_bits & rows_in_flight) << c * in_flight;
  }
  shared.rows.fill(work.y, rows.begin, row_count + in_flight, rows);
  __syncthreads();

  Prefetch<in_flight, columns_per_thread> next;
  const Planes planes = has_z ? Planes(work, plane) : Planes();
  const auto fetch = [&](int row) {
    if constexpr (has_z) {
      alignas(16) std::int64_t places[in_flight];
#pragma unroll
      for (int k = 0; k < in_flight; ++k) places[k] = planes.offsets[k] + shared.rows.offsets[row];
      next.start(addresses, places, work.batch.in_type);
    } else {
      next.start(addresses, shared.rows.offsets + row, work.batch.in_type);
      // The lanes share out the samples that come next.
      const int ahead = row + in_flight + threadIdx.x % in_flight;
      if (ahead < row_count) prefetch(shared_column + shared.rows.offsets[ahead]);
    }
  };
  fetch(0);

  for (int i = threadIdx.x; i < row_count + in_flight; i += threads) {
    shared.roles[i] = i < row_count ? work.roles[rows.begin - work.first_role + i] : RowRole{};
  }
  for (int pixel = threadIdx.x; pixel < width; pixel += threads) {
    const Support support = work.x_table.supports[left + pixel];
#pragma unroll 4
    for (int k = 0; k < work.x_taps; ++k) {
      shared.x_weights[k * width + pixel] = __ldg(work.x_table.weights + k * work.x_table.outputs + left + pixel);
    }
    reinterpret_cast<int2*>(shared.x_weights + work.x_taps * round_up(width, 2))[pixel] = {
        static_cast<int>(support.first - pixels.begin) * channels, static_cast<int>(support.count)};
  }
  __syncthreads();

  std::byte* const out =
      work.batch.out + offsets.out + work.z.out_offset(plane) + work.y.out_offset(top) + work.x.out_offset(left);
  float sums[open_sums][columns_per_thread] = {};
  // Earlier outputs may still be open at the first row. They are summed like the others, and dropped.
  int made = static_cast<int>(shared.roles[0].oldest - top);
  int stored = 0;
  for (int row = 0; row < row_count; row += rows_at_once) {
    float values[columns_per_thread * in_flight];
    unsigned constant_rows = shared.rows.constant_bits(row);
    if (has_z) constant_rows = (constant_rows & 1) != 0 ? rows_in_flight : planes.constant_bits;
    next.convert(values, work.batch.in_type, constant_columns | (constant_rows & rows_in_flight) * every_column,
                 work.value);
    if (row + rows_at_once < row_count) fetch(row + rows_at_once);
    if constexpr (has_z) {
#pragma unroll
      for (int c = 0; c < columns_per_thread; ++c) values[c * in_flight] = planes.sum(values + c * in_flight);
    }

#pragma unroll
    for (int r = 0; r < rows_at_once; ++r) {
      const RowRole role = shared.roles[row + r];
#pragma unroll
      for (int s = 0; s < open_sums; ++s) {
        if ((role.users >> s & 1) == 0) continue;
#pragma unroll
        for (int c = 0; c < columns_per_thread; ++c)
          sums[s][c] = fmaf(role.weights[s], values[c * in_flight + r], sums[s][c]);
      }
#pragma unroll 1
      for (int left_over = role.completes; left_over > 0; --left_over, ++made) {
        float* const ring = shared.after_y[static_cast<unsigned>(max(made, 0)) % ring_rows] + threadIdx.x;
#pragma unroll
        for (int c = 0; c < columns_per_thread; ++c) {
          ring[c * threads] = sums[0][c];
#pragma unroll
          for (int s = 0; s < open_sums; ++s) sums[s][c] = s + 1 < open_sums ? sums[s + 1][c] : 0.0F;
        }
      }
    }

    const int ready = made >= height ? height : made & -band;
    if (ready <= stored) continue;
    __syncthreads();
    for (; stored < ready; stored += band) {
      resample_rows(work, width, shared.after_y + stored % ring_rows, shared.x_weights,
                    out + stored * work.y.out_stride, height - stored);
    }
    __syncthreads();
  }
}

/// The role of each input row; nothing if the kernel's registers or its ring could not hold what some rows do.
std::optional<std::vector<RowRole>> roles_of(const Resampling& rule) {
  const std::int64_t first = rule.first.front();
  std::vector<RowRole> roles(rule.first.back() + rule.count.back() - first);
  std::size_t oldest = 0;
  for (std::int64_t i = 0; i < std::ssize(roles); ++i) {
    RowRole& role = roles[i];
    role.oldest = static_cast<int>(oldest);
    for (std::size_t j = oldest; j < rule.first.size() && rule.first[j] <= first + i; ++j) {
      if (j - oldest == most_sums) return std::nullopt;
      const std::int64_t tap = first + i - rule.first[j];
      role.weights[j - oldest] = static_cast<float>(rule.weights[j * rule.taps + tap]);
      role.users |= 1U << (j - oldest);
      role.completes += tap == rule.count[j] - 1 ? 1 : 0;
    }
    oldest += role.completes;
    int completed = 0;
    for (std::int64_t r = std::max<std::int64_t>(i + 1 - in_flight, 0); r <= i; ++r) completed += roles[r].completes;
    if (completed + band - 1 > ring_rows) return std::nullopt;
  }
  return roles;
}

template <bool has_z>
auto kernel_for(unsigned users) {
  return users < 1U << 2   ? shrink_kernel<2, has_z>
         : users < 1U << 4 ? shrink_kernel<4, has_z>
                           : shrink_kernel<most_sums, has_z>;
}

class ShrinkResample final : public UnaryKernel {
 public:
  explicit ShrinkResample(const Step& step)
      : ShrinkResample(step, *roles_of(*resampling_along(std::get<Passes>(step.rule), slot_y)), {}) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const int channels = widest_with_channels_ > 0 ? interleaved_channels(in, out, interleaved_channels(step_)) : 1;
    const int widest = channels > 1 ? widest_with_channels_ : widest_;
    // Rounding a narrow tile down would leave too many of the threads without a column.
    const int granule = widest < warp_size ? 1 : 8;
    const auto [batch, tiles] = has_z() ? tile_layout(in, out, {slot_z, slot_y}, channels, widest, granule)
                                        : tile_layout(in, out, {slot_y}, channels, widest, granule);
    const AxisMap z = has_z() ? axis_map(step_, passes_, slot_z, in, out) : AxisMap{};
    const Resampling& x_rule = *resampling_along(passes_, slot_x);
    const Resampling& y_rule = *resampling_along(passes_, slot_y);
    const AxisMap y = axis_map(step_, passes_, slot_y, in, out);
    const std::int64_t blocks = batch.size * tiles.count * z.out.size();
    const std::int64_t start_cost = (y_rule.taps + 24) * step_.out_extents[slot_y] / step_.in_extents[slot_y];
    const auto [chunk, chunks] = best_chunks({y.out.size(), start_cost, 1, tallest_}, blocks, resident_);
    launch(kernel_, {blocks * chunks, threads, shared_bytes_, queue.stream},
           {batch, tiles, z, y, axis_map(step_, passes_, slot_x, in, out), z_rule_.view(table_), y_rule_.view(table_),
            x_rule_.view(table_), table_.data<RowRole>(roles_), y_rule.first.front(), static_cast<int>(x_rule.taps),
            static_cast<float>(passes_.value), chunk, chunks, static_cast<unsigned>(z.out.size())});
    table_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return table_.bytes();
  }

 private:
  ShrinkResample(const Step& step, const std::vector<RowRole>& roles, TableBuilder builder)
      : step_(step),
        passes_(std::get<Passes>(step.rule)),
        z_rule_(resampling_along(passes_, slot_z), builder),
        y_rule_(resampling_along(passes_, slot_y), builder),
        x_rule_(resampling_along(passes_, slot_x), builder),
        roles_(builder.add(roles)),
        table_(builder.bytes()) {
    const Resampling& x_rule = *resampling_along(passes_, slot_x);
    const Resampling& y_rule = *resampling_along(passes_, slot_y);
    const unsigned users = std::ranges::max(roles, {}, &RowRole::users).users;
    kernel_ = has_z() ? kernel_for<true>(users) : kernel_for<false>(users);
    tallest_ = most_outputs(y_rule, chunk_rows, chunk_rows);
    widest_ = most_outputs(x_rule, tile_columns, tile_columns);
    widest_with_channels_ = most_outputs(x_rule, tile_columns / interleaved_channels(step), widest_);
    shared_bytes_ = sizeof(ShrinkShared) + (x_rule.taps + 2) * round_up(widest_, 2) * sizeof(float);
    resident_ = resident_blocks(reinterpret_cast<const void*>(kernel_), threads, shared_bytes_);
  }

  [[nodiscard]] bool has_z() const { return passes_.along[slot_z] != nullptr; }

  Step step_;
  Passes passes_;
  PackedResampling<float> z_rule_;
  PackedResampling<float> y_rule_;
  PackedResampling<float> x_rule_;
  std::int64_t roles_;
  DeviceTable table_;
  void (*kernel_)(ShrinkWork) = nullptr;
  int tallest_ = 0;
  int widest_ = 0;
  int widest_with_channels_ = 0;
  std::int64_t shared_bytes_ = 0;
  std::int64_t resident_ = 0;
};

bool takes(const Step& step) {
  if (!std::holds_alternative<Passes>(step.rule)) return false;
  Step in_plane = step;
  auto& passes = std::get<Passes>(in_plane.rule);
  if (passes.along[slot_z]) {
    const Resampling* const z_rule = resampling_along(passes, slot_z);
    if (z_rule == nullptr || z_rule->taps > in_flight || step.out_extents[slot_z] >= step.in_extents[slot_z])
      return false;
    passes.along[slot_z] = nullptr;
  }
  if (!banded_resample.takes(in_plane)) return false;
  const Resampling* const x_rule = resampling_along(passes, slot_x);
  const Resampling* const y_rule = resampling_along(passes, slot_y);
  if (x_rule == nullptr || y_rule == nullptr || step.out_extents[slot_x] > step.in_extents[slot_x]) return false;
  const bool weights_fit = x_rule->taps * most_outputs(*x_rule, tile_columns, tile_columns) <= 8 * tile_columns;
  return weights_fit && y_rule->taps <= chunk_rows / 2 && step.out_extents[slot_y] < step.in_extents[slot_y] &&
         roles_of(*y_rule).has_value();
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<ShrinkResample>(step); }

}  // namespace

const Family shrink_resample{takes, prepare};

}  // namespace tamis::cuda
