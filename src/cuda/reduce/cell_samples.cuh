// The frame of every reducing kernel. A block takes a part of one cell, and each of its warps takes pieces of rows in
// turn. Blocks for neighbouring cells run side by side, so interleaved channels meet in the cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/reduce/reduced_box.hpp"
#include "cuda/reduce/tuning.hpp"
#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

inline __device__ GroupCells::Cell block_cell(const ReducedBox& box) {
  return box.cells.at(blockIdx.x % static_cast<unsigned>(box.cells.count()));
}

inline __device__ bool is_unmasked(const ReducedBox& box, const std::byte* flag) {
  if (box.mask_bytes == 0) return true;
  if (box.mask_bytes == 1) return *flag != std::byte{0};
  const std::uint64_t bits = box.mask_bytes == 2   ? *reinterpret_cast<const std::uint16_t*>(flag)
                             : box.mask_bytes == 4 ? *reinterpret_cast<const std::uint32_t*>(flag)
                                                   : *reinterpret_cast<const std::uint64_t*>(flag);
  return (bits & box.mask_nonzero) != 0;
}

template <class Bits>
inline constexpr int piece_samples = tuning::reduce_loads* warp_size* Vector<Bits>::width;

template <class Bits>
__device__ __forceinline__ Vector<Bits> as_vector(const uint4& words) {
  Vector<Bits> vector;
  memcpy(&vector, &words, sizeof vector);
  return vector;
}

/// Of a row.
struct Piece {
  Walk::Offsets start;
  int length;
};

inline __device__ Piece piece_at(const Walk::Dimension& along, Walk::Offsets row, std::int64_t x, int most) {
  return {{row.in + x * along.stride.in, row.other + x * along.stride.other},
          static_cast<int>(std::min<std::int64_t>(along.count - x, most))};
}

/// Inlined, its divisions would take half of a kernel's registers.
inline __device__ __noinline__ Piece piece_among_rows(const Walk& walk, std::int64_t index, int most) {
  const std::int64_t per_row = ceil_div(walk.along().count, most);
  return piece_at(walk.along(), walk.row_start(index / per_row), index % per_row * most, most);
}

/// Calls `visit_vector` for the block's samples that lie in aligned vectors, and `visit` for each of the others.
/// The former is compiled `copies` times.
template <class Bits, int copies, class Visit, class VisitVector>
__device__ __forceinline__ void visit_block_samples(const ReducedBox& box, const GroupCells::Cell& cell,
                                                    const Visit& visit, const VisitVector& visit_vector) {
  constexpr int width = Vector<Bits>::width;
  constexpr int most = piece_samples<Bits>;
  constexpr int loads = tuning::reduce_loads;
  const Walk& walk = box.cells.walk;
  const Walk::Dimension& along = walk.along();
  const bool is_dense = along.stride.in == sizeof(Bits) && box.mask_bytes == 0;
  const std::int64_t pieces = walk.rows * ceil_div(along.count, most);
  const auto cells = static_cast<unsigned>(box.cells.count());
  const unsigned warps = blockDim.x / warp_size;
  const int lane = threadIdx.x % warp_size;
  const unsigned step = gridDim.x / cells * warps;
  for (std::int64_t index = blockIdx.x / cells * warps + threadIdx.x / warp_size; index < pieces; index += step) {
    const Piece piece = walk.rows == 1 ? piece_at(along, {}, index * most, most) : piece_among_rows(walk, index, most);
    const std::byte* const samples = walk.in + cell.start.in + piece.start.in;
    const auto unaligned = static_cast<int>(-reinterpret_cast<std::uintptr_t>(samples) % 16 / sizeof(Bits));
    const int head = is_dense ? min(unaligned, piece.length) : piece.length;
    const int vectors = (piece.length - head) / width;

#pragma unroll 1
    for (int rest = lane; rest < piece.length - vectors * width; rest += warp_size) {
      const int i = rest < head ? rest : rest + vectors * width;
      const Bits bits = __ldg(reinterpret_cast<const Bits*>(samples + i * along.stride.in));
      if (is_unmasked(box, walk.other + cell.start.other + piece.start.other + i * along.stride.other)) visit(bits);
    }

    uint4 loaded[loads]{};
    const auto* const own = reinterpret_cast<const uint4*>(samples + head * sizeof(Bits)) + lane;
#pragma unroll
    for (int i = 0; i < loads; ++i) {
      if (i * warp_size + lane < vectors) loaded[i] = __ldg(own + i * warp_size);
    }
    // The vectors move up through the registers, which have no index.
#pragma unroll copies
    for (int k = 0; k < loads; ++k) {
      if (k * warp_size + lane >= vectors) break;
      visit_vector(loaded[0]);
#pragma unroll
      for (int i = 1; i < loads; ++i) loaded[i - 1] = loaded[i];
    }
  }
}

template <class Bits, class Visit>
__device__ __forceinline__ void visit_block_samples(const ReducedBox& box, const GroupCells::Cell& cell,
                                                    const Visit& visit) {
  visit_block_samples<Bits, 1>(box, cell, visit, [&](const uint4& words) {
    const Vector<Bits> vector = as_vector<Bits>(words);
#pragma unroll
    for (int i = 0; i < Vector<Bits>::width; ++i) visit(vector.lanes[i]);
  });
}

/// Fills the GPU with blocks, each with fewer than 2^29 samples, so that no counter or digit of one overflows.
template <class Bits, class... Parameters>
void launch_reducing(void (*kernel)(ReducedBox, Parameters...), int threads, std::int64_t shared_bytes, Stream stream,
                     const ReducedBox& box, const std::type_identity_t<Parameters>&... arguments) {
  const Walk& walk = box.cells.walk;
  const std::int64_t pieces = walk.rows * ceil_div(walk.along().count, piece_samples<Bits>);
  const std::int64_t resident = resident_blocks(reinterpret_cast<const void*>(kernel), threads, shared_bytes);
  const std::int64_t parts = std::max(std::min(resident / box.cells.count(), ceil_div(pieces, threads / warp_size)),
                                      ceil_div(pieces, (1 << 28) / piece_samples<Bits>));
  launch(kernel, {parts * box.cells.count(), threads, shared_bytes, stream}, box, arguments...);
}

}  // namespace tamis::cuda
