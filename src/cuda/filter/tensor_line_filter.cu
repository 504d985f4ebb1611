// One filter along any axis, on the tensor cores (tensor_pass.hpp).
//
// A team of warps marches along 16 lines, and keeps their windows in shared memory. Each warp takes a step of a stride,
// and multiplies while its samples of the next stride are on their way.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "cuda/filter/tensor_ring.cuh"
#include "cuda/filter/tensor_weights.hpp"
#include "cuda/kernels.hpp"
#include "cuda/runtime/limits.hpp"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

using namespace tensor;

constexpr int warps = tuning::tensor_line_warps;
constexpr int threads = warps * warp_size;
constexpr int teams = warps / members;

using Positions = RowTable<tuning::longest_chunk + round_up(tuning::tensor_line_taps, step_length)>;

struct alignas(16) WarpShared {
  /// Where its lines are. One that is not real reads the first, and its output may be missing.
  std::int64_t ins[side];
  std::int64_t outs[side];
  Turntable turntable;
};

struct TensorLineWork {
  Batch batch;
  tensor::Axis axis;
  float value;
  int chunk;
  /// A task is a chunk of as many lines as a block's teams take.
  std::int64_t tasks_per_chunk;
  std::int64_t tasks;
};

/// The outputs of a march that are wanted, counted from its start.
struct Wanted {
  std::byte* start;
  int first;
  int end;
};

/// Across memory, a lane moves half a step of one line.
class LinesAcross {
 public:
  static constexpr Factor kind = Factor::left;

  __device__ LinesAcross(const TensorLineWork& work, const Positions& positions, WarpShared& own)
      : work_(work), positions_(positions), own_(own) {}

  __device__ __forceinline__ void fetch(int position) {
    next_.start({work_.batch.in + own_.ins[line_]}, positions_.offsets + position + half_ * warp_size,
                work_.batch.in_type);
  }

  __device__ __forceinline__ void keep(int position, Ring& ring) {
    float values[warp_size];
    next_.take(values, work_.batch.in_type, positions_.constant[position / warp_size + half_], work_.value);
    if (work_.axis.scale_in != 1) scale(values, work_.axis.scale_in);
#pragma unroll
    for (int i = 0; i < 4; ++i) ring.place(2 * half_ + i / 2).store(i % 2 * side + line_, split(values + 8 * i));
  }

  __device__ __forceinline__ void store(const Floats (&results)[along], const Wanted& wanted, int position) const {
    float rows[2][side];
    own_.turntable.turn(results[0], results[2], rows[0]);
    own_.turntable.turn(results[1], results[3], rows[1]);
    position += half_ * warp_size;
    const std::int64_t offset = own_.outs[line_];
    const std::int64_t stride = work_.axis.map.out_stride;
    store_between(wanted.start + offset + position * stride, stride, work_.batch.out_type,
                  reinterpret_cast<const float(&)[warp_size]>(rows), wanted.first - position,
                  is_missing(offset) ? 0 : wanted.end - position);
  }

 private:
  const TensorLineWork& work_;
  const Positions& positions_;
  WarpShared& own_;
  const int line_ = threadIdx.x % side;
  const int half_ = threadIdx.x / side % 2;
  Prefetch<warp_size> next_;
};

/// Along memory, a lane moves two positions of every line.
class LinesAlong {
 public:
  static constexpr Factor kind = Factor::right;

  __device__ LinesAlong(const TensorLineWork& work, const Positions& positions, WarpShared& own)
      : work_(work), positions_(positions), own_(own) {}

  __device__ __forceinline__ void fetch(int position) {
    const std::int64_t* const offsets = positions_.offsets + position + lane_;
    next_.start({work_.batch.in + offsets[0], work_.batch.in + offsets[warp_size]}, own_.ins, work_.batch.in_type);
  }

  __device__ __forceinline__ void keep(int position, Ring& ring) {
    const unsigned* const words = positions_.constant + position / warp_size;
    const unsigned constant_bits = (words[0] >> lane_ & 1) * 0xffffU | (words[1] >> lane_ & 1) * 0xffff0000U;
    float values[2 * side];
    next_.take(values, work_.batch.in_type, constant_bits, work_.value);
    if (work_.axis.scale_in != 1) scale(values, work_.axis.scale_in);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      ring.place(i / 2 * 2 + lane_ / side).store(i % 2 * side + lane_ % side, split(values + 8 * i));
    }
  }

  __device__ __forceinline__ void store(const Floats (&results)[along], const Wanted& wanted, int position) const {
    float lines[2][side];
    own_.turntable.turn(results[0], results[1], lines[0]);
    own_.turntable.turn(results[2], results[3], lines[1]);
    position += lane_;
    std::byte* const first = wanted.start + position * work_.axis.map.out_stride;
    std::byte* const second = first + warp_size * work_.axis.map.out_stride;
    const bool has_first = wanted.first <= position && position < wanted.end;
    const bool has_second = position + warp_size < wanted.end;
    with_type<float>(work_.batch.out_type, [&](auto type) {
      using T = decltype(type);
#pragma unroll
      for (int line = 0; line < side; ++line) {
        const longlong2 pair = reinterpret_cast<const longlong2*>(own_.outs)[line / 2];
        const std::int64_t offset = line % 2 == 0 ? pair.x : pair.y;
        const T samples[]{from_work<T>(lines[0][line]), from_work<T>(lines[1][line])};
        if (has_first && !is_missing(offset)) *reinterpret_cast<T*>(first + offset) = samples[0];
        if (has_second && !is_missing(offset)) *reinterpret_cast<T*>(second + offset) = samples[1];
      }
    });
  }

 private:
  const TensorLineWork& work_;
  const Positions& positions_;
  WarpShared& own_;
  const int lane_ = threadIdx.x % warp_size;
  Prefetch<side, 2> next_;
};

template <class Lines, bool by_moments>
__global__ void __launch_bounds__(threads, 1) tensor_line_kernel(const __grid_constant__ TensorLineWork work) {
  const tensor::Axis& axis = work.axis;
  const int lane = threadIdx.x % warp_size;
  // The shuffle tells the compiler that the lanes agree.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lead = axis.lead(step_length);
  Positions& positions = *shared_memory<Positions>();
  auto* const owns = reinterpret_cast<WarpShared*>(&positions + 1);
  auto* const weights = reinterpret_cast<SharedTile*>(owns + warps);
  const int team = warp / members;
  const int member = warp % members;
  Ring ring(axis, weights + ceil_div(axis.weight_bytes, tile_bytes) + team * Ring::tiles(axis), member, by_moments);
  Lines lines(work, positions, owns[warp]);
  copy_weights(axis, weights);

  std::int64_t top = -1;
  for (std::int64_t task = blockIdx.x; task < work.tasks; task += gridDim.x) {
    const std::int64_t chunk = task / work.tasks_per_chunk;
    const bool is_new_chunk = top != axis.start() + chunk * work.chunk;
    top = axis.start() + chunk * work.chunk;
    const Wanted wanted{work.batch.out + axis.map.out_offset(top),
                        static_cast<int>(max(axis.map.out.begin - top, std::int64_t{0})),
                        clipped(work.chunk, axis.map, top)};
    const int end = lead + round_up(wanted.end, step_length);
    if (is_new_chunk) {
      __syncthreads();
      positions.fill(axis.map, axis.origin(top, step_length), end, axis.reach());
      __syncthreads();
    }

    const std::int64_t first_line = ((task - chunk * work.tasks_per_chunk) * teams + team) * side;
    if (first_line >= work.batch.size) continue;
    __syncwarp();
    if (lane < side) {
      const Offsets offsets = work.batch.offsets_if_real(first_line + lane);
      owns[warp].ins[lane] = is_missing(offsets.in) ? 0 : offsets.in;
      owns[warp].outs[lane] = offsets.out;
    }
    __syncwarp();

    // The lead ends with a stride, so that no warp waits for another's first products.
    int position = member * step_length - (round_up(lead, stride_length) - lead);
    if (position >= 0) lines.fetch(position);
    for (; position - member * step_length < end; position += stride_length, ring.advance()) {
      if (0 <= position && position < end) lines.keep(position, ring);
      if (position + stride_length < end) lines.fetch(position + stride_length);
      if (position < lead && !by_moments) continue;
      synchronize_team(team, members);
      Floats results[along] = {};
      if constexpr (by_moments) {
        ring.take_moments<Lines::kind>(team, weights, position >= lead, results);
        if (position < lead) continue;
        synchronize_team(team, members);
        if (position < end) ring.add_moments<Lines::kind>(weights, results);
      } else if (position + step_length / 2 < lead + wanted.end) {
        ring.filter<Lines::kind, along>(weights, results);
      } else if (position < end) {
        ring.filter<Lines::kind, along / 2>(weights, results);
      }
      synchronize_team(team, members);
      if (position < end) lines.store(results, wanted, position - lead);
    }
  }
}

std::int64_t shared_bytes(const tensor::Axis& axis) {
  const std::int64_t tiles = ceil_div(axis.weight_bytes, tile_bytes) + teams * Ring::tiles(axis);
  return std::int64_t{sizeof(Positions) + warps * sizeof(WarpShared)} + tiles * tile_bytes;
}

struct TensorLinePlan {
  /// For a step that the family takes.
  explicit TensorLinePlan(const Step& step)
      : slot(slots_of(std::get<Passes>(step.rule))[0]),
        axis(axes_of(step)[0]),
        is_along_memory(slot == slot_x && interleaved_channels(step) == 1) {
    const Filter& filter = filter_along(step, slot);
    const Factor factor = is_along_memory ? Factor::left : Factor::right;
    if (auto found = moment_weights(filter, factor)) {
      weights = *std::move(found);
      kernel = is_along_memory ? tensor_line_kernel<LinesAlong, true> : tensor_line_kernel<LinesAcross, true>;
    } else if (axis.taps <= tuning::direct_tensor_line_taps) {
      weights = direct_weights(filter, axis.diagonals, factor);
      kernel = is_along_memory ? tensor_line_kernel<LinesAlong, false> : tensor_line_kernel<LinesAcross, false>;
    }
    axis.weight_bytes = static_cast<int>(2 * weights.size());
  }

  Slot slot;
  tensor::Axis axis;
  bool is_along_memory;
  std::vector<std::uint16_t> weights;
  /// Null if the tensor cores are not the quickest way.
  void (*kernel)(TensorLineWork) = nullptr;
};

class TensorLineFilter final : public UnaryKernel {
 public:
  TensorLineFilter(Step step, TensorLinePlan plan)
      : step_(std::move(step)),
        plan_(std::move(plan)),
        weights_(plan_.weights),
        resident_(resident_blocks(reinterpret_cast<const void*>(plan_.kernel), threads, shared_bytes(plan_.axis))) {
    plan_.axis.weights = weights_.data<void>();
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const auto& passes = std::get<Passes>(step_.rule);
    TensorLineWork work{batch_of(in, out, {&plan_.slot, 1}), plan_.axis, static_cast<float>(passes.value)};
    work.axis.map = axis_map(step_, passes, plan_.slot, in, out);
    if (!plan_.is_along_memory) work.batch.pad(side);
    work.tasks_per_chunk = ceil_div(work.batch.size, teams * side);
    const March march{work.axis.length(), work.axis.taps / 2, stride_length, tuning::longest_chunk};
    const auto [chunk, chunks] = best_chunks(march, work.tasks_per_chunk, resident_);
    work.chunk = chunk;
    work.tasks = work.tasks_per_chunk * chunks;
    launch(plan_.kernel, {std::min(work.tasks, resident_), threads, shared_bytes(plan_.axis), queue.stream}, work);
    weights_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return weights_.bytes();
  }

 private:
  Step step_;
  TensorLinePlan plan_;
  DeviceTable weights_;
  std::int64_t resident_;
};

bool takes(const Step& step) {
  const std::vector<std::int64_t> taps = filter_lengths(step);
  if (taps.size() != 1 || taps[0] < tuning::tensor_line_from || taps[0] > tuning::tensor_line_taps) return false;
  tensor::Axis axis = axes_of(step)[0];
  axis.weight_bytes = diagonals_of(std::min<std::int64_t>(taps[0], tuning::direct_tensor_line_taps)) * tile_bytes;
  return shared_bytes(axis) <= max_shared_bytes() &&
         native_architecture(reinterpret_cast<const void*>(tensor_line_kernel<LinesAcross, false>)) ==
             tuning::tensor_architecture;
}

std::unique_ptr<Kernel> prepare(const Step& step) {
  TensorLinePlan plan(step);
  if (plan.kernel == nullptr) return (smooth_filter.takes(step) ? smooth_filter : line_filter).prepare(step);
  return std::make_unique<TensorLineFilter>(step, std::move(plan));
}

}  // namespace

const Family tensor_line_filter{takes, prepare};

}  // namespace tamis::cuda
