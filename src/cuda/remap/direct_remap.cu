// Each thread reads the taps of its outputs where they lie. A warp's outputs lie so that their taps follow a row of the
// input, in whatever direction the map turns that, and so come from few cache lines. The results gather in shared
// memory, and go out by rows.
//
// Away from the ends of the window a tap is a fixed step from the first, and several outputs are under way at once.
#include "cuda/remap/places.cuh"
#include "cuda/remap/tuning.hpp"

namespace tamis::cuda {

namespace {

/// Out of line, since with mirrors and periods it is long.
__device__ __noinline__ std::int64_t offset_beyond(const AxisMap& map, std::int64_t index) {
  return map.in_offset(index);
}

__device__ __forceinline__ std::int64_t tap_offset(const AxisMap& map, std::int64_t index) {
  return map.in.first.contains(index) ? (index - map.in.first.begin) * map.in_stride : offset_beyond(map, index);
}

/// What an output is until it is stored: the working type, or with one tap the bits of a sample.
template <class Cell>
__device__ __forceinline__ Cell constant_cell(const RemapJob& job) {
  return std::is_integral_v<Cell> ? static_cast<Cell>(job.value_bits) : static_cast<Cell>(job.value);
}

__device__ __forceinline__ std::uint64_t load_bits(const std::byte* address, DType dtype) {
  std::uint64_t bits;
  with_bits(dtype, [&](auto word) { bits = *reinterpret_cast<const decltype(word)*>(address); });
  return bits;
}

template <class Cell, int taps, bool is_deep>
__device__ __forceinline__ Cell cell_anywhere(const RemapJob& job, const std::byte* in,
                                              const InSpace<double>& position) {
  if (!has_place(job, position)) return constant_cell<Cell>(job);
  InSpace<double> wholes;
  std::int64_t offsets[3][taps];
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    wholes[a] = floor(position[a]);
    const std::int64_t first = static_cast<std::int64_t>(wholes[a]) - job.axes[a].before();
#pragma unroll
    for (int k = 0; k < (a > 0 || is_deep ? taps : 1); ++k) {
      offsets[a][k] = tap_offset(job.maps[a], first + (job.axes[a].taps > 1 ? k : 0));
    }
  }
  if constexpr (taps == 1) {
    const std::int64_t offset = offsets[0][0] + offsets[1][0] + offsets[2][0];
    return is_missing(offset) ? job.value_bits : load_bits(in + offset, job.batch.in_type);
  } else {
    InSpace<Cell> fractions;
#pragma unroll
    for (int a = 0; a < 3; ++a) fractions[a] = FixedPosition<Cell>(position[a], fixed_span - wholes[a]).fraction;
    Cell result;
    with_type<Cell>(job.batch.in_type, [&](auto type) {
      result = blend<taps, is_deep>(tap_weights_of<Cell>(job), fractions, [&](int i, int j, int k) {
        const std::int64_t offset = offsets[0][i] + offsets[1][j] + offsets[2][k];
        return is_missing(offset) ? static_cast<Cell>(job.value) : load_as<Cell, decltype(type)>(in + offset);
      });
    });
    return isfinite(result) ? result : weigh_at<Cell>(job, in, position[0], position[1], position[2]);
  }
}

/// A bit for each of a thread's steps.
struct LeftSteps {
  /// Those whose outputs are the constant.
  unsigned placeless = 0;
  /// Those whose taps meet the border, or whose blends may not be finite.
  unsigned awkward = 0;
};

/// A thread's part in the first half of the kernel, which fills the cells.
template <class Cell, int taps, bool is_deep, bool has_field>
class CellMaker {
 public:
  __device__ __forceinline__ CellMaker(const RemapJob& job, const RemapTile& tile, unsigned thread)
      : job_(job),
        walk_(job, tile, thread),
        in_(tile.in),
        first_cell_(walk_.offset(job.block.pitches())),
        cell_step_(job.block.walked() == 1 ? job.block.pitches()[1] : 1),
        first_move_(walk_.offset(job.field_strides)) {
#pragma unroll
    for (int a = 0; a < 3; ++a) first_move_ += tile.corner[a] * job.field_strides[a];
    const auto& [z, y, x] = job.interiors;
    origin_ = in_ + (z.offset + y.offset + x.offset);
    y_length_ = y.length;
    if (!is_deep) {
      const unsigned plane = FixedPosition<float>(walk_.position<false>(0)[0], z.bias).whole;
      origin_ += std::int64_t{static_cast<int>(plane)} * z.stride_bytes;
      if (plane >= z.length) y_length_ = 0;
    }
    // Otherwise the compiler adds its terms anew for each output.
    asm("" : "+l"(origin_));
  }

  [[nodiscard]] __device__ __forceinline__ Cell& cell(int step) const {
    return shared_memory<Cell>()[first_cell_ + walk_.index(step) * cell_step_];
  }

  __device__ __forceinline__ void make_anywhere(int step) const {
    InSpace<double> position[1];
    locate(step, position);
    cell(step) = cell_anywhere<Cell, taps, is_deep>(job_, in_, position[0]);
  }

  /// Makes those of `n` outputs that lie in the interior, and notes the others.
  template <int n>
  __device__ __forceinline__ void make_interior(int step, LeftSteps& left) const {
    InSpace<double> positions[n];
    locate(step, positions);
    const std::byte* firsts[n];
    InSpace<Fraction> fractions[n];
    unsigned others = 0;
#pragma unroll
    for (int r = 0; r < n; ++r) {
      bool is_inside = true;
      firsts[r] = origin_;
#pragma unroll
      for (int a = is_deep ? 0 : 1; a < 3; ++a) {
        const Interior& interior = job_.interiors[a];
        const FixedPosition<Fraction> fixed(positions[r][a], interior.bias);
        is_inside &= fixed.whole < (a == 1 ? y_length_ : interior.length);
        fractions[r][a] = fixed.fraction;
        firsts[r] += std::int64_t{static_cast<int>(fixed.whole)} * interior.stride_bytes;
      }
      others |= is_inside ? 0 : 1U << r;
    }
    // Otherwise it keeps every comparison.
    asm("" : "+r"(others));
    constexpr unsigned all = (1U << n) - 1;
    if (others != 0) {
      unsigned placed = 0;
#pragma unroll
      for (int r = 0; r < n; ++r) {
        // If any output is inside, the origin has its taps too, and stands in for the others.
        if ((others >> r & 1) != 0) firsts[r] = origin_;
        placed |= has_place(job_, positions[r]) ? 1U << r : 0;
      }
      left.awkward |= (others & placed) << step;
      left.placeless |= (others & ~placed) << step;
      if (others == all) return;
    }
    if (is_deep && job_.next_taps != 0) {
#pragma unroll
      for (int r = 0; r < n; ++r) prefetch(firsts[r] + job_.next_taps);
    }
    Cell results[n];
    gather(firsts, fractions, results);
    Cell sum = 0;
#pragma unroll
    for (int r = 0; r < n; ++r) sum += cell(step + r) = results[r];
    if constexpr (taps > 1) left.awkward |= isfinite(sum) ? 0 : all << step;
  }

  [[nodiscard]] __device__ __forceinline__ bool is_wanted(int step) const { return walk_.index(step) < walk_.end; }

 private:
  using Fraction = std::conditional_t<taps == 1, float, Cell>;

  template <int n>
  __device__ __forceinline__ void locate(int step, InSpace<double> (&positions)[n]) const {
    double moves[n][3]{};
    // Where there is a field, threads walk along y and do not wrap around.
    const std::int64_t stride = job_.field_strides[1];
    const std::int64_t first = first_move_ + walk_.index(step) * stride;
    const int count = walk_.end - walk_.index(step);
    const auto load_moves = [&](auto type) {
      using T = decltype(type);
      T loaded[n][3]{};
#pragma unroll
      for (int i = 0; i < 3 * n; ++i) {
        const std::byte* const field = job_.field[i % 3];
        if ((is_deep || i % 3 > 0) && field != nullptr && i / 3 < count) {
          // It is read once, and leaves the cache to the image.
          loaded[i / 3][i % 3] = __ldcs(reinterpret_cast<const T*>(field + (first + i / 3 * stride)));
        }
      }
#pragma unroll
      for (int i = 0; i < 3 * n; ++i) moves[i / 3][i % 3] = loaded[i / 3][i % 3];
    };
    if (has_field && job_.field[2] != nullptr) {
      // The lanes share out the rows that come next.
      if (step + n < (1 << job_.block.walk_bits) && count >= 2 * n) {
#pragma unroll
        for (int a = is_deep ? 0 : 1; a < 3; ++a) {
          if (job_.field[a] != nullptr) prefetch(job_.field[a] + (first + (n + threadIdx.x % n) * stride));
        }
      }
      job_.is_field_wide ? load_moves(double{}) : load_moves(float{});
    }
#pragma unroll
    for (int r = 0; r < n; ++r) {
      positions[r] = walk_.position<is_deep>(walk_.index(step + r));
#pragma unroll
      for (int a = is_deep ? 0 : 1; a < 3 && has_field; ++a) positions[r][a] += moves[r][a];
    }
  }

  template <int n>
  __device__ __forceinline__ void gather(const std::byte* const (&firsts)[n], const InSpace<Fraction> (&fractions)[n],
                                         Cell (&results)[n]) const {
    const DType dtype = job_.batch.in_type;
    if constexpr (taps == 1) {
      with_bits(dtype, [&](auto word) {
#pragma unroll
        for (int r = 0; r < n; ++r) results[r] = *reinterpret_cast<const decltype(word)*>(firsts[r]);
      });
    } else {
      const InSpace<Interior>& axes = job_.interiors;
      const auto blend_all = [&](auto type, int x_step) {
#pragma unroll
        for (int r = 0; r < n; ++r) {
          results[r] = blend<taps, is_deep>(tap_weights_of<Cell>(job_), fractions[r], [&](int i, int j, int k) {
            const std::byte* const row = firsts[r] + (std::int64_t{i * axes[0].tap_bytes} + j * axes[1].tap_bytes);
            return load_as<Cell, decltype(type)>(row + k * x_step);
          });
        }
      };
      // With a step that is known here, the taps of a row share their address.
      constexpr DType own = std::is_same_v<Cell, float> ? DType::float32 : DType::float64;
      if (dtype == own && axes[2].tap_bytes == sizeof(Cell)) return blend_all(Cell{}, sizeof(Cell));
      with_type<Cell>(dtype, [&](auto type) { blend_all(type, axes[2].tap_bytes); });
    }
  }

  const RemapJob& job_;
  RemapWalk walk_;
  const std::byte* in_;
  int first_cell_;
  int cell_step_;
  /// In bytes, of index 0.
  std::int64_t first_move_;
  /// The first tap of the interior, or of the thread's plane of it. `y_length_` is 0 if that plane is not in it.
  const std::byte* origin_;
  unsigned y_length_;
};

/// The whole block calls it. The awkward outputs tend to be all the steps of a few threads, or one step of many, so
/// they are dealt out anew. It works out their places afresh, so that the loop before the call need keep nothing for
/// it.
template <class Cell, int taps, bool is_deep>
__device__ __noinline__ void make_awkward_cells(const RemapJob& job, unsigned own_steps) {
  __shared__ unsigned awkward[1 << tuning::remap_thread_bits];
  awkward[threadIdx.x] = own_steps;
  __syncthreads();
  const auto owner_of = [](int step) { return (threadIdx.x + 9 * step) & (blockDim.x - 1); };
  unsigned steps = 0;
  for (int step = 0; step < 1 << job.block.walk_bits; ++step) steps |= awkward[owner_of(step)] & 1U << step;
#pragma unroll 1
  for (; steps != 0; steps &= steps - 1) {
    const int step = first_step(steps);
    const CellMaker<Cell, taps, is_deep, true> maker(job, RemapTile(job), owner_of(step));
    if (maker.is_wanted(step)) maker.make_anywhere(step);
  }
  __syncthreads();
}

/// Here a thread keeps its z and x, and goes down y.
template <class Cell>
__device__ __forceinline__ void store_cells(const RemapJob& job, const RemapTile& tile) {
  const RemapBlock& block = job.block;
  const int y_bits = block.tile_bits(1) - block.walk_bits;
  const int thread = static_cast<int>(threadIdx.x);
  const int x = thread & (block.tile(2) - 1);
  const int y = (thread >> block.tile_bits(2) & ((1 << y_bits) - 1)) << block.walk_bits;
  const int z = thread >> (block.tile_bits(2) + y_bits);
  if (z >= tile.extents[0] || x >= tile.extents[2]) return;
  const int count = min(tile.extents[1] - y, 1 << block.walk_bits);
  const InSpace<int> pitches = block.pitches();
  const Cell* cell = shared_memory<Cell>() + (z * pitches[0] + y * pitches[1] + x);
  std::byte* out = tile.out + (z * job.maps[0].out_stride + y * job.maps[1].out_stride + x * job.maps[2].out_stride);
  const auto store_all = [&](auto type) {
    using T = decltype(type);
#pragma unroll 4
    for (int r = 0; r < count; ++r, cell += pitches[1], out += job.maps[1].out_stride) {
      if constexpr (std::is_integral_v<Cell>) {
        *reinterpret_cast<T*>(out) = static_cast<T>(*cell);
      } else {
        store_as<T>(out, *cell);
      }
    }
  };
  if constexpr (std::is_integral_v<Cell>) {
    with_bits(job.batch.out_type, store_all);
  } else {
    with_type<Cell>(job.batch.out_type, store_all);
  }
}

template <class Cell, int taps, bool is_deep, bool has_field>
__global__ void __launch_bounds__(1 << tuning::remap_thread_bits, taps == 4 && is_deep   ? 2
                                                                  : taps == 4 || is_deep ? 3
                                                                                         : 4)
    direct_remap_kernel(const __grid_constant__ RemapJob job) {
  constexpr int together = std::is_same_v<Cell, double> || (taps == 4 && is_deep) ? 1
                           : taps == 4                                            ? 2
                                                                                  : 1 << tuning::least_walk_bits;
  const RemapTile tile(job);
  const CellMaker<Cell, taps, is_deep, has_field> maker(job, tile, threadIdx.x);
  LeftSteps left;
#pragma unroll 1
  for (int step = 0; step < 1 << job.block.walk_bits; step += together)
    maker.template make_interior<together>(step, left);
  const Cell constant = constant_cell<Cell>(job);
#pragma unroll 1
  for (unsigned steps = left.placeless; steps != 0; steps &= steps - 1) maker.cell(first_step(steps)) = constant;
  if (__syncthreads_or(left.awkward != 0) != 0) make_awkward_cells<Cell, taps, is_deep>(job, left.awkward);
  store_cells<Cell>(job, tile);
}

template <int taps, bool is_deep>
auto direct_kernel_for(bool is_wide, bool has_field) {
  if (is_wide) return direct_remap_kernel<double, taps, is_deep, true>;
  // The field hardly adds to the 64 taps of a volume.
  return has_field ? direct_remap_kernel<float, taps, is_deep, true> : direct_remap_kernel < float, taps, is_deep,
         taps == 4 && is_deep > ;
}

}  // namespace

void launch_direct_remap(const RemapJob& job, int taps, bool is_wide, Stream stream) {
  const bool is_deep = !keeps_planes(job.axes[0]);
  const auto kernel_for = taps == 2 ? (is_deep ? direct_kernel_for<2, true> : direct_kernel_for<2, false>)
                                    : (is_deep ? direct_kernel_for<4, true> : direct_kernel_for<4, false>);
  const std::int64_t cells = std::int64_t{job.block.pitches()[0]} * job.block.tile(0);
  launch(taps == 1 ? direct_remap_kernel<std::uint64_t, 1, true, true> : kernel_for(is_wide, job.field[2] != nullptr),
         {job.blocks, job.block.threads(), cells * (taps == 1 || is_wide ? 8 : 4), stream}, job);
}

}  // namespace tamis::cuda
