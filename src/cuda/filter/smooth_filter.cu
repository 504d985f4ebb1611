// One long, smooth filter along any axis, by the moments of blocks (smooth_terms.hpp).
//
// A block of threads stages a segment of each of several lines in shared memory. Each thread then has a few blocks of
// outputs in registers. Their length is odd, so the threads of a warp use different banks however many lines there are.
#include <array>
#include <optional>
#include <utility>

#include "cuda/device/launch.cuh"
#include "cuda/filter/segments.cuh"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"
#include "cuda/runtime/table.hpp"
#include "cuda/tuning.hpp"
#include "plan/steps/smooth_fit.hpp"

namespace tamis::cuda {

namespace {

constexpr int orders = smooth::orders<float>;
constexpr int most_threads = tuning::smooth_threads;
constexpr int longest_block = tuning::smooth_shapes[0].block;
using Series = float[orders];

struct SmoothWork {
  Segments segments;
  smooth::Terms<float> terms;
  int coupling_count;
};

template <int block>
struct Basis {
  constexpr Basis() {
    for (int s = 0; s <= block / 2; ++s) {
      for (int p = 0; p < orders; ++p) values[s][p] = static_cast<float>(smooth::basis(p, s, block));
    }
  }
  float values[block / 2 + 1][orders]{};
};

/// The polynomials are even and odd in turn, so the two halves of a block share their products.
template <int block>
__device__ __forceinline__ void take_moments(const float* samples, Series& moments) {
  constexpr Basis<block> basis;
#pragma unroll
  for (int p = 0; p < orders; ++p) moments[p] = p % 2 == 0 ? basis.values[block / 2][p] * samples[block / 2] : 0;
#pragma unroll
  for (int s = 0; s < block / 2; ++s) {
    const float parts[]{samples[s] + samples[block - 1 - s], samples[s] - samples[block - 1 - s]};
#pragma unroll
    for (int p = 0; p < orders; ++p) moments[p] = fmaf(basis.values[s][p], parts[p % 2], moments[p]);
  }
}

template <int block>
__device__ __forceinline__ void add_series(const Series& series, float (&results)[block]) {
  constexpr Basis<block> basis;
#pragma unroll
  for (int s = 0; s <= block / 2; ++s) {
    float even = series[0];
    float odd = basis.values[s][1] * series[1];
#pragma unroll
    for (int q = 2; q < orders; q += 2) {
      even = fmaf(basis.values[s][q], series[q], even);
      odd = fmaf(basis.values[s][q + 1], series[q + 1], odd);
    }
    results[s] += s < block / 2 ? even + odd : even;
    if (s < block / 2) results[block - 1 - s] += even - odd;
  }
}

template <bool is_last, int block>
__device__ __forceinline__ void add_edge(const smooth::Edge<float>& edge, const float* samples,
                                         float (&results)[block]) {
  constexpr int n = smooth::edge_orders<float>;
  float states[n];
#pragma unroll
  for (int step = 0; step < block; ++step) {
    const int s = is_last ? step : block - 1 - step;
    const float sample = samples[s];
    results[s] = is_last ? fmaf(edge.outermost, sample, results[s]) : edge.outermost * sample;
    // State e is 0 for the first e + 1 steps.
#pragma unroll
    for (int e = n - 1; e >= 0; --e) {
      if (e < step) results[s] = fmaf(edge.factors[e], states[e], results[s]);
      if (e <= step) {
        const float before = e > 0 ? states[e - 1] : sample;
        states[e] = e < step ? fmaf(edge.growth, states[e], before) : before;
      }
    }
  }
}

/// A thread's blocks share the loads of the couplings.
template <int n>
__device__ __forceinline__ void couple(const float* couplings, int most, const Series (&moments)[n],
                                       Series (&series)[n]) {
  const auto* const quads = reinterpret_cast<const Vector<float>*>(couplings);
  Vector<float> quad;
  int next = 0;
#pragma unroll
  for (int degree = 0; degree <= smooth::top_degree<float>; ++degree) {
    if (degree > smooth::least_degree && degree > most) return;
#pragma unroll
    for (int p = 0; p < orders; ++p) {
      const int q = degree - p;
      if (q < 0 || q >= orders) continue;
      if (next % 4 == 0) quad = quads[next / 4];
#pragma unroll
      for (int i = 0; i < n; ++i) series[i][q] = fmaf(quad.lanes[next % 4], moments[i][p], series[i][q]);
      ++next;
    }
  }
}

__device__ __noinline__ void mend(const smooth::Terms<float>& terms, int first, int end, const float* samples,
                                  float* results) {
  smooth::mend(
      terms, first, end, [=](std::int64_t j) { return samples[j]; },
      [=](std::int64_t s) -> float& { return results[s]; });
}

/// Each thread makes n blocks, which lie evenly spread over the segment.
template <int block, int n>
__global__ void __launch_bounds__(most_threads, block* n > 33 ? 2 : 4)
    smooth_kernel(const __grid_constant__ SmoothWork work) {
  const Segments& segments = work.segments;
  const smooth::Terms<float>& terms = work.terms;
  const int moment_count = (segments.length / block + terms.whole_blocks - 1) << segments.line_bits;
  // The low orders of every block, the high ones, the couplings, and the samples.
  auto* const moments = shared_memory<Vector<float>>();
  float* const couplings = moments[2 * moment_count].lanes;
  float* const tile = couplings + work.coupling_count;
#pragma unroll 1
  for (int i = threadIdx.x; i < work.coupling_count; i += blockDim.x) copy_async(couplings + i, terms.couplings + i);
  Segment segment(segments, tile);
  const int blocks = ceil_div(segment.end, block);
  segment.stage();
  __syncthreads();

  float* const line = tile + (threadIdx.x & (segments.lines() - 1)) * segments.pitch;
#pragma unroll 1
  for (int i = threadIdx.x; i < (blocks + terms.whole_blocks - 1) << segments.line_bits; i += blockDim.x) {
    Series series;
    take_moments<block>(line + (1 + (i >> segments.line_bits)) * block, series);
    moments[i] = {{series[0], series[1], series[2], series[3]}};
    moments[moment_count + i] = {{series[4], series[5], series[6], series[7]}};
  }
  __syncthreads();

  const int spread = ceil_div(blocks, n);
  const bool has_blocks = threadIdx.x >> segments.line_bits < spread;
  // Past the last block, a thread repeats its first.
  int own[n];
  float results[n][block];
#pragma unroll
  for (int i = 0; i < n; ++i) {
    own[i] = (threadIdx.x >> segments.line_bits) + i * spread;
    if (i > 0 && own[i] >= blocks) own[i] = own[0];
  }
  if (has_blocks) {
    Series series[n] = {};
    float totals[n] = {};
    const Vector<float>* low = moments + (threadIdx.x & (segments.lines() - 1));
    const float* weights = couplings;
#pragma unroll 1
    for (int whole = 0; whole < terms.whole_blocks;
         ++whole, low += segments.lines(), weights += terms.couplings_per_block) {
      Series taken[n];
#pragma unroll
      for (int i = 0; i < n; ++i) {
        const Vector<float> halves[]{low[own[i] << segments.line_bits],
                                     low[moment_count + (own[i] << segments.line_bits)]};
#pragma unroll
        for (int p = 0; p < orders; ++p) taken[i][p] = halves[p / 4].lanes[p % 4];
      }
      couple(weights, terms.degree, taken, series);
      // Only the longest blocks meet windows of hundreds.
      if (block == longest_block) carry(totals[0], series[0][0]);
    }
    if (block == longest_block) series[0][0] += totals[0];
    const int last_edge = static_cast<int>(terms.taps) - 1;
#pragma unroll 2
    for (int j = last_edge - terms.rest; j < last_edge; ++j, weights += orders) {
      Series factors;
      read_vectors(weights, factors);
#pragma unroll
      for (int i = 0; i < n; ++i) {
        const float sample = line[own[i] * block + j];
#pragma unroll
        for (int q = 0; q < orders; ++q) series[i][q] = fmaf(factors[q], sample, series[i][q]);
      }
    }
    bool is_finite = true;
#pragma unroll
    for (int i = 0; i < n; ++i) {
      const int start = own[i] * block;
      add_edge<false>(terms.first_edge, line + start, results[i]);
      add_edge<true>(terms.last_edge, line + start + last_edge, results[i]);
      add_series(series[i], results[i]);
      // Every input of the block is in one of these two windows.
      is_finite = is_finite && isfinite(results[i][0]) && isfinite(results[i][block - 1]);
    }
    if (!is_finite) {
      // No result stays in a register, since that would be spilled whether or not there is a call.
      float indexed[n][block];
#pragma unroll
      for (int s = 0; s < n * block; ++s) indexed[s / block][s % block] = results[s / block][s % block];
#pragma unroll
      for (int i = 0; i < n; ++i) {
        const int start = own[i] * block;
        mend(terms, max(segment.first - start, 0), min(segment.end - start, block), line + start, indexed[i]);
      }
#pragma unroll
      for (int s = 0; s < n * block; ++s) results[s / block][s % block] = indexed[s / block][s % block];
    }
  }
  if (!segments.is_along_memory && segment.first == 0) {
#pragma unroll
    for (int i = 0; i < n; ++i) {
      if (has_blocks && (i == 0 || own[i] != own[0])) segment.store(own[i] * block, results[i]);
    }
    return;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < n; ++i) {
    if (!has_blocks) break;
#pragma unroll
    for (int s = 0; s < block; ++s) line[own[i] * block + s] = results[i][s];
  }
  __syncthreads();
  segment.store();
}

using SmoothKernel = void (*)(SmoothWork);

template <std::size_t... i>
constexpr std::array<SmoothKernel, sizeof...(i)> kernels_for(std::index_sequence<i...> /*shapes*/) {
  return {smooth_kernel<tuning::smooth_shapes[i].block, tuning::smooth_shapes[i].per_thread>...};
}

/// Null unless the step is one filter that this family may sum.
const Filter* long_filter_of(const Step& step) {
  const auto* const passes = std::get_if<Passes>(&step.rule);
  if (passes == nullptr || !is_narrow(step) || slots_of(*passes).size() != 1) return nullptr;
  const auto* const filter = std::get_if<Filter>(&passes->along[slots_of(*passes)[0]]->rule);
  const std::int64_t taps = filter != nullptr && filter->is_smooth ? std::ssize(filter->weights) : 0;
  return taps >= tuning::smooth_from && 4 * taps <= max_shared_bytes() ? filter : nullptr;
}

struct SmoothPlan {
  /// With the longest block that fits the weights.
  static std::optional<SmoothPlan> of(const Step& step) {
    const Filter* const filter = long_filter_of(step);
    const std::int64_t taps = std::ssize(filter->weights);
    constexpr std::size_t count = std::size(tuning::smooth_shapes);
    for (std::size_t i = 0; i < count; ++i) {
      auto fit = smooth::Fit<float>::with_block(filter->weights, tuning::smooth_shapes[i].block);
      if (!fit) continue;
      SmoothPlan plan{std::move(*fit), tuning::smooth_shapes[i], kernels_for(std::make_index_sequence<count>())[i]};
      // One warp on one line.
      const int length = warp_size * plan.shape.per_thread * plan.shape.block;
      if (plan.shared_bytes(1, length, length + taps + 2 * warp_size) <= max_shared_bytes()) return plan;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::int64_t shared_bytes(int lines, int length, std::int64_t pitch) const {
    const std::int64_t blocks = length / shape.block + fit.terms.whole_blocks - 1;
    return 4 * (lines * (blocks * orders + pitch) + fit.coupling_count());
  }

  smooth::Fit<float> fit;
  tuning::SmoothShape shape;
  SmoothKernel kernel;
};

class SmoothFilter final : public UnaryKernel {
 public:
  SmoothFilter(const Step& step, SmoothPlan plan)
      : step_(step), slot_(slots_of(std::get<Passes>(step.rule))[0]), plan_(std::move(plan)), table_(plan_.fit.table) {
    resident_blocks(reinterpret_cast<const void*>(plan_.kernel), most_threads, 0);
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const Segments segments = cut({step_, slot_, in, out});
    launch(plan_.kernel, {segments.blocks(), segments.threads, shared_bytes(segments), queue.stream},
           {segments, plan_.fit.terms_at(table_.data<float>()), static_cast<int>(plan_.fit.coupling_count())});
    table_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return table_.bytes();
  }

 private:
  [[nodiscard]] std::int64_t shared_bytes(const Segments& segments) const {
    return plan_.shared_bytes(segments.lines(), segments.length, segments.pitch);
  }

  /// No cut changes a bit of the result.
  [[nodiscard]] Segments cut(const Segments& all) const {
    const bool is_row = all.is_along_memory;
    int lines = is_row ? tuning::smooth_rows : plan_.shape.columns;
    int threads = is_row ? plan_.shape.row_threads : most_threads;
    const auto with = [&](int line_count) {
      return all.cut(line_count, threads, plan_.shape.block, plan_.shape.per_thread);
    };
    while (lines < warp_size && lines < all.batch.size && with(lines).threads < tuning::smooth_least_threads &&
           with(2 * lines).count == 1)
      lines *= 2;
    const auto is_mostly_halo = [](const Segments& some) { return some.count > 1 && some.length < some.taps * 3 / 4; };
    while (lines > 1 && (lines >= 2 * all.batch.size ||
                         (is_mostly_halo(with(lines)) && (is_row || lines > tuning::least_columns)))) {
      lines /= 2;
    }
    while (shared_bytes(with(lines)) > most_shared_bytes_) {
      (threads > warp_size && (lines == 1 || with(lines).length > all.taps / 2) ? threads : lines) /= 2;
    }
    return with(lines);
  }

  Step step_;
  Slot slot_;
  SmoothPlan plan_;
  DeviceTable table_;
  std::int64_t most_shared_bytes_ = max_shared_bytes();
};

bool takes(const Step& step) { return long_filter_of(step) != nullptr; }

/// Only fitting the weights tells whether the plain sum has to do.
std::unique_ptr<Kernel> prepare(const Step& step) {
  std::optional<SmoothPlan> plan = SmoothPlan::of(step);
  return plan ? std::make_unique<SmoothFilter>(step, *std::move(plan)) : line_filter.prepare(step);
}

}  // namespace

const Family smooth_filter{takes, prepare};

}  // namespace tamis::cuda
