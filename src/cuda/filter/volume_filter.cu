// Short filters along z, y and x in one trip through memory.
//
// A block owns a tile of y and x and marches along z. In each plane a thread filters a piece of a
// column straight from memory, then a run of a row from shared memory. The z pass needs no memory:
// each output keeps a partial sum in registers for every plane that it still has to meet.
// The three terms of a gradient or a Laplacian share their passes: two along y, and three along x.
#include <algorithm>
#include <optional>

#include "cuda/device/hypotenuse.cuh"
#include "cuda/device/marching.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

constexpr int tile_width = 64;
/// An odd number of vectors, so that neighbouring rows use different banks.
constexpr int pitch = tile_width + tuning::volume_xy_taps - 1;
static_assert(pitch % 8 == 4);

using Form = ShortFilter::Form;

template <Form form, int xy_taps, int z_taps>
struct VolumeTile {
  static constexpr int blocks = form == Form::single && 2 * z_taps + xy_taps <= 27 ? 2 : 1;
  /// A block that is alone on its multiprocessor is larger, where the registers allow.
  static constexpr bool is_tall = form == Form::single && blocks == 1 && xy_taps <= 13 && z_taps <= 13;
  static constexpr int threads = is_tall ? 384 : 256;
  /// A magnitude has three sets of partial sums, and so registers for fewer outputs.
  static constexpr int height = form == Form::magnitude ? 16 : threads / 8;
  /// The y pass cuts each column of the tile and its halo into this many pieces.
  static constexpr int pieces = is_tall ? 5 : 3;
  static_assert(pieces * (tile_width + xy_taps - 1) <= threads);
  static constexpr int piece_length = ceil_div(height, pieces);
  static constexpr int run_length = tile_width * height / threads;
  static constexpr int rows_per_warp = warp_size * run_length / tile_width;
  static constexpr int y_passes = form == Form::single ? 1 : 2;

  RowTable<tuning::longest_chunk + tuning::volume_z_taps - 1> planes;
  RowTable<piece_length + tuning::volume_xy_taps - 1> rows[pieces];
  /// Planes take turns in the two halves, so one barrier for each is enough.
  float after_y[2][y_passes][pieces * piece_length][pitch];
  /// Each warp turns its own rows from runs into coalesced stores.
  float results[height][tile_width + 4];
};

struct VolumeWork {
  Batch batch;
  RowTiles tiles;
  ShortAxis z;
  ShortAxis y;
  ShortAxis x;
  DType loaded_type;
  float value;
  int chunk;
  unsigned chunks;
  unsigned tiles_down;
  bool has_dense_rows;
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
template <Form form, int x_taps, int z_taps, bool is_exact>
class PartialSums {
  static constexpr int n = VolumeTile<form, x_taps, z_taps>::run_length;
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
      write_vectors(sums_[0][z_taps - 1], to);
    }
  }

 private:
  __device__ __forceinline__ void advance(const float (&plane)[3][n], const ShortAxis& z) {
    constexpr int certain = is_exact ? z_taps : form == Form::single ? certain_taps(z_taps) : 1;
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

/// With `is_exact`, no filter lacks a tap. The tests for that would keep loads and arithmetic from overlapping.
template <int xy_taps, int z_taps, Form form, bool is_exact>
__global__ void __launch_bounds__(VolumeTile<form, xy_taps, z_taps>::threads, VolumeTile<form, xy_taps, z_taps>::blocks)
    volume_kernel(const __grid_constant__ VolumeWork work) {
  using Tile = VolumeTile<form, xy_taps, z_taps>;
  constexpr int pieces = Tile::pieces;
  constexpr int tile_height = Tile::height;
  constexpr int piece_length = Tile::piece_length;
  constexpr int run_length = Tile::run_length;
  constexpr int rows_per_warp = Tile::rows_per_warp;
  constexpr int columns = tile_width + xy_taps - 1;
  constexpr int loads = piece_length + xy_taps - 1;

  auto& shared = *shared_memory<Tile>();

  const auto [tile, part, item] = work.tiles.place(blockIdx.x, work.tiles_down * work.chunks);
  const Offsets offsets = work.batch.offsets(item);
  const std::int64_t left = work.x.map.out.begin + std::int64_t{tile} * work.tiles.width;
  const std::int64_t top = work.y.map.out.begin + std::int64_t{part % work.tiles_down} * tile_height;
  const std::int64_t front = work.z.map.out.begin + std::int64_t{part / work.tiles_down} * work.chunk;
  const int width = clipped(work.tiles.width, work.x.map, left);
  const int height = clipped(tile_height, work.y.map, top);
  const Interval planes = work.z.reach(front, clipped(work.chunk, work.z.map, front));
  const int plane_count = static_cast<int>(planes.size());

  shared.planes.fill(work.z.map, planes.begin, plane_count, planes);
#pragma unroll 1
  for (int p = 0; p < pieces; ++p) {
    shared.rows[p].fill(work.y.map, top - work.y.anchor + p * piece_length, loads, work.y.reach(top, height));
  }
  __syncthreads();

  const bool has_piece = threadIdx.x < pieces * columns;
  const int piece = has_piece ? threadIdx.x / columns : 0;
  const int piece_x = threadIdx.x % columns;
  const std::int64_t x = left - work.x.anchor + piece_x;
  Column column(work.batch.in + offsets.in, work.x.reach(left, width).contains(x) ? work.x.map.in_offset(x) : 0);
  column.constant_bits |= shared.rows[piece].constant[0];

  // Eight neighbouring lanes cover every bank once: with four long runs in each of two rows, or eight short ones.
  const int lane = threadIdx.x % warp_size;
  const int warp_row = threadIdx.x / warp_size * rows_per_warp;
  const int run_row = warp_row + (run_length == 8 ? lane % 2 + lane / 16 * 2 : lane / 16);
  const int run_x = (run_length == 8 ? lane / 2 % 8 : lane % 16) * run_length;
  std::byte* out = work.batch.out + offsets.out + work.z.map.out_offset(front) + work.y.map.out_offset(top + warp_row) +
                   work.x.map.out_offset(left + lane);
  const int rows_to_store[2] = {lane < width ? height - warp_row : 0, lane + warp_size < width ? height - warp_row : 0};

  const bool is_whole = width == tile_width && height == tile_height && work.has_dense_rows;

  // A plane's results then go out while slower warps finish the next y pass. Several terms gain nothing by it.
  constexpr bool stores_late = form == Form::single;
  const auto store = [&] {
    __syncwarp();
    float results[2][rows_per_warp];
#pragma unroll
    for (int i = 0; i < run_length; ++i)
      results[i % 2][i / 2] = shared.results[warp_row + i / 2][lane + i % 2 * warp_size];
    with_type<float>(work.batch.out_type, [&](auto type) {
      const std::int64_t stride = work.y.map.out_stride;
      if (is_whole) {
        store_line_as<decltype(type)>(out, stride, results[0], rows_per_warp);
        return store_line_as<decltype(type)>(out + warp_size * sizeof(type), stride, results[1], rows_per_warp);
      }
      store_line_as<decltype(type)>(out, stride, results[0], rows_to_store[0]);
      store_line_as<decltype(type)>(out + warp_size * work.x.map.out_stride, stride, results[1], rows_to_store[1]);
    });
    out += work.z.map.out_stride;
  };

  PartialSums<form, xy_taps, z_taps, is_exact> sums;
  Prefetch<loads> next;
  const auto fetch = [&](int plane) {
    next.start({column.address + shared.planes.offsets[plane]}, shared.rows[piece].offsets, work.batch.in_type);
  };
  if (has_piece) fetch(0);

  for (int plane = 0; plane < plane_count; ++plane) {
    auto& after_y = shared.after_y[plane % 2];
    if (has_piece) {
      float values[loads];
      const bool is_constant = (shared.planes.constant[plane / warp_size] >> plane % warp_size & 1) != 0;
      next.take(values, work.loaded_type, is_constant ? ~0U : column.constant_bits, work.value);
#pragma unroll
      for (int term = 0; term < Tile::y_passes; ++term) {
        float filtered[piece_length] = {};
        convolve_term<form, xy_taps, is_exact>(values, work.y, term, filtered);
#pragma unroll
        for (int i = 0; i < piece_length; ++i) after_y[term][piece * piece_length + i][piece_x] = filtered[i];
      }
      if (plane + 1 < plane_count) fetch(plane + 1);
    }
    if (stores_late && plane >= work.z.taps) store();
    __syncthreads();

    sums.add(&after_y[0][run_row][run_x], &after_y[Tile::y_passes - 1][run_row][run_x], work);
    if (plane < work.z.taps - 1) continue;
    sums.write(&shared.results[run_row][run_x]);
    if (!stores_late) store();
  }
  if (stores_late) store();
}

class VolumeFilter final : public UnaryKernel {
 public:
  explicit VolumeFilter(ShortFilter filter) : filter_(std::move(filter)), choice_(choose(filter_)) {
    filter_.skip_conversion(slot_y, slot_x);
    work_.z = filter_.axis(slot_z, choice_.z_taps);
    work_.y = filter_.axis(slot_y, choice_.xy_taps);
    work_.x = filter_.axis(slot_x, choice_.xy_taps);
    work_.loaded_type = filter_.loaded_type();
    work_.value = filter_.value();
    resident_ = resident_blocks(reinterpret_cast<const void*>(choice_.kernel), choice_.threads, choice_.shared_bytes);
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    VolumeWork work = work_;
    work.z.map = filter_.map(slot_z, in, out);
    work.y.map = filter_.map(slot_y, in, out);
    work.x.map = filter_.map(slot_x, in, out);
    const TileLayout layout = tile_layout(in, out, {slot_z, slot_y}, 1, tile_width, tile_width);
    work.batch = layout.batch;
    work.tiles = layout.tiles;
    work.tiles_down = static_cast<unsigned>(ceil_div(work.y.map.out.size(), choice_.tile_height));
    const std::int64_t blocks = work.batch.size * work.tiles.count * work.tiles_down;
    const std::int64_t depth = work.z.map.out.size();
    work.chunk = best_chunk({depth, work.z.taps + 1, 1, tuning::longest_chunk}, blocks, resident_);
    work.has_dense_rows = out.strides[slot_x] == 1;
    work.chunks = static_cast<unsigned>(ceil_div(depth, work.chunk));
    launch(choice_.kernel, {blocks * work.chunks, choice_.threads, choice_.shared_bytes, queue.stream}, work);
  }

 private:
  struct Choice {
    void (*kernel)(VolumeWork);
    int xy_taps;
    int z_taps;
    int threads;
    int tile_height;
    std::int64_t shared_bytes;
  };

  template <int xy_taps, int z_taps, Form form, bool is_exact = false>
  static Choice choice_of() {
    using Tile = VolumeTile<form, xy_taps, z_taps>;
    return {volume_kernel<xy_taps, z_taps, form, is_exact>, xy_taps, z_taps, Tile::threads, Tile::height, sizeof(Tile)};
  }

  template <Form form>
  static Choice combined(int taps) {
    return with_taps<5, tuning::volume_z_taps>(taps, [](auto n) { return choice_of<n, n, form>(); });
  }

  template <int taps = 5>
  static std::optional<Choice> exact(const ShortFilter& filter) {
    if (std::ranges::all_of(filter.slots(), [&](Slot slot) { return filter.taps(slot) == taps; })) {
      return choice_of<taps, taps, Form::single, true>();
    }
    if constexpr (taps < tuning::volume_z_taps) return exact<taps + 2>(filter);
    return std::nullopt;
  }

  static Choice choose(const ShortFilter& filter) {
    const int xy_taps = filter.taps(slot_x);
    if (filter.form() == Form::difference) return combined<Form::difference>(xy_taps);
    if (filter.form() == Form::sum) return combined<Form::sum>(xy_taps);
    if (filter.form() == Form::magnitude) return combined<Form::magnitude>(xy_taps);
    if (const std::optional<Choice> choice = exact(filter)) return *choice;
    return with_taps<5, tuning::volume_z_taps>(filter.taps(slot_z), [&](auto z) {
      return with_taps<5, tuning::volume_xy_taps>(xy_taps,
                                                  [](auto xy) { return choice_of<xy, decltype(z){}, Form::single>(); });
    });
  }

  ShortFilter filter_;
  Choice choice_;
  VolumeWork work_{};
  std::int64_t resident_ = 0;
};

bool takes(const Step& step) {
  const auto filter = ShortFilter::of(step);
  if (!filter || filter->slots() != std::vector{slot_z, slot_y, slot_x}) return false;
  const int xy_taps = unrolled_taps(filter->taps(slot_x));
  if (unrolled_taps(filter->taps(slot_y)) != xy_taps) return false;
  if (filter->terms() == 2) return filter->taps(slot_z) <= xy_taps && xy_taps <= tuning::volume_z_taps;
  return filter->taps(slot_z) <= tuning::volume_z_taps && xy_taps <= tuning::volume_xy_taps;
}

std::unique_ptr<Kernel> prepare(const Step& step) { return std::make_unique<VolumeFilter>(*ShortFilter::of(step)); }

}  // namespace

const Family volume_filter{takes, prepare};

}  // namespace tamis::cuda
