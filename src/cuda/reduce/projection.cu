// Projections. A sum has one thread for each line, since its order is fixed. An extreme may cut its lines into slices.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "cuda/device/keys.cuh"
#include "cuda/reduce/cell_samples.cuh"
#include "cuda/reduce/reduce.hpp"
#include "plan/statistics/line_statistic.hpp"

namespace tamis::cuda {

namespace {

struct ProjectedLines {
  /// Over the outputs.
  Walk walk;
  std::int64_t length;
  /// The bytes from one sample of a line to the next.
  std::int64_t pitch;

  [[nodiscard]] __device__ Walk::Offsets start(std::int64_t line) const {
    const Walk::Dimension along = walk.along();
    const std::int64_t row = walk.rows == 1 ? 0 : line / along.count;
    const std::int64_t x = line - row * along.count;
    const Walk::Offsets first = walk.row_start(row);
    return {first.in + x * along.stride.in, first.other + x * along.stride.other};
  }
};

__global__ void __launch_bounds__(tuning::projection_threads, 4)
    line_statistic_kernel(const __grid_constant__ ProjectedLines lines, Statistic statistic, DType from, DType to) {
  const std::int64_t line = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (line >= lines.walk.size()) return;
  const Walk::Offsets start = lines.start(line);
  double result;
  with_type<double>(from, [&](auto type) {
    using T = decltype(type);
    result = line_statistic(statistic, lines.length, [&](std::int64_t i) {
      return load_as<std::conditional_t<std::is_arithmetic_v<T>, T, float>, T>(lines.walk.in + start.in +
                                                                               i * lines.pitch);
    });
  });
  store(lines.walk.other + start.other, to, result);
}

/// A thread takes `width` neighbouring lines, and of each the samples whose index is its slice, modulo their number.
struct Slices {
  int count;
  /// Neighbouring threads have neighbouring slices, for lines that lie along memory. Otherwise neighbouring lines.
  bool are_fastest;
};

/// Lowers each of `least` to the key of the sample in its lane.
template <class Bits>
__device__ __forceinline__ void lower_to_keys(uint4& least, const uint4& samples, const KeyCode& code) {
  using Word = std::conditional_t<sizeof(Bits) == 2, KeyPair, Bits>;
  Word lowest[sizeof(uint4) / sizeof(Word)];
  Word words[sizeof(uint4) / sizeof(Word)];
  memcpy(lowest, &least, sizeof least);
  memcpy(words, &samples, sizeof samples);
  if constexpr (sizeof(Bits) == 2) {
    PairCode(code).make_keys(words);
  } else {
#pragma unroll
    for (Word& word : words) word = code.key(word);
  }
#pragma unroll
  for (unsigned i = 0; i < sizeof(uint4) / sizeof(Word); ++i) lowest[i] = smaller_key(lowest[i], words[i]);
  memcpy(&least, lowest, sizeof least);
}

/// It finds the least key, and the falling code makes that the largest sample.
template <class Bits, int width>
__global__ void __launch_bounds__(tuning::projection_threads)
    extreme_kernel(const __grid_constant__ ProjectedLines lines, KeyCode code, Slices slices) {
  const int columns = blockDim.x / slices.count;
  const int slice = slices.are_fastest ? threadIdx.x % slices.count : threadIdx.x / columns;
  const int column = slices.are_fastest ? threadIdx.x / slices.count : threadIdx.x % columns;
  const std::int64_t line = (std::int64_t{blockIdx.x} * columns + column) * width;
  const bool exists = line < lines.walk.size();
  const Walk::Offsets start = lines.start(exists ? line : 0);

  using Loaded = std::conditional_t<width == 1, Bits, uint4>;
  Loaded lowest;
  memset(&lowest, 0xff, sizeof lowest);
  constexpr int loads = tuning::reduce_loads * (width == 1 ? 2 : 1);
  const std::int64_t step = slices.count * lines.pitch;
  const std::byte* from = lines.walk.in + start.in + slice * lines.pitch;
  for (std::int64_t i = slice; exists && i < lines.length; i += loads * slices.count, from += loads * step) {
    Loaded loaded[loads];
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      // Taking a sample again changes nothing.
      loaded[k] = __ldg(reinterpret_cast<const Loaded*>(i + k * slices.count < lines.length ? from + k * step : from));
    }
#pragma unroll
    for (const Loaded& samples : loaded) {
      if constexpr (width == 1) {
        lowest = smaller_key(lowest, code.key(samples));
      } else {
        lower_to_keys<Bits>(lowest, samples, code);
      }
    }
  }

  Vector<Bits> least;
  memcpy(&least, &lowest, sizeof lowest);
  const auto lower = [&](int x, Bits key) { least.lanes[x] = smaller_key(key, least.lanes[x]); };
  Bits* const shared = shared_memory<Bits>() + (slice * columns + column) * width;
  for (int half = slices.count / 2; half > 0; half /= 2) {
#pragma unroll
    for (int x = 0; x < width; ++x) {
      if (slice >= half && slice < 2 * half) shared[x] = least.lanes[x];
    }
    __syncthreads();
#pragma unroll
    for (int x = 0; x < width; ++x) {
      if (slice < half) lower(x, shared[half * columns * width + x]);
    }
  }
  if (!exists || slice != 0) return;
#pragma unroll
  for (int x = 0; x < width; ++x) {
    std::byte* const to = lines.walk.other + start.other + x * lines.walk.along().stride.other;
    *reinterpret_cast<Bits*>(to) = code.bits(least.lanes[x]);
  }
}

/// Whether neighbouring lines can be read as aligned vectors.
bool lie_in_vectors(const ProjectedLines& lines, std::int64_t size) {
  const Walk& walk = lines.walk;
  std::int64_t all = reinterpret_cast<std::intptr_t>(walk.in) | lines.pitch | walk.along().count * size;
  for (int d = 1; d < walk.rank; ++d) all |= walk.dimensions[d].stride.in;
  return walk.along().stride.in == size && all % 16 == 0;
}

template <class Bits>
void launch_extreme(const ProjectedLines& lines, const KeyCode& code, Stream stream) {
  constexpr int threads = tuning::projection_threads;
  constexpr int vector_width = Vector<Bits>::width;
  const bool in_vectors = lie_in_vectors(lines, sizeof(Bits));
  const int width = in_vectors ? vector_width : 1;
  const std::int64_t columns = lines.walk.size() / width;
  Slices slices{1, std::abs(lines.pitch) < lines.walk.along().stride.in || columns == 1};
  const auto wants_more = [&] {
    if (slices.are_fastest && slices.count < warp_size) return true;
    return columns * slices.count < tuning::projection_threads_wanted &&
           slices.count < (slices.are_fastest ? threads : threads / 8);
  };
  while (wants_more() && 2 * slices.count * tuning::least_slice <= lines.length) slices.count *= 2;
  launch(in_vectors ? extreme_kernel<Bits, vector_width> : extreme_kernel<Bits, 1>,
         {ceil_div(columns, threads / slices.count), threads, threads * width * std::int64_t{sizeof(Bits)}, stream},
         lines, code, slices);
}

class ProjectionKernel final : public UnaryKernel {
 public:
  explicit ProjectionKernel(const Step& step)
      : rule_(std::get<Projection>(step.rule)), length_(step.in_extents[rule_.slot]) {}

 private:
  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const ProjectedLines lines{walk_of(in, &out, out.region()), length_, in.strides[rule_.slot] * size_of(in.dtype)};
    if (rule_.statistic == Statistic::max || rule_.statistic == Statistic::min) {
      const KeyCode code = rule_.statistic == Statistic::max ? falling_key_code(in.dtype) : key_code(in.dtype);
      return with_bits(in.dtype, [&]<class Bits>(Bits) { launch_extreme<Bits>(lines, code, queue.stream); });
    }
    launch(line_statistic_kernel,
           {ceil_div(lines.walk.size(), tuning::projection_threads), tuning::projection_threads, 0, queue.stream},
           lines, rule_.statistic, in.dtype, out.dtype);
  }

  Projection rule_;
  std::int64_t length_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_projection(const Step& step) { return std::make_unique<ProjectionKernel>(step); }

}  // namespace tamis::cuda
