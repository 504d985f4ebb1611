// Filters along one slow axis (called y here) and x, on the tensor cores (tensor_pass.hpp), in one trip through memory.
//
// A block marches along y, and stages each band of rows in shared memory. A warp filters its columns of that along x.
// The results come out in the order in which the y pass takes them, so the window stays in registers.
#include <algorithm>

#include "cuda/filter/aligned_rows.cuh"
#include "cuda/filter/dense_rows.cuh"
#include "cuda/filter/tensor_pass.cuh"
#include "cuda/filter/tensor_weights.hpp"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

using namespace tensor;

constexpr int longest_band = 2 * side;
constexpr int warps = 4;
constexpr int threads = warps * warp_size;

template <int diagonals, class Inputs, class Outputs>
struct TensorPlaneShared {
  RowTable<tuning::tensor_plane_chunk + round_up(tuning::tensor_plane_taps, longest_band) + 1> rows;
  alignas(128) SharedTile x_weights[diagonals];
  SharedTile y_weights[diagonals];
  Outputs::Staged results;
  Inputs::Staged staged;
};

struct TensorPlaneWork {
  Batch batch;
  RowTiles tiles;
  tensor::Axis y;
  tensor::Axis x;
  float value;
  int chunk;
  unsigned chunks;
};

/// The outputs of a block, from a multiple of `side` on along both axes.
struct Outline {
  std::byte* corner;
  std::int64_t left;
  int first_row;
  int height;
};

/// Stores in any layout. Each warp turns its tiles, so that a lane has a column.
class Columns {
 public:
  using Staged = Turntable[warps];

  __device__ Columns(const TensorPlaneWork& work, const Outline& outline, Staged& staged)
      : work_(work),
        turntable_(staged[threadIdx.x / warp_size]),
        out_(outline.corner + threadIdx.x * work.x.map.out_stride),
        first_(outline.first_row),
        end_(work.x.map.out.contains(outline.left + threadIdx.x) ? outline.height : 0) {}

  /// The warp's two tiles, from that row on.
  __device__ __forceinline__ void take(const Floats (&sums)[2], int row) {
    float column[side];
    turntable_.turn(sums[0], sums[1], column);
    store_between(out_, work_.y.map.out_stride, work_.batch.out_type, column, first_ - row, end_ - row);
    out_ += side * work_.y.map.out_stride;
  }

  __device__ __forceinline__ void flush(int /*row*/) {}

 private:
  const TensorPlaneWork& work_;
  Turntable& turntable_;
  std::byte* out_;
  int first_;
  int end_;
};

/// Stores dense rows of uint16 that start with a tile, through two bands by turns.
class WholeRows {
  using Rows = DenseRows<std::uint16_t, threads, side>;

 public:
  using Staged = Rows::Band[2];

  __device__ WholeRows(const TensorPlaneWork& work, const Outline& outline, Staged& staged)
      : staged_(staged),
        rows_(outline.corner, work.y.map, clipped(threads, work.x.map, outline.left)),
        first_(outline.first_row),
        end_(outline.height) {}

  __device__ __forceinline__ void take(const Floats (&sums)[2], int row) {
    const int column = threadIdx.x / warp_size * warp_size + threadIdx.x % warp_size / 4;
#pragma unroll
    for (int r = 0; r < 4; ++r) {
      std::uint16_t* const to = rows_.place(staged_[row / side % 2], threadIdx.x % 4 * 2 + r % 2 + r / 2 * 8) + column;
#pragma unroll
      for (int i = 0; i < 4; ++i) to[8 * i] = from_work<std::uint16_t>(sums[i / 2][i % 2 * 2 + r % 2 + r / 2 * 4]);
    }
  }

  /// What has been taken from that row on, once the block has synchronised.
  __device__ __forceinline__ void flush(int row) { rows_.store(staged_[row / side % 2], first_ - row, end_ - row); }

 private:
  Staged& staged_;
  Rows rows_;
  int first_;
  int end_;
};

/// Stages samples of any type and layout. Each lane splits a piece of several columns.
template <int diagonals>
class Pieces {
  static constexpr int columns = ceil_div(threads + (diagonals - 1) * side, warp_size);
  /// Each warp stages a piece of every column of the band.
  static constexpr int piece = longest_band / warps;

 public:
  static constexpr int band = longest_band;
  static constexpr int blocks = 2;
  using Staged = SharedTile[band / side][columns * warp_size / side];

  __device__ Pieces(const TensorPlaneWork& work, const std::byte* plane, std::int64_t left, Staged& staged)
      : work_(work), staged_(staged) {
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      const std::int64_t x = left - work.x.anchor + i * warp_size + threadIdx.x % warp_size;
      const Column column(plane, work.x.map.in_offset(nearest_in(work.x.reach(), x)));
      from_[i] = column.address;
      constant_columns_ |= column.constant_bits & 1U << i;
    }
  }

  __device__ __forceinline__ void fetch(int /*row*/, const std::int64_t* offsets) {
    next_.start(from_, offsets + first_row(), work_.batch.in_type);
  }

  /// The block then synchronises.
  __device__ __forceinline__ void stage(unsigned constant_rows) {
    float values[columns * piece];
    next_.take(values, work_.batch.in_type);
    if ((constant_rows | constant_columns_) != 0 || work_.x.scale_in != 1) {
#pragma unroll
      for (int i = 0; i < columns * piece; ++i) {
        const unsigned is_constant = (constant_rows >> first_row() >> i % piece | constant_columns_ >> i / piece) & 1;
        values[i] = (is_constant != 0 ? work_.value : values[i]) * work_.x.scale_in;
      }
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < columns; ++i) {
      SharedTile& tile = staged_[first_row() / side][2 * i + threadIdx.x / side % 2];
      tile.store(first_row() / piece % 2 * side + threadIdx.x % side, split(values + i * piece));
    }
  }

  /// As a right factor. Rows count from the start of the march, and tiles from the warp's first.
  [[nodiscard]] __device__ __forceinline__ Halves tile(int row, int across) const {
    const SharedTile& own = staged_[row / side % 2][threadIdx.x / warp_size * 2 + across];
    return own.factor<Factor::right>(threadIdx.x % warp_size);
  }

 private:
  static __device__ unsigned first_row() { return threadIdx.x / warp_size * piece; }

  const TensorPlaneWork& work_;
  Staged& staged_;
  const std::byte* from_[columns];
  unsigned constant_columns_ = 0;
  Prefetch<piece, columns> next_;
};

/// Stages what an earlier pass has made as it is, in two bands by turns. Each warp splits what it takes.
template <int diagonals>
class Vectors {
  static constexpr int columns = threads + (diagonals - 1) * side;
  using Rows = AlignedRows<threads, side, columns>;

 public:
  static constexpr int band = side;
  static constexpr int blocks = diagonals <= 3 ? 4 : 3;
  struct Staged {
    /// Four rows of eight floats use different banks.
    alignas(16) float bands[2][band][round_up(columns, warp_size) + 8];
    Rows::Edges edges;
  };

  __device__ Vectors(const TensorPlaneWork& work, const std::byte* plane, std::int64_t left, Staged& staged)
      : staged_(staged), rows_(plane, work.x.map, left - work.x.anchor, reach_of(work.x, left), staged.edges) {
    // Columns that weigh 0 have to be finite.
    for (int i = threadIdx.x; i < sizeof staged.bands / 16; i += threads)
      reinterpret_cast<uint4*>(staged.bands)[i] = {};
  }

  __device__ __forceinline__ void fetch(int row, const std::int64_t* offsets) {
    rows_.start(offsets, staged_.bands[row / band % 2]);
  }

  __device__ __forceinline__ void stage(unsigned /*constant_rows*/) { wait_for_copies(); }

  [[nodiscard]] __device__ __forceinline__ Halves tile(int row, int across) const {
    const int lane = threadIdx.x % warp_size;
    const int column = threadIdx.x / warp_size * warp_size + across * side + lane % 4 * 2;
    float2 pairs[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float* const line = staged_.bands[row / band % 2][row % band + i / 2 * 8 + lane / 4];
      pairs[i] = *reinterpret_cast<const float2*>(line + column + i % 2 * 8);
    }
    return split(&pairs[0].x);
  }

 private:
  static __device__ Interval reach_of(const tensor::Axis& x, std::int64_t left) {
    return {x.reach().begin, min(x.reach().end, left - x.anchor + threads + x.taps - 1)};
  }

  Staged& staged_;
  Rows rows_;
};

/// `inputs(d, i)` is the tile that diagonal d takes to sums[i].
template <Factor kind, int diagonals, class Inputs>
__device__ __forceinline__ void filter_tiles(const SharedTile (&weights)[diagonals], float factor, const Inputs& inputs,
                                             Floats (&sums)[2]) {
  Halves loaded[diagonals];
#pragma unroll
  for (int d = 0; d < diagonals; ++d) {
    loaded[d] = weights[d].load(threadIdx.x % warp_size);
    add_small_products<kind>(
        loaded[d], [&](int i) -> const Halves& { return inputs(d, i); }, sums);
  }
#pragma unroll
  for (int d = 0; d < diagonals; ++d) {
    add_high_products<kind>(
        loaded[d].high, [&](int i) -> const Halves& { return inputs(d, i); }, sums);
  }
  scale(sums[0], factor);
  scale(sums[1], factor);
}

template <int diagonals, class Inputs, class Outputs>
__global__ void __launch_bounds__(threads, Inputs::blocks)
    tensor_plane_kernel(const __grid_constant__ TensorPlaneWork work) {
  auto& shared = *shared_memory<TensorPlaneShared<diagonals, Inputs, Outputs>>();
  constexpr int band = Inputs::band;
  copy_weights(work.x, shared.x_weights);
  copy_weights(work.y, shared.y_weights);

  const auto [tile, chunk, item] = work.tiles.place(blockIdx.x, work.chunks);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t left = work.x.start() + std::int64_t{tile} * threads;
  const std::int64_t top = work.y.start() + std::int64_t{chunk} * work.chunk;
  const int first = static_cast<int>(max(work.y.map.out.begin - top, std::int64_t{0}));
  const int height = clipped(work.chunk, work.y.map, top);
  const int lead = work.y.lead(band);
  const int end = lead + height;
  shared.rows.fill(work.y.map, work.y.origin(top, band), round_up(end, band), work.y.reach());
  Inputs staged(work, work.batch.in + offsets.in, left, shared.staged);
  std::byte* const corner = work.batch.out + offsets.out + work.x.map.out_offset(left) + work.y.map.out_offset(top);
  Outputs outputs(work, {corner, left, first, height}, shared.results);
  const bool is_needed = __any_sync(whole_warp, work.x.map.out.contains(left + threadIdx.x));
  __syncthreads();

  Halves window[diagonals][2] = {};
  staged.fetch(0, shared.rows.offsets);
  for (int row = 0; row < end; row += band) {
    staged.stage(shared.rows.constant[row / warp_size]);
    __syncthreads();
    if (row + band < end) staged.fetch(row + band, shared.rows.offsets + row + band);
    if (row > lead) outputs.flush(row - lead - band);

#pragma unroll
    for (int half = 0; half < band / side; ++half) {
      if (!is_needed) break;
      Floats after_x[2] = {};
      Halves inputs[diagonals + 1];
#pragma unroll
      for (int i = 0; i <= diagonals; ++i) inputs[i] = staged.tile(row + half * side, i);
      filter_tiles<Factor::right>(
          shared.x_weights, work.x.scale_out * work.y.scale_in,
          [&](int d, int i) -> const Halves& { return inputs[d + i]; }, after_x);
#pragma unroll
      for (int i = 0; i < 2; ++i) {
#pragma unroll
        for (int d = 1; d < diagonals; ++d) window[d - 1][i] = window[d][i];
        window[diagonals - 1][i] = split(after_x[i]);
      }
      if (row < lead) continue;

      Floats sums[2] = {};
      filter_tiles<Factor::left>(
          shared.y_weights, work.y.scale_out, [&](int d, int i) -> const Halves& { return window[d][i]; }, sums);
      outputs.take(sums, row - lead + half * side);
    }
  }
  __syncthreads();
  outputs.flush(round_up(height, band) - band);
}

struct Choice {
  template <int diagonals, class Inputs, class Outputs>
  static Choice of() {
    const auto kernel = tensor_plane_kernel<diagonals, Inputs, Outputs>;
    constexpr std::int64_t bytes = sizeof(TensorPlaneShared<diagonals, Inputs, Outputs>);
    static_assert(bytes <= 64 << 10, "which every GPU has");
    return {kernel, bytes, resident_blocks(reinterpret_cast<const void*>(kernel), threads, bytes)};
  }

  void (*kernel)(TensorPlaneWork);
  std::int64_t shared_bytes;
  std::int64_t resident;
};

/// The kernels give the same bits.
struct Choices {
  int diagonals;
  Choice general;
  Choice from_vectors;
  Choice to_whole_rows;
};

template <int diagonals = diagonals_of(tuning::tensor_plane_from)>
Choices choose(const std::vector<std::int64_t>& taps) {
  if constexpr (diagonals < diagonals_of(tuning::tensor_plane_taps)) {
    if (diagonals < diagonals_of(std::ranges::max(taps))) return choose<diagonals + 1>(taps);
  }
  return {diagonals, Choice::of<diagonals, Pieces<diagonals>, Columns>(),
          Choice::of<diagonals, Vectors<diagonals>, Columns>(), Choice::of<diagonals, Vectors<diagonals>, WholeRows>()};
}

class TensorPlaneFilter final : public UnaryKernel {
 public:
  explicit TensorPlaneFilter(const Step& step)
      : step_(step),
        slot_(slots_of(std::get<Passes>(step.rule))[0]),
        choice_(choose(filter_lengths(step))),
        y_weights_(direct_weights(filter_along(step, slot_), choice_.diagonals, Factor::right)),
        x_weights_(direct_weights(filter_along(step, slot_x), choice_.diagonals, Factor::left)) {
    const std::vector<tensor::Axis> axes = axes_of(step);
    work_.y = axes[0];
    work_.x = axes[1];
    work_.y.weights = y_weights_.data<void>();
    work_.x.weights = x_weights_.data<void>();
    work_.y.weight_bytes = work_.x.weight_bytes = choice_.diagonals * tile_bytes;
    work_.y.diagonals = work_.x.diagonals = choice_.diagonals;
    work_.value = static_cast<float>(std::get<Passes>(step.rule).value);
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    TensorPlaneWork work = work_;
    work.y.map = axis_map(step_, std::get<Passes>(step_.rule), slot_, in, out);
    work.x.map = axis_map(step_, std::get<Passes>(step_.rule), slot_x, in, out);
    const TileLayout layout = tile_layout(in, out, {slot_}, 1, threads, threads);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    work.tiles.count = static_cast<unsigned>(ceil_div(work.x.length(), threads));
    const std::int64_t blocks = work.tiles.count * work.batch.size;
    const Choice& choice = choice_for(work);
    work.chunk = best_chunk({work.y.length(), work.y.taps / 2 + longest_band, longest_band, tuning::tensor_plane_chunk},
                            blocks, choice.resident);
    work.chunks = static_cast<unsigned>(ceil_div(work.y.length(), work.chunk));
    launch(choice.kernel, {blocks * work.chunks, threads, choice.shared_bytes, queue.stream}, work);
    y_weights_.mark_used(queue.stream);
    x_weights_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return y_weights_.bytes() + x_weights_.bytes();
  }

 private:
  [[nodiscard]] const Choice& choice_for(const TensorPlaneWork& work) const {
    const tensor::Axis& x = work.x;
    if (x.scale_in != 1 || !has_aligned_rows(work.batch, work.y.map, x.map, x.start() - x.anchor))
      return choice_.general;
    const bool has_whole_rows =
        work.batch.out_type == DType::uint16 && x.map.out_stride == 2 && x.start() == x.map.out.begin;
    return has_whole_rows ? choice_.to_whole_rows : choice_.from_vectors;
  }

  Step step_;
  Slot slot_;
  Choices choice_;
  DeviceTable y_weights_;
  DeviceTable x_weights_;
  TensorPlaneWork work_{};
};

bool takes(const Step& step) {
  const std::vector<std::int64_t> taps = filter_lengths(step);
  if (taps.size() != 2 || !std::get<Passes>(step.rule).along[slot_x] || interleaved_channels(step) > 1) return false;
  const std::int64_t longest = std::ranges::max(taps);
  return tuning::tensor_plane_from <= longest && longest <= tuning::tensor_plane_taps &&
         native_architecture(reinterpret_cast<const void*>(tensor_plane_kernel<3, Pieces<3>, Columns>)) ==
             tuning::tensor_architecture;
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<TensorPlaneFilter>(step); }

}  // namespace

const Family tensor_plane_filter{takes, prepare};

}  // namespace tamis::cuda
