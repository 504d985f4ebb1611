// What the kernels share that make short filters along z, y and x in one trip through memory.
//
// A block owns a tile of y and x and marches along z. In each plane a thread filters a piece of a
// column straight from memory, then a run of a row from shared memory. The z pass needs no memory:
// each output keeps a partial sum in registers for every plane that it still has to meet.
// The three terms of a gradient or a Laplacian share their passes: two along y, and three along x.
#pragma once

#include <tuple>

#include "cuda/device/hypotenuse.cuh"
#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/runtime/limits.hpp"
#include "plan/engine.hpp"

namespace tamis::cuda::volume {

inline constexpr int tile_width = 64;
/// An odd number of vectors, so that neighbouring rows use different banks.
inline constexpr int pitch = tile_width + tuning::volume_xy_taps - 1;
static_assert(pitch % 8 == 4);

/// A march may look so many planes past its last.
inline constexpr int planes_ahead = 3;

using Form = ShortFilter::Form;

/// How many taps of the unrolled lengths the filters may lack. The tests for that keep loads and arithmetic from
/// overlapping.
enum class Lack { none, few, any_along_z };

template <Form form, int xy_length, int z_length>
struct VolumeTile {
  static constexpr int xy_taps = xy_length;
  static constexpr int z_taps = z_length;
  static constexpr int blocks = form == Form::single && 2 * z_taps + xy_taps <= 27 ? 2 : 1;
  /// A block that is alone on its multiprocessor is larger, where the registers allow.
  static constexpr bool is_tall = form == Form::single && blocks == 1 && xy_taps <= 13 && z_taps <= 13;
  static constexpr int threads = is_tall ? 384 : 256;
  /// A magnitude has three sets of partial sums, and so registers for fewer outputs.
  static constexpr int height = form == Form::magnitude ? 16 : threads / 8;
  /// The y pass cuts each column of the tile and its halo into this many pieces.
  static constexpr int pieces = is_tall ? 5 : 3;
  static constexpr int columns = tile_width + xy_taps - 1;
  static_assert(pieces * columns <= threads);
  static constexpr int piece_length = ceil_div(height, pieces);
  static constexpr int loads = piece_length + xy_taps - 1;
  static constexpr int run_length = tile_width * height / threads;
  static constexpr int rows_per_warp = warp_size * run_length / tile_width;
  /// Whether a thread's sums and samples leave a register for the offset of each.
  static constexpr bool has_spare_registers = run_length * z_taps + 2 * loads + 36 <= 65536 / (threads * blocks);
  static constexpr int y_passes = form == Form::single ? 1 : 2;

  RowTable<tuning::longest_chunk + z_taps - 1 + planes_ahead> planes;
  RowTable<loads> rows[pieces];
  /// Planes take turns in the two halves, so one barrier for each is enough.
  float after_y[2][y_passes][pieces * piece_length][pitch];
  /// Each warp turns its own rows from runs into coalesced stores.
  float results[height][tile_width + 4];
};

struct VolumeWork : ShortWork {
  ShortAxis z;
  unsigned tiles_down;
  bool has_dense_rows;
};

/// A thread's part in its block's march. Every thread makes one, which fills the block's tables.
template <class Tile>
struct VolumeThread {
  __device__ __forceinline__ VolumeThread(const VolumeWork& work, Tile& shared) {
    const auto [tile, part, item] = work.tiles.place(blockIdx.x, work.tiles_down * work.chunks);
    const Offsets offsets = work.batch.offsets(item);
    left = work.x.map.out.begin + std::int64_t{tile} * work.tiles.width;
    const std::int64_t top = work.y.map.out.begin + std::int64_t{part % work.tiles_down} * Tile::height;
    const std::int64_t front = work.z.map.out.begin + std::int64_t{part / work.tiles_down} * work.chunk;
    width = clipped(work.tiles.width, work.x.map, left);
    height = clipped(Tile::height, work.y.map, top);
    const Interval planes = work.z.reach(front, clipped(work.chunk, work.z.map, front));
    plane_count = static_cast<int>(planes.size());
    rows = work.y.reach(top, height);

    shared.planes.fill(work.z.map, planes.begin, plane_count + planes_ahead, planes);
#pragma unroll 1
    for (int p = 0; p < Tile::pieces; ++p) {
      shared.rows[p].fill(work.y.map, top - work.y.anchor + p * Tile::piece_length, Tile::loads, rows);
    }
    __syncthreads();

    const int piece_column = min(static_cast<int>(threadIdx.x), Tile::pieces * Tile::columns - 1);
    piece = piece_column / Tile::columns;
    piece_x = piece_column % Tile::columns;
    x = nearest_in(work.x.reach(left, width), left - work.x.anchor + piece_x);
    y = top - work.y.anchor + piece * Tile::piece_length;
    plane = work.batch.in + offsets.in;
    column = Column(plane, work.x.map.in_offset(x));
    column.constant_bits |= shared.rows[piece].constant[0];
    corner = work.batch.out + offsets.out + work.z.map.out_offset(front) + work.y.map.out_offset(top) +
             work.x.map.out_offset(left);
  }

  /// Of the tile's outputs.
  std::int64_t left;
  int width;
  int height;
  std::byte* corner;
  /// The inputs that they read, from the offsets along the axes on.
  const std::byte* plane;
  int plane_count;
  Interval rows;

  /// A thread without a piece of its own has the last one's place.
  bool has_piece = threadIdx.x < Tile::pieces * Tile::columns;
  int piece;
  int piece_x;
  /// Of the piece's first input.
  std::int64_t x;
  std::int64_t y;
  Column column;

  // Eight neighbouring lanes cover every bank once: with four long runs in each of two rows, or eight short ones.
  int lane = threadIdx.x % warp_size;
  int warp_row = threadIdx.x / warp_size * Tile::rows_per_warp;
  int run_row = warp_row + (Tile::run_length == 8 ? lane % 2 + lane / 16 * 2 : lane / 16);
  int run_x = (Tile::run_length == 8 ? lane / 2 % 8 : lane % 16) * Tile::run_length;
};

/// Only the second filter of a difference may be shorter than the first.
template <Form form, int taps, bool is_exact, int n, int count>
__device__ __forceinline__ void convolve_term(const float (&values)[count], const ShortAxis& axis, int term,
                                              float (&sums)[n]) {
  constexpr int certain = is_exact ? taps : certain_taps(taps);
  if (term == 0 || form != Form::difference) return convolve<taps, certain>(values, axis.terms[term], sums);
  convolve<taps, 0>(values, axis.terms[1], sums);
}

/// The x and z passes of a thread's run. sums[..][k] has met taps 0 to k along z, so the last is complete.
template <Form form, int x_taps, int z_taps, Lack lack>
class PartialSums {
  static constexpr int n = VolumeTile<form, x_taps, z_taps>::run_length;
  static constexpr bool is_exact = lack == Lack::none;
  static constexpr int sets = form == Form::magnitude ? 3 : 1;

 public:
  /// The run in the next plane, after the first filter along y and after the second.
  __device__ __forceinline__ void add(const float* first, const float* second, const VolumeWork& work) {
    // What is left to do along z is the second filter for plane[1], and the first for the others.
    float plane[3][n] = {};
    float values[round_up(n + x_taps - 1, 4)];
    read_vectors(first, values);
    if constexpr (form == Form::single || form == Form::difference) {
      convolve_term<form, x_taps, is_exact>(values, work.x, 0, plane[0]);
    } else {
      convolve_term<form, x_taps, is_exact>(values, work.x, 0, plane[1]);
      convolve_term<form, x_taps, is_exact>(values, work.x, 1, plane[0]);
    }
    if constexpr (form != Form::single) read_vectors(second, values);
    if constexpr (form == Form::difference) convolve_term<form, x_taps, is_exact>(values, work.x, 1, plane[1]);
    if constexpr (form == Form::sum) convolve_term<form, x_taps, is_exact>(values, work.x, 0, plane[0]);
    if constexpr (form == Form::magnitude) convolve_term<form, x_taps, is_exact>(values, work.x, 0, plane[2]);
    advance(plane, work.z);
  }

  __device__ __forceinline__ void write(float* to) const {
    if constexpr (form == Form::magnitude) {
      float lengths[n];
#pragma unroll
      for (int i = 0; i < n; ++i) {
        lengths[i] = hypotenuse(sums_[0][z_taps - 1][i], sums_[1][z_taps - 1][i], sums_[2][z_taps - 1][i]);
      }
      write_vectors(lengths, to);
    } else {
      write_vectors(complete(), to);
    }
  }

  [[nodiscard]] __device__ const float (&complete() const)[n] { return sums_[0][z_taps - 1]; }

 private:
  __device__ __forceinline__ void advance(const float (&plane)[3][n], const ShortAxis& z) {
    constexpr int certain = is_exact ? z_taps : lack == Lack::few ? certain_taps(z_taps) : 1;
#pragma unroll
    for (int k = z_taps - 1; k >= 0; --k) {
      if (k < z_taps - certain && k < z.terms[0].first) break;
#pragma unroll
      for (int set = 0; set < sets; ++set) {
#pragma unroll
        for (int i = 0; i < n; ++i) {
          sums_[set][k][i] = fmaf(z.terms[set % 2].weights[k], plane[set][i], k > 0 ? sums_[set][k - 1][i] : 0.0F);
        }
      }
      if (form == Form::sum || (form == Form::difference && z.terms[1].has(k))) {
#pragma unroll
        for (int i = 0; i < n; ++i) sums_[0][k][i] = fmaf(z.terms[1].weights[k], plane[1][i], sums_[0][k][i]);
      }
    }
  }

  float sums_[sets][z_taps][n] = {};
};

/// A kernel that takes a `VolumeWork` and `More`, made ready for a filter.
template <class... More>
class VolumeLauncher {
 public:
  /// It marches along `march`, which need have no filter.
  template <class Tile>
  VolumeLauncher(void (*kernel)(VolumeWork, More...), std::type_identity<Tile> /*tile*/, const ShortFilter& filter,
                 Slot march = slot_z, std::int64_t more_shared_bytes = 0)
      : kernel_(kernel),
        filter_(filter),
        march_(march),
        threads_(Tile::threads),
        tile_height_(Tile::height),
        shared_bytes_(sizeof(Tile) + more_shared_bytes),
        resident_(resident_blocks(reinterpret_cast<const void*>(kernel), threads_, shared_bytes_)) {
    work_.z = filter.axis(march, Tile::z_taps);
    work_.y = filter.axis(slot_y, Tile::xy_taps);
    work_.x = filter.axis(slot_x, Tile::xy_taps);
    work_.loaded_type = filter.loaded_type();
    work_.value = filter.value();
  }

  void run(const Window& in, const Window& out, const Queue& queue, const More&... more) const {
    VolumeWork work = work_;
    work.z.map = filter_.map(march_, in, out);
    work.y.map = filter_.map(slot_y, in, out);
    work.x.map = filter_.map(slot_x, in, out);
    const TileLayout layout = tile_layout(in, out, {march_, slot_y}, 1, tile_width, tile_width);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    work.tiles_down = static_cast<unsigned>(ceil_div(work.y.map.out.size(), tile_height_));
    const std::int64_t blocks = work.batch.size * work.tiles.count * work.tiles_down;
    const std::int64_t depth = work.z.map.out.size();
    std::tie(work.chunk, work.chunks) =
        best_chunks({depth, work.z.taps + 1, 1, tuning::longest_chunk}, blocks, resident_);
    work.has_dense_rows = out.strides[slot_x] == 1;
    launch(kernel_, {blocks * work.chunks, threads_, shared_bytes_, queue.stream}, work, more...);
  }

 private:
  void (*kernel_)(VolumeWork, More...);
  ShortFilter filter_;
  Slot march_;
  int threads_;
  int tile_height_;
  std::int64_t shared_bytes_;
  std::int64_t resident_;
  VolumeWork work_{};
};

}  // namespace tamis::cuda::volume
