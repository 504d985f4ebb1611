// A scan and an envelope have a thread for each line. The search between them has a thread for each sample, and marks
// the lines where it does not reach far enough. Blocks cover patches, so that neighbours come from the first cache.
#include <limits>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/flood/flood.hpp"
#include "cuda/flood/tuning.hpp"

namespace tamis::cuda {

namespace {

using namespace tuning;

static_assert(search_reach % search_steps == 0);

/// On the way down, `squares` holds the bits of the counts.
__global__ void __launch_bounds__(line_threads) scan_kernel(const std::uint8_t* mask, float* squares, AxisLines lines) {
  const std::int64_t line = std::int64_t{blockIdx.x} * line_threads + threadIdx.x;
  if (line >= lines.inner) return;
  const auto length = static_cast<int>(lines.length);
  mask += line;
  squares += line;
  int steps = longest_line - 1;
  int loaded[scan_loads];
  for (int first = 0; first < length; first += scan_loads) {
#pragma unroll
    for (int k = 0; k < scan_loads; ++k) loaded[k] = mask[min(first + k, length - 1) * lines.inner];
#pragma unroll
    for (int k = 0; k < scan_loads; ++k) {
      if (first + k >= length) break;
      steps = loaded[k] == 0 ? 0 : steps + 1;
      squares[(first + k) * lines.inner] = __int_as_float(steps);
    }
  }
  for (int first = length - 1; first >= 0; first -= scan_loads) {
#pragma unroll
    for (int k = 0; k < scan_loads; ++k) loaded[k] = __float_as_int(squares[max(first - k, 0) * lines.inner]);
#pragma unroll
    for (int k = 0; k < scan_loads; ++k) {
      if (first - k < 0) break;
      steps = min(min(steps, longest_line) + 1, loaded[k]);
      squares[(first - k) * lines.inner] =
          steps < longest_line ? lines.square(steps) : std::numeric_limits<float>::infinity();
    }
  }
}

struct Spread {
  const float* in;
  float* out;
  AxisLines lines;
  bool takes_root;
  float unit;
  /// For each line, whether it needs the envelope.
  std::uint8_t* marks;

  [[nodiscard]] __device__ float finished(float square) const { return takes_root ? sqrtf(square) * unit : square; }

  /// For sample `index` of the block, which is at `place` on its line. Beyond the line's ends it takes the end sample
  /// again, which then counts for less than it did.
  __device__ __forceinline__ void search(int index, int place, int line, int stride) const {
    const int after = static_cast<int>(lines.length) - 1 - place;
    const int farthest = max(place, after);
    float least = __ldg(in + index);
    for (int d = 1; d <= farthest && least > lines.square(d); d += search_steps) {
      if (d > search_reach) {
        marks[line] = 1;
        break;
      }
#pragma unroll
      for (int k = 0; k < search_steps; ++k) {
        const float before = __ldg(in + (index - min(d + k, place) * stride));
        const float lesser = fminf(before, __ldg(in + (index + min(d + k, after) * stride)));
        least = fminf(least, lesser + lines.square(d + k));
      }
    }
    out[index] = finished(least);
  }
};

constexpr int search_samples = search_threads * search_outputs;
constexpr int patch_rows = search_samples / warp_size;

__global__ void __launch_bounds__(search_threads) search_rows_kernel(const __grid_constant__ Spread spread) {
  const auto length = static_cast<unsigned>(spread.lines.length);
  const auto end = static_cast<unsigned>(spread.lines.samples());
  for (int k = 0; k < search_outputs; ++k) {
    const unsigned index = blockIdx.x * search_samples + k * search_threads + threadIdx.x;
    if (index < end) spread.search(index, index % length, index / length, 1);
  }
}

__global__ void __launch_bounds__(search_threads) search_columns_kernel(const __grid_constant__ Spread spread) {
  const auto inner = static_cast<int>(spread.lines.inner);
  const auto length = static_cast<int>(spread.lines.length);
  const unsigned across = ceil_div(inner, warp_size);
  const unsigned down = ceil_div(length, patch_rows);
  const int column = blockIdx.x % across * warp_size + threadIdx.x % warp_size;
  const int first = blockIdx.x / across % down * patch_rows;
  const int outer = blockIdx.x / across / down;
  if (column >= inner) return;
  const int end = min(first + patch_rows, length);
  for (int place = first + threadIdx.x / warp_size; place < end; place += search_threads / warp_size) {
    spread.search((outer * length + place) * inner + column, place, outer * inner + column, inner);
  }
}

__global__ void __launch_bounds__(line_threads)
    envelope_kernel(const __grid_constant__ Spread spread, std::int32_t* stacks) {
  const AxisLines& lines = spread.lines;
  const std::int64_t line = std::int64_t{blockIdx.x} * line_threads + threadIdx.x;
  const std::int64_t count = lines.outer * lines.inner;
  if (line >= count || spread.marks[line] == 0) return;
  const std::int64_t first = line / lines.inner * lines.length * lines.inner + line % lines.inner;
  walk_envelope(spread.in + first, lines.inner, lines, stacks + line, count, [&](std::int64_t place, float square) {
    float& found = spread.out[first + place * lines.inner];
    // The unit may be negative.
    if (const float value = spread.finished(square); fabsf(value) < fabsf(found)) found = value;
  });
}

class CudaDistance final : public DistanceToolkit {
 public:
  void scan(const std::uint8_t* mask, float* squares, const AxisLines& lines, const Queue& queue) const override {
    launch(scan_kernel, {ceil_div(lines.inner, line_threads), line_threads, 0, queue.stream}, mask, squares, lines);
  }

  void spread(const float* in, float* out, const AxisLines& lines, std::optional<float> unit,
              const Queue& queue) const override {
    const std::int64_t count = lines.outer * lines.inner;
    const Scratch marks = queue.allocate(count);
    check(cudaMemsetAsync(marks.get(), 0, count, static_cast<cudaStream_t>(queue.stream)), "clear memory");
    const Spread work{in, out, lines, unit.has_value(), unit.value_or(1), reinterpret_cast<std::uint8_t*>(marks.get())};
    if (lines.inner == 1) {
      launch(search_rows_kernel, {ceil_div(lines.samples(), search_samples), search_threads, 0, queue.stream}, work);
    } else {
      const std::int64_t patches = lines.outer * ceil_div(lines.length, patch_rows) * ceil_div(lines.inner, warp_size);
      launch(search_columns_kernel, {patches, search_threads, 0, queue.stream}, work);
    }
    if (lines.length - 1 <= search_reach) return;
    const Scratch stacks = queue.allocate(4 * lines.samples());
    launch(envelope_kernel, {ceil_div(count, line_threads), line_threads, 0, queue.stream}, work,
           reinterpret_cast<std::int32_t*>(stacks.get()));
  }

  [[nodiscard]] std::int64_t batch_samples(const Queue& /*queue*/) const override { return distance_batch_samples; }
};

}  // namespace

const DistanceToolkit& distance_toolkit() {
  static const CudaDistance toolkit;
  return toolkit;
}

}  // namespace tamis::cuda
