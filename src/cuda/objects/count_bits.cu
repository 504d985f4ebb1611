// A running count of bits in two launches. Each block takes a stretch of the words: first for its total, then in order.
#include "cuda/objects/threads.cuh"

namespace tamis::cuda {

namespace {

struct BlockCount {
  /// Of the threads before this one.
  std::uint32_t before;
  std::uint32_t total;
};

__device__ BlockCount count_across_block(std::uint32_t own) {
  constexpr unsigned warps = tuning::object_threads / warp_size;
  __shared__ std::uint32_t totals[warps];
  const unsigned lane = threadIdx.x % warp_size;
  std::uint32_t through = own;
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const std::uint32_t earlier = __shfl_up_sync(whole_warp, through, distance);
    if (lane >= distance) through += earlier;
  }
  if (lane == warp_size - 1) totals[threadIdx.x / warp_size] = through;
  __syncthreads();
  BlockCount count{through - own, 0};
  for (unsigned warp = 0; warp < warps; ++warp) {
    if (warp < threadIdx.x / warp_size) count.before += totals[warp];
    count.total += totals[warp];
  }
  __syncthreads();
  return count;
}

__global__ void __launch_bounds__(tuning::object_threads)
    total_bits_kernel(const std::uint32_t* words, std::uint32_t count, std::uint32_t stretch, std::uint32_t* totals) {
  const std::uint32_t end = min(count, (blockIdx.x + 1) * stretch);
  std::uint32_t own = 0;
  for (std::uint32_t i = blockIdx.x * stretch + threadIdx.x; i < end; i += tuning::object_threads) {
    own += __popc(words[i]);
  }
  const std::uint32_t total = count_across_block(own).total;
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

/// The grand total goes after those of the blocks.
__global__ void __launch_bounds__(tuning::object_threads)
    running_bits_kernel(const std::uint32_t* words, std::uint32_t count, std::uint32_t stretch, std::uint32_t* totals,
                        std::uint32_t* before) {
  std::uint32_t earlier = 0;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += tuning::object_threads) earlier += totals[block];
  earlier = count_across_block(earlier).total;
  const std::uint32_t end = min(count, (blockIdx.x + 1) * stretch);
  for (std::uint32_t first = blockIdx.x * stretch; first < end; first += tuning::object_threads) {
    const std::uint32_t i = first + threadIdx.x;
    const BlockCount here = count_across_block(i < end ? __popc(words[i]) : 0);
    if (i < end) before[i] = earlier + here.before;
    earlier += here.total;
  }
  if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x) totals[gridDim.x] = earlier;
}

}  // namespace

std::uint32_t count_bits(const std::uint32_t* words, std::uint32_t count, std::uint32_t* before,
                         const Workspace& workspace) {
  const std::uint32_t stretch = round_up(ceil_div(count, tuning::most_counting_blocks), tuning::object_threads);
  const std::int64_t blocks = ceil_div(count, stretch);
  const Scratch storage = workspace.queue().allocate(4 * (blocks + 1));
  auto* const totals = reinterpret_cast<std::uint32_t*>(storage.get());
  const Launch how{blocks, tuning::object_threads, 0, workspace.queue().stream};
  launch(total_bits_kernel, how, words, count, stretch, totals);
  launch(running_bits_kernel, how, words, count, stretch, totals, before);
  std::uint32_t total = 0;
  workspace.copy_to_host(totals + blocks, &total, sizeof total);
  return total;
}

}  // namespace tamis::cuda
