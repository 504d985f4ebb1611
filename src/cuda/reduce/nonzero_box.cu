// The box around the samples that are not 0. Each warp takes pieces of rows in turn, with a lane for every 32nd sample,
// and adds its own box to the record once.
#include <algorithm>

#include "cuda/device/launch.cuh"
#include "cuda/reduce/reduced_box.hpp"
#include "cuda/reduce/tuning.hpp"
#include "cuda/runtime/limits.hpp"
#include "plan/statistics/box_scan.hpp"

namespace tamis::cuda {

namespace {

template <class Bits>
__global__ void __launch_bounds__(tuning::reduce_threads)
    nonzero_box_kernel(const __grid_constant__ BoxScan scan, Word* record) {
  const int lane = threadIdx.x % warp_size;
  const std::int64_t warps = blockDim.x / warp_size;
  BoxRecord own{};
  for (std::int64_t i = blockIdx.x * warps + threadIdx.x / warp_size; i < scan.pieces; i += gridDim.x * warps) {
    const BoxScan::Piece piece = scan.piece(i);
    const auto length = static_cast<int>(piece.length);
    int first = length;
    int end = 0;
#pragma unroll 4
    for (int x = lane; x < length; x += warp_size) {
      const Bits bits = *reinterpret_cast<const Bits*>(piece.samples + x * scan.strides_bytes[slot_x]);
      const bool is_set = (bits & scan.nonzero) != 0;
      first = is_set ? min(first, x) : first;
      end = is_set ? x + 1 : end;
    }
    if (end > 0) BoxScan::widen(own, piece, {first, end});
  }
#pragma unroll
  for (int word = 0; word < NonzeroBox::words; ++word) {
    auto largest = static_cast<Word>(own[word]);
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      largest = max(largest, __shfl_xor_sync(whole_warp, largest, distance));
    }
    if (lane == 0 && largest != 0) atomicMax(record + word, largest);
  }
}

}  // namespace

void launch_nonzero_box(const Window& in, const Region& box, Word* record, Stream stream) {
  const BoxScan scan(in, box);
  with_bits(in.dtype, [&]<class Bits>(Bits) {
    constexpr int threads = tuning::reduce_threads;
    const std::int64_t resident = resident_blocks(reinterpret_cast<const void*>(nonzero_box_kernel<Bits>), threads, 0);
    launch(nonzero_box_kernel<Bits>,
           {std::min(resident, ceil_div(scan.pieces, threads / warp_size)), threads, 0, stream}, scan, record);
  });
}

}  // namespace tamis::cuda
