#include "stream/cost.hpp"

#include <algorithm>
#include <cmath>

#include "plan/procedure.hpp"
#include "plan/remap/rule.hpp"
#include "plan/steps/smooth_terms.hpp"

namespace tamis {

namespace {

// Rates are per second.
namespace rate {
constexpr double thread_multiply_adds = 25e9;  // In float32; float64 takes twice as long.
constexpr double thread_bytes = 12e9;          // Read or written by a kernel.
constexpr double host_bytes = 100e9;           // The same, by all threads together.
constexpr double staged_bytes = 7e9;           // Copied by one thread between pageable and pinned memory.
constexpr double bus_bytes = 50e9;             // Over PCIe, in both directions together.
constexpr double file_bytes = 3e9;             // Read and written, while the computing goes on.
constexpr double decoded_bytes = 0.5e9;        // By one thread, from a compressed file.
constexpr double spool_bytes = 1e9;            // Written to a disk, or read from it.
}  // namespace rate

/// What kernels reach of a GPU's peak rate, counting a step's traffic as arithmetic too.
constexpr double share_of_gpu = 0.15;
constexpr double cuda_start_seconds = 0.4;
constexpr double gpu_call_seconds = 3e-4;

// The multiply-adds that take as long as an FFT and its inverse, per sample and per doubling of the size.
constexpr double fft_multiply_adds = 12;
constexpr double typical_fft_doublings = 20;

double bytes_of(const Extents& extents, DType dtype) { return static_cast<double>(count(extents) * size_of(dtype)); }

/// Per output sample.
struct MultiplyAdds {
  const Step& step;

  double operator()(const Filter& filter) const {
    const auto taps = static_cast<double>(filter.weights.size());
    return filter.is_smooth ? std::min<double>(taps, smooth::cost_in_taps) : taps;
  }
  double operator()(const Mean& /*mean*/) const { return 8; }
  double operator()(const Resampling& resampling) const { return 2 * static_cast<double>(resampling.taps); }
  double operator()(const Passes& passes) const {
    double sum = 0;
    for (const auto& pass : passes.along) sum += pass ? std::visit(*this, pass->rule) : 0;
    return sum;
  }
  double operator()(const Combination& combination) const {
    double sum = 0;
    for (const Passes& term : terms_of(combination)) sum += (*this)(term);
    return sum;
  }
  double operator()(const Remap& remap) const { return remap.rule->cost(); }
  double operator()(const Gather& /*gather*/) const { return 0; }
  double operator()(const Pointwise& pointwise) const { return 2 * static_cast<double>(pointwise.instructions.size()); }
  double operator()(const Masking& /*masking*/) const { return 2; }
  double operator()(const Permutation& /*permutation*/) const { return 0; }
  double operator()(const Concatenation& /*concatenation*/) const { return 0; }
  double operator()(const Projection& projection) const {
    return 2 * static_cast<double>(step.in_extents[projection.slot]);
  }
  double operator()(const Vote& vote) const { return 20 * (*this)(vote.weights); }
  double operator()(const Rank& rank) const { return rank.cost; }
  double operator()(const Convolution& convolution) const {
    const auto direct = static_cast<double>(count(convolution.size));
    const double by_fft = fft_multiply_adds * typical_fft_doublings;
    return convolution.algorithm == Algorithm::direct ? direct : std::min(direct, by_fft);
  }
  double operator()(const Transform& transform) const {
    double doublings = 1;
    for (const Slot slot : all_slots) doublings += transform.whole[slot] ? std::log2(step.in_extents[slot]) : 0;
    return fft_multiply_adds * doublings;
  }
};

}  // namespace

double cpu_seconds(const Step& step, int threads) {
  const double arithmetic = std::visit(MultiplyAdds{step}, step.rule) * bytes_of(step.out_extents, step.work_type) / 4;
  double traffic = bytes_of(step.in_extents, step.in_type) + bytes_of(step.out_extents, step.out_type);
  for (const OtherInput& other : step.others) traffic += bytes_of(other.extents, other.dtype);
  return arithmetic / (rate::thread_multiply_adds * threads) +
         traffic / std::min(rate::thread_bytes * threads, rate::host_bytes);
}

bool gpu_is_faster(const Program& program, const Subgraph& main, int threads, const cuda::Rates& gpu,
                   bool is_cuda_started, bool is_file_to_file) {
  const auto on_gpu = [&](double on_one_thread, DType work_type) {
    // A thread takes twice as long in float64 too.
    const double peak = work_type == DType::float64 ? 2 * gpu.float64 : gpu.float32;
    return on_one_thread * rate::thread_multiply_adds / (share_of_gpu * peak);
  };
  double on_cpu = 0;
  double kernels = 0;
  double bytes = 0;
  const auto add_trip = [&](const Subgraph& graph) {
    bytes += bytes_of(graph.nodes.back().step.out_extents, graph.nodes.back().step.out_type);
    for (const auto& [step, inputs] : graph.nodes) {
      if (inputs.empty()) {
        bytes += bytes_of(step.out_extents, step.out_type);
        continue;
      }
      on_cpu += cpu_seconds(step, threads);
      kernels += on_gpu(cpu_seconds(step, 1), step.work_type);
    }
  };
  add_trip(main);
  for (const Phase& phase : program.phases) {
    const auto* const work = std::get_if<Performing>(&phase.work);
    if (work == nullptr) continue;
    add_trip(computing(program, phase.image));
    const double on_one_thread = work->procedure->cost() / rate::thread_multiply_adds;
    on_cpu += on_one_thread / threads;
    kernels += on_gpu(on_one_thread, DType::float32);
  }
  const double transfers = bytes / std::min(rate::staged_bytes * threads, rate::bus_bytes);
  const double files = is_file_to_file ? bytes / rate::file_bytes : 0;
  const double before = gpu_call_seconds + (is_cuda_started ? 0 : cuda_start_seconds);
  return before + std::max({kernels, transfers, files}) < std::max(on_cpu, files);
}

Keeping best_keeping(const Subgraph& graph, int trips, double read_seconds, int threads, bool fits_in_memory) {
  double making = read_seconds;
  // Without an id, the last node only copies an image that is at hand.
  for (std::size_t i = graph.inputs; i < graph.ids.size(); ++i) making += cpu_seconds(graph.nodes[i].step, threads);
  const Step& last = graph.nodes.back().step;
  const double speed = fits_in_memory ? std::min(rate::thread_bytes * threads, rate::host_bytes) : rate::spool_bytes;
  const double keeping = (1 + trips) * bytes_of(last.out_extents, last.out_type) / speed;
  if (keeping >= (trips - 1) * making) return Keeping::nowhere;
  return fits_in_memory ? Keeping::in_memory : Keeping::in_spool;
}

double read_seconds(const Source& source, int threads) {
  const Access access = source.access();
  const auto bytes = static_cast<double>(source.description().bytes());
  if (access.sequential) return bytes / rate::decoded_bytes;
  const bool has_blocks = std::ranges::max(access.block) > 1;
  return bytes / (has_blocks ? std::min(rate::decoded_bytes * threads, rate::file_bytes) : rate::file_bytes);
}

}  // namespace tamis
