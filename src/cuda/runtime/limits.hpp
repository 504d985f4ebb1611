// What the current GPU allows, and how to cut work so that it is kept full.
#pragma once

#include <cstdint>
#include <utility>

namespace tamis::cuda {

/// The most shared memory that one block may ask for, capped by the environment variable TAMIS_GPU_SHARED_KIB.
std::int64_t max_shared_bytes();

/// Lets `kernel` have that much shared memory, and gives how many of its blocks the GPU runs at once.
std::int64_t resident_blocks(const void* kernel, int threads, std::int64_t shared_bytes);

/// The compute capability, times ten, of the current GPU if `kernel` has been compiled for that very one; otherwise 0.
int native_architecture(const void* kernel);

/// An axis that blocks march along, each over one chunk of it.
struct March {
  std::int64_t length;
  /// What starting a chunk costs, in steps along the axis.
  std::int64_t start_cost;
  /// Chunks are multiples of this.
  std::int64_t granule;
  std::int64_t longest_chunk;
};

/// The length and number of the chunks that finish first, if each takes `blocks` blocks and `resident` run at once.
std::pair<int, unsigned> best_chunks(const March& march, std::int64_t blocks, std::int64_t resident);

/// The width, a multiple of `granule` and at most `widest`, that cuts `length` into the fewest and most even tiles.
int even_tile(std::int64_t length, int widest, int granule);

}  // namespace tamis::cuda
