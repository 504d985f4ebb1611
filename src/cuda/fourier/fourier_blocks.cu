// Between windows and dense blocks. A block of threads moves one tile, whose rows and columns it first locates.
#include "cuda/device/sample_values.cuh"
#include "cuda/fourier/fourier_kernels.hpp"
#include "plan/fourier/convolution.hpp"

namespace tamis::cuda {

namespace {

struct Move {
  BlockLayout layout;
  PerSlot<AxisMap> maps;
  Region region;
  std::int64_t first_block;
  bool loads;
  /// Of a dense block.
  Triple lengths;
  const std::byte* from;
  std::byte* to;
  DType from_type;
  DType to_type;
  int* spoilt;
  /// A tile is 2^tile_shift columns wide.
  int tile_shift = 0;
  unsigned tiles_across = 0;
  unsigned tiles = 0;

  /// What a column at x, or a row at (z, y), adds to the offset in the window.
  __device__ std::int64_t window_offset(const FftBlock& block, bool is_column, const Triple& place) const {
    std::int64_t offset = 0;
#pragma unroll
    for (std::size_t slot = 0; slot < slot_count; ++slot) {
      if ((slot == layout.slots[2]) != is_column) continue;
      const std::int64_t step = is_column                 ? place[2]
                                : slot == layout.slots[1] ? place[1]
                                : slot == layout.slots[0] ? place[0]
                                                          : 0;
      const std::int64_t i = block.start[slot] + step;
      offset += loads ? maps[slot].in_offset(i) : block.out[slot].contains(i) ? maps[slot].out_offset(i) : missing;
    }
    return offset;
  }
};

template <class Work>
__global__ void __launch_bounds__(sample_threads, sizeof(Work) == 4 ? 4 : 2)
    move_blocks(const __grid_constant__ Move move) {
  const int width = 1 << move.tile_shift;
  const int height = samples_per_block >> move.tile_shift;
  Offsets* const columns = shared_memory<Offsets>();
  Offsets* const rows = columns + width;
  const unsigned index = blockIdx.x / move.tiles;
  const unsigned tile = blockIdx.x % move.tiles;
  const std::int64_t row_count = move.lengths[0] * move.lengths[1];

  if (static_cast<int>(threadIdx.x) < width + height) {
    const FftBlock block = move.layout.block(move.region, move.first_block + index);
    for (int i = static_cast<int>(threadIdx.x); i < width + height; i += sample_threads) {
      const bool is_column = i < width;
      const std::int64_t x = std::int64_t{tile % move.tiles_across} * width + i;
      const std::int64_t row = is_column ? 0 : std::int64_t{tile / move.tiles_across} * height + i - width;
      if (is_column ? x >= move.lengths[2] : row >= row_count) {
        columns[i] = {missing, missing};
        continue;
      }
      const std::int64_t window =
          move.window_offset(block, is_column, {row / move.lengths[1], row % move.lengths[1], x});
      const std::int64_t dense =
          (is_column ? x : (index * row_count + row) * move.lengths[2]) * std::int64_t{sizeof(Work)};
      columns[i] = move.loads ? Offsets{window, dense} : Offsets{dense, window};
    }
  }
  __syncthreads();

  Sample samples[samples_per_thread];
#pragma unroll
  for (int i = 0; i < samples_per_thread; ++i) {
    const int place = i * sample_threads + static_cast<int>(threadIdx.x);
    const Offsets column = columns[place & (width - 1)];
    const Offsets row = rows[place >> move.tile_shift];
    const std::int64_t out = column.out + row.out;
    samples[i] = {is_missing(out) ? missing : column.in + row.in, out, 0};
  }
  Work values[samples_per_thread];
  load_samples(move.from, move.from_type, samples, static_cast<Work>(move.layout.value), values);
  if (move.spoilt != nullptr) {
#pragma unroll
    for (Work& value : values) {
      if (!is_unruly(value)) continue;
      value = 0;
      *move.spoilt = 1;
    }
  }
  store_samples(move.to, move.to_type, samples, values);
}

/// Fills in what `move` takes from the batch, and queues it.
void launch_move(const BlockBatch& batch, Move move) {
  move.layout = batch.layout;
  for (const Slot slot : all_slots) {
    move.maps[slot] = axis_map(batch.step, slot, batch.layout.border[slot], batch.in, batch.out);
  }
  move.region = batch.out.region();
  move.first_block = batch.blocks.begin;

  const std::int64_t rows = move.lengths[0] * move.lengths[1];
  const auto across = [&](int shift) { return ceil_div(move.lengths[2], 1 << shift); };
  const auto tiles = [&](int shift) { return across(shift) * ceil_div(rows, samples_per_block >> shift); };
  move.tile_shift = 7;
  for (const int shift : {6, 5, 8, 9, 10, 11}) {
    if (tiles(shift) < tiles(move.tile_shift) - tiles(move.tile_shift) / 16) move.tile_shift = shift;
  }
  move.tiles_across = static_cast<unsigned>(across(move.tile_shift));
  move.tiles = static_cast<unsigned>(tiles(move.tile_shift));
  const std::int64_t located = (1 << move.tile_shift) + (samples_per_block >> move.tile_shift);
  launch(batch.step.work_type == DType::float32 ? move_blocks<float> : move_blocks<double>,
         {tiles(move.tile_shift) * batch.blocks.size(), sample_threads, located * std::int64_t{sizeof(Offsets)},
          batch.stream},
         move);
}

}  // namespace

void load_blocks(const BlockBatch& batch, void* dense, int* spoilt) {
  launch_move(batch, {.loads = true,
                      .lengths = batch.layout.lengths,
                      .from = batch.in.data,
                      .to = static_cast<std::byte*>(dense),
                      .from_type = batch.in.dtype,
                      .to_type = batch.step.work_type,
                      .spoilt = spoilt});
}

void store_blocks(const BlockBatch& batch, const void* dense) {
  launch_move(batch, {.loads = false,
                      .lengths = batch.layout.out_lengths,
                      .from = static_cast<const std::byte*>(dense),
                      .to = batch.out.data,
                      .from_type = batch.step.work_type,
                      .to_type = batch.out.dtype});
}

}  // namespace tamis::cuda
