// Filters along one slow axis (called y here) and x, on the tensor cores (tensor_pass.hpp), in one trip through memory.
//
// A block marches along y, and stages each band of rows in shared memory. A warp filters its columns of that along x.
// The results come out in the order in which the y pass takes them, so the window stays in registers.
#include <algorithm>
#include <tuple>

#include "cuda/filter/tensor_plane_inputs.cuh"
#include "cuda/filter/tensor_plane_outputs.cuh"
#include "cuda/filter/tensor_weights.hpp"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

using namespace tensor;
using namespace tensor::plane;

template <int diagonals, class Inputs, class Outputs>
struct TensorPlaneShared {
  RowTable<tuning::tensor_plane_chunk + round_up(tuning::tensor_plane_taps, longest_band) + 1> rows;
  alignas(128) SharedTile x_weights[diagonals];
  SharedTile y_weights[diagonals];
  Outputs::Staged results;
  Inputs::Staged staged;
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
    std::tie(work.chunk, work.chunks) =
        best_chunks({work.y.length(), work.y.taps / 2 + longest_band, longest_band, tuning::tensor_plane_chunk}, blocks,
                    choice.resident);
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
