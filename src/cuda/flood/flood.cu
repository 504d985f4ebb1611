// A block of threads settles a tile in shared memory, and marks the tiles beside the faces that it has changed. The
// tiles take turns like the squares of a chessboard, so that none reads what another is writing.
#include <algorithm>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/flood/flood.hpp"
#include "cuda/flood/tuning.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

namespace {

using namespace tuning;

template <class Real>
struct Landscape {
  explicit Landscape(const Terrain& terrain)
      : heights(reinterpret_cast<const Real*>(terrain.heights)),
        water(reinterpret_cast<Water<Real>*>(terrain.water)),
        highest(static_cast<Real>(terrain.highest)),
        samples(terrain.samples()) {}

  const Real* heights;
  Water<Real>* water;
  Real highest;
  std::int64_t samples;
};

/// Along one axis.
struct TileAxis {
  std::int64_t length;
  Interval open;
  int side;
  int tiles;
};

struct FloodTiles {
  TileAxis axes[3];
  /// For each tile, whether it is settled, and after those whether all are.
  std::uint8_t* is_settled;
  int count;
};

template <class Real, class Seed>
__global__ void __launch_bounds__(flood_threads)
    start_kernel(Landscape<Real> land, const Seed* seeds, std::uint8_t* are_labels) {
  const std::int64_t i = std::int64_t{blockIdx.x} * flood_threads + threadIdx.x;
  if (i < land.samples && !start_water(land.water[i], land.heights[i], land.highest, seeds[i])) *are_labels = 0;
}

template <class Real>
__global__ void __launch_bounds__(flood_threads)
    collect_kernel(Landscape<Real> land, std::uint32_t unreached, std::uint32_t* labels) {
  const std::int64_t i = std::int64_t{blockIdx.x} * flood_threads + threadIdx.x;
  if (i < land.samples) labels[i] = label_in(land.water[i], land.heights[i], land.highest, unreached);
}

/// A tile along one axis. What is held of it has a rim of one sample, where the terrain goes on.
struct TileSpan {
  int tile;
  std::int64_t first_held;
  int held;
  /// Among those held.
  int begin;
  int end;
};

/// A sample of a tile that a thread looks after.
template <class Real>
struct Charge {
  Real height;
  /// In the held tile, or -1 if its water never changes.
  int index;
  Neighbours<std::int16_t> around;
  /// A bit for each face of the tile that it lies on, in the order of `Neighbours`.
  int faces;
};

template <class Real>
__global__ void __launch_bounds__(flood_threads)
    settle_kernel(Landscape<Real> land, const __grid_constant__ FloodTiles tiles, int parity) {
  TileSpan spans[3];
  int rest = static_cast<int>(blockIdx.x);
#pragma unroll
  for (int a = 2; a >= 0; --a) {
    const TileAxis& axis = tiles.axes[a];
    const int tile = rest % axis.tiles;
    rest /= axis.tiles;
    const std::int64_t begin = axis.open.begin + std::int64_t{tile} * axis.side;
    const std::int64_t end = std::min(begin + axis.side, axis.open.end);
    const std::int64_t first = std::max<std::int64_t>(begin - 1, 0);
    spans[a] = {tile, first, static_cast<int>(std::min(end + 1, axis.length) - first), static_cast<int>(begin - first),
                static_cast<int>(end - first)};
  }
  if ((spans[0].tile + spans[1].tile + spans[2].tile) % 2 != parity || tiles.is_settled[blockIdx.x] != 0) return;

  const int strides[3]{spans[1].held * spans[2].held, spans[2].held, 1};
  const auto in_terrain = [&](int index) {
    const std::int64_t z = spans[0].first_held + index / strides[0];
    const std::int64_t y = spans[1].first_held + index % strides[0] / strides[1];
    return (z * tiles.axes[1].length + y) * tiles.axes[2].length + spans[2].first_held + index % strides[1];
  };
  Water<Real>* const water = shared_memory<Water<Real>>();
  for (int i = threadIdx.x; i < spans[0].held * strides[0]; i += flood_threads) water[i] = land.water[in_terrain(i)];
  __syncthreads();

  Charge<Real> charges[flood_samples];
#pragma unroll
  for (int k = 0; k < flood_samples; ++k) {
    Charge<Real>& charge = charges[k];
    charge = {};
    int number = k * flood_threads + threadIdx.x;
    bool is_inside = true;
#pragma unroll
    for (int a = 2; a >= 0; --a) {
      const int place = spans[a].begin + number % tiles.axes[a].side;
      number /= tiles.axes[a].side;
      is_inside = is_inside && place < spans[a].end;
      charge.index += place * strides[a];
      charge.around[2 * a] = static_cast<std::int16_t>(place > 0 ? -strides[a] : 0);
      charge.around[2 * a + 1] = static_cast<std::int16_t>(place + 1 < spans[a].held ? strides[a] : 0);
      charge.faces |= (place == spans[a].begin ? 1 : 0) << 2 * a | (place + 1 == spans[a].end ? 2 : 0) << 2 * a;
    }
    is_inside = is_inside && number == 0;
    if (is_inside) charge.height = land.heights[in_terrain(charge.index)];
    if (!is_inside || !(charge.height <= land.highest) || water[charge.index].steps == 0) charge.index = -1;
  }

  int ever_changed = 0;
  while (true) {
    Water<Real> next[flood_samples];
    int changed = 0;
#pragma unroll
    for (int k = 0; k < flood_samples; ++k) {
      if (charges[k].index < 0) continue;
      next[k] = inflow(water + charges[k].index, charges[k].around, charges[k].height);
      if (!(next[k] == water[charges[k].index])) changed |= 1 << k;
    }
    if (__syncthreads_or(changed) == 0) break;
#pragma unroll
    for (int k = 0; k < flood_samples; ++k) {
      if ((changed >> k & 1) != 0) water[charges[k].index] = next[k];
    }
    ever_changed |= changed;
    __syncthreads();
  }

  int faces = 0;
#pragma unroll
  for (int k = 0; k < flood_samples; ++k) {
    if ((ever_changed >> k & 1) == 0) continue;
    land.water[in_terrain(charges[k].index)] = water[charges[k].index];
    faces |= charges[k].faces;
  }
  if (threadIdx.x == 0) tiles.is_settled[blockIdx.x] = 1;
  int tile_stride = 1;
#pragma unroll
  for (int a = 2; a >= 0; --a) {
    const bool before = __syncthreads_or(faces >> 2 * a & 1) != 0 && spans[a].tile > 0;
    const bool after = __syncthreads_or(faces >> 2 * a & 2) != 0 && spans[a].tile + 1 < tiles.axes[a].tiles;
    if (threadIdx.x == 0) {
      if (before) tiles.is_settled[blockIdx.x - tile_stride] = 0;
      if (after) tiles.is_settled[blockIdx.x + tile_stride] = 0;
      if (before || after) tiles.is_settled[tiles.count] = 0;
    }
    tile_stride *= tiles.axes[a].tiles;
  }
}

void fill_bytes(std::uint8_t* bytes, int value, std::int64_t count, const Queue& queue) {
  check(cudaMemsetAsync(bytes, value, count, static_cast<cudaStream_t>(queue.stream)), "fill memory");
}

/// Whether a flag on the GPU is still set after `work`.
template <class Work>
bool stays_set(std::uint8_t* flag, const Queue& queue, const Work& work) {
  fill_bytes(flag, 1, 1, queue);
  work();
  std::uint8_t value = 0;
  copy_bytes(flag, &value, 1, queue.stream);
  synchronize(queue.stream);
  return value != 0;
}

/// As near to cubes as the box allows. With their rims they have less than twice their own samples.
FloodTiles tiles_of(const Terrain& terrain, const OpenBox& open) {
  FloodTiles tiles{};
  for (int a = 0; a < 3; ++a) tiles.axes[a] = {terrain.lengths[a], open[a], 1, 1};
  int samples = 1;
  for (int turn = 0; samples < flood_threads * flood_samples && turn < 3 * 16; ++turn) {
    TileAxis& axis = tiles.axes[2 - turn % 3];
    if (axis.side >= axis.length) continue;
    axis.side *= 2;
    samples *= 2;
  }
  tiles.count = 1;
  for (TileAxis& axis : tiles.axes) {
    axis.tiles = static_cast<int>(ceil_div(axis.open.size(), axis.side));
    tiles.count *= axis.tiles;
  }
  return tiles;
}

template <class Real>
void settle_tiles(const Terrain& terrain, const OpenBox& open, const Queue& queue) {
  FloodTiles tiles = tiles_of(terrain, open);
  const Scratch flags = queue.allocate(tiles.count + 1);
  tiles.is_settled = reinterpret_cast<std::uint8_t*>(flags.get());
  fill_bytes(tiles.is_settled, 0, tiles.count, queue);
  std::int64_t shared_bytes = sizeof(Water<Real>);
  for (const TileAxis& axis : tiles.axes) shared_bytes *= std::min<std::int64_t>(axis.side + 2, axis.length);
  const auto round = [&] {
    for (const int parity : {0, 1}) {
      launch(settle_kernel<Real>, {tiles.count, flood_threads, shared_bytes, queue.stream}, Landscape<Real>(terrain),
             tiles, parity);
    }
  };
  while (!stays_set(tiles.is_settled + tiles.count, queue, round)) continue;
}

Launch for_each_sample_of(const Terrain& terrain, const Queue& queue) {
  return {ceil_div(terrain.samples(), flood_threads), flood_threads, 0, queue.stream};
}

template <class Real>
bool start_from(const Terrain& terrain, const Window& seeds, const Queue& queue) {
  const Scratch memory = queue.allocate(1);
  auto* const flag = reinterpret_cast<std::uint8_t*>(memory.get());
  const auto from = [&]<class Seed>(const Seed* values) {
    launch(start_kernel<Real, Seed>, for_each_sample_of(terrain, queue), Landscape<Real>(terrain), values, flag);
  };
  return stays_set(flag, queue, [&] {
    seeds.dtype == DType::uint32 ? from(reinterpret_cast<const std::uint32_t*>(seeds.data))
                                 : from(reinterpret_cast<const double*>(seeds.data));
  });
}

class CudaFlood final : public FloodToolkit {
 public:
  [[nodiscard]] bool start(const Terrain& terrain, const Window& seeds, const Queue& queue) const override {
    return terrain.dtype == DType::float32 ? start_from<float>(terrain, seeds, queue)
                                           : start_from<double>(terrain, seeds, queue);
  }

  void settle(const Terrain& terrain, const OpenBox& open, const Queue& queue) const override {
    terrain.dtype == DType::float32 ? settle_tiles<float>(terrain, open, queue)
                                    : settle_tiles<double>(terrain, open, queue);
  }

  void collect(const Terrain& terrain, std::uint32_t unreached, std::uint32_t* labels,
               const Queue& queue) const override {
    const Launch how = for_each_sample_of(terrain, queue);
    if (terrain.dtype == DType::float32) {
      launch(collect_kernel<float>, how, Landscape<float>(terrain), unreached, labels);
    } else {
      launch(collect_kernel<double>, how, Landscape<double>(terrain), unreached, labels);
    }
  }
};

}  // namespace

const FloodToolkit& flood_toolkit() {
  static const CudaFlood toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
