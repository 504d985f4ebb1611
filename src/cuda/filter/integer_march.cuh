// The march of a block of volume_tile.cuh through unsigned integers.
//
// Floats wait on memory in volume_filter.cu, and integers on instructions. Here the work on a plane has no branch, so
// loads and arithmetic overlap: the types are fixed, no border is constant, and no tap is skipped.
#pragma once

#include "cuda/filter/volume_tile.cuh"

namespace tamis::cuda::volume {

/// A thread's pieces of the planes. With `has_registers`, those hold the offsets of its rows, in 32 bits.
template <class T, class Tile, bool has_registers>
class IntegerPieces {
 public:
  __device__ __forceinline__ IntegerPieces(const VolumeWork& work, Tile& shared, const VolumeThread<Tile>& me)
      : shared_(shared), me_(me) {
    const std::int64_t* const offsets = shared.rows[me.piece].offsets;
    std::int64_t least = has_registers ? offsets[0] : 0;
#pragma unroll
    for (int i = 1; has_registers && i < Tile::loads; ++i) least = min(least, offsets[i]);
#pragma unroll
    for (int i = 0; i < Tile::loads; ++i) rows_[i] = static_cast<unsigned>(offsets[i] - least);
    column_ = me.column.address + least;
    const std::int64_t row = nearest_in(me.rows, me.rows.begin + threadIdx.x / 2);
    ahead_ = me.plane + work.y.map.in_offset(row) + work.x.map.in_offset(me.left + threadIdx.x % 2 * (me.width - 1));
  }

  __device__ __forceinline__ void fetch(int plane) {
    const std::byte* column = column_ + shared_.planes.offsets[plane];
    // Otherwise the compiler adds its terms anew for each row.
    asm("" : "+l"(column));
    const auto* const pairs = reinterpret_cast<const longlong2*>(shared_.rows[me_.piece].offsets);
#pragma unroll
    for (int i = 0; i < Tile::loads; ++i) {
      const longlong2 pair = pairs[i / 2];
      bits_[i] = load_widened(reinterpret_cast<const T*>(column + (has_registers ? rows_[i]
                                                                   : i % 2 == 0  ? pair.x
                                                                                 : pair.y)));
    }
  }

  /// Some threads ask for the ends of the tile's rows.
  __device__ __forceinline__ void look_ahead(int plane) const {
    if (threadIdx.x < 2 * (Tile::height + Tile::xy_taps - 1)) prefetch(ahead_ + shared_.planes.offsets[plane]);
  }

  template <class Convert>
  __device__ __forceinline__ void filter(int plane, const Taps& weights, const Convert& convert) const {
    float values[Tile::loads];
#pragma unroll
    for (int i = 0; i < Tile::loads; ++i) values[i] = convert(bits_[i], i);
    float filtered[Tile::piece_length] = {};
    convolve<Tile::xy_taps, Tile::xy_taps>(values, weights, filtered);
    if (!me_.has_piece) return;
#pragma unroll
    for (int i = 0; i < Tile::piece_length; ++i) {
      shared_.after_y[plane % 2][0][me_.piece * Tile::piece_length + i][me_.piece_x] = filtered[i];
    }
  }

 private:
  Tile& shared_;
  const VolumeThread<Tile>& me_;
  const std::byte* column_;
  unsigned rows_[Tile::loads];
  const std::byte* ahead_;
  unsigned bits_[Tile::loads];
};

enum class Layout {
  any,
  /// Rows of the output are dense, and a plane of the input spans less than 2 GiB.
  dense,
  /// Also, every run is one vector of the output.
  aligned,
};

/// `convert(sample, i)` gives value i of the thread's piece.
template <class In, class Out, Layout layout, class Tile, class Convert>
__device__ __forceinline__ void march_integers(const VolumeWork& work, Tile& shared, const VolumeThread<Tile>& me,
                                               const Convert& convert) {
  constexpr bool is_aligned = layout == Layout::aligned;
  const std::int64_t x_stride = layout == Layout::any ? work.x.map.out_stride : sizeof(Out);
  PartialSums<Form::single, Tile::xy_taps, Tile::z_taps, Lack::none> sums;

  const int row = is_aligned ? me.run_row : me.warp_row;
  const int column = is_aligned ? me.run_x : me.lane;
  std::byte* out = me.corner + row * work.y.map.out_stride + column * x_stride - work.z.taps * work.z.map.out_stride;
  unsigned wanted = 0;
#pragma unroll
  for (int i = 0; i < Tile::run_length; ++i) {
    wanted |= row + i / 2 < me.height && column + i % 2 * warp_size < me.width ? 1U << i : 0;
  }
  // Otherwise the compiler compares anew for each plane.
  asm("" : "+r"(wanted));
  const auto store = [&](bool is_due) {
    if constexpr (is_aligned) {
      Vector<Out> samples;
#pragma unroll
      for (int i = 0; i < Tile::run_length; ++i) samples.lanes[i] = from_work<Out>(sums.complete()[i]);
      if (is_due && (wanted & 1) != 0) *reinterpret_cast<Vector<Out>*>(out) = samples;
    } else {
      __syncwarp();
#pragma unroll
      for (int i = 0; i < Tile::run_length; ++i) {
        const Out sample = from_work<Out>(shared.results[row + i / 2][column + i % 2 * warp_size]);
        if (((is_due ? wanted : 0) >> i & 1) != 0) {
          *reinterpret_cast<Out*>(out + i / 2 * work.y.map.out_stride + i % 2 * warp_size * x_stride) = sample;
        }
      }
      __syncwarp();
    }
    out += work.z.map.out_stride;
  };

  IntegerPieces<In, Tile, layout != Layout::any && Tile::has_spare_registers> pieces(work, shared, me);
  pieces.fetch(0);
  pieces.filter(0, work.y.terms[0], convert);
  pieces.fetch(1);
  __syncthreads();
  // The y pass is a plane ahead, so the loads are followed by arithmetic and not by the barrier.
#pragma unroll 1
  for (int plane = 0; plane < me.plane_count; ++plane) {
    pieces.look_ahead(plane + planes_ahead);
    pieces.filter(plane + 1, work.y.terms[0], convert);
    pieces.fetch(plane + 2);
    store(plane >= work.z.taps);
    sums.add(&shared.after_y[plane % 2][0][me.run_row][me.run_x], nullptr, work);
    if (!is_aligned) sums.write(&shared.results[me.run_row][me.run_x]);
    __syncthreads();
  }
  store(true);
}

}  // namespace tamis::cuda::volume
