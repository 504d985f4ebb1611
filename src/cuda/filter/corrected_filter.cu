// A flat-field correction of uint16, (sample - dark) / flat, and then short filters, in one trip through memory.
//
// The operands are the same in every plane. So a block marches through the planes (integer_march.cuh), also where there
// is no filter across them, and each thread keeps the operands of its piece in shared memory.
#include <algorithm>
#include <optional>
#include <span>

#include "core/samples.hpp"
#include "cuda/filter/integer_march.cuh"
#include "cuda/kernels.hpp"

namespace tamis::cuda {

namespace {

using namespace volume;
using Action = Pointwise::Action;

struct Operand {
  float constant;
  /// Which of the step's inputs it is instead, or 0.
  int input;
  const std::byte* data;
  DType dtype;
  AxisMap y;
  AxisMap x;
};

struct Correction {
  /// The dark and the flat.
  Operand operands[2]{{.constant = 0}, {.constant = 1}};
};

/// The differences of such numbers, their quotients and the remainders of those are far from the ends of float32.
__device__ bool is_moderate(float value) { return 0x1p-30F < fabsf(value) && fabsf(value) < 0x1p30F; }

template <class Tile>
class OperandPieces {
 public:
  enum Kind { dark, flat, reciprocal };

  /// Every thread of the block calls it. It tells whether all of them may divide by way of the reciprocals.
  __device__ __forceinline__ bool fill(const Correction& correction, const VolumeThread<Tile>& me) {
    bool is_quick = true;
#pragma unroll 1
    for (int kind = dark; kind <= flat; ++kind) {
      float values[Tile::loads];
      load_piece(correction.operands[kind], me, rows_[kind], values);
#pragma unroll
      for (int i = 0; i < Tile::loads; ++i) {
        is_quick &= is_moderate(values[i]) || (kind == dark && values[i] == 0);
        if (!me.has_piece) continue;
        vectors_[kind][i / width][threadIdx.x].lanes[i % width] = values[i];
        if (kind == flat) vectors_[reciprocal][i / width][threadIdx.x].lanes[i % width] = 1 / values[i];
      }
    }
    return __syncthreads_and(is_quick);
  }

  [[nodiscard]] __device__ __forceinline__ float at(Kind kind, int i) const {
    const float4 quad = reinterpret_cast<const float4&>(vectors_[kind][i / width][min(threadIdx.x, count - 1)]);
    return i % width == 0 ? quad.x : i % width == 1 ? quad.y : i % width == 2 ? quad.z : quad.w;
  }

 private:
  static constexpr int width = Vector<float>::width;
  static constexpr unsigned count = Tile::pieces * Tile::columns;
  using Rows = RowTable<Tile::loads>[Tile::pieces];

  static __device__ __forceinline__ void load_piece(const Operand& operand, const VolumeThread<Tile>& me, Rows& rows,
                                                    float (&values)[Tile::loads]) {
    if (operand.input == 0) return put_constant(values, ~0U, operand.constant);
#pragma unroll 1
    for (int p = 0; p < Tile::pieces; ++p)
      rows[p].fill(operand.y, me.y + (p - me.piece) * Tile::piece_length, Tile::loads, me.rows);
    __syncthreads();
    Prefetch<Tile::loads> samples;
    samples.start({operand.data + operand.x.in_offset(me.x)}, rows[me.piece].offsets, operand.dtype);
    samples.convert(values, operand.dtype);
  }

  Rows rows_[2];
  Vector<float> vectors_[3][ceil_div(Tile::loads, width)][count];
};

template <class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::blocks)
    corrected_kernel(const __grid_constant__ VolumeWork work, const __grid_constant__ Correction correction) {
  using Operands = OperandPieces<Tile>;
  auto& shared = *shared_memory<Tile>();
  auto& operands = *reinterpret_cast<Operands*>(&shared + 1);
  const VolumeThread me(work, shared);
  const auto march = [&](auto divide) {
    march_integers<std::uint16_t, float, Layout::any>(work, shared, me, [&](unsigned sample, int i) {
      return divide(static_cast<float>(sample) - operands.at(Operands::dark, i), operands.at(Operands::flat, i), i);
    });
  };
  if (!operands.fill(correction, me)) return march([&](float light, float flat, int) { return light / flat; });
  // One correction makes the quotient exact to the last bit (Brisebarre, Muller and Raina, 2004).
  march([&](float light, float flat, int i) {
    const float reciprocal = operands.at(Operands::reciprocal, i);
    const float quotient = light * reciprocal;
    return fmaf(fmaf(-quotient, flat, light), reciprocal, quotient);
  });
}

/// Nothing unless the arithmetic is a subtraction, a division, or the one and then the other.
std::optional<Correction> correction_of(const Step& step) {
  std::span instructions = std::get<Passes>(step.rule).before->instructions;
  Correction correction;
  const auto take = [&](Action action, Operand& operand) {
    if (instructions.empty() || instructions[0].action != action || instructions[0].input == 0) return;
    operand = {static_cast<float>(instructions[0].constant), static_cast<int>(instructions[0].input.value_or(0))};
    instructions = instructions.subspan(1);
  };
  take(Action::subtract, correction.operands[0]);
  take(Action::divide, correction.operands[1]);
  return instructions.empty() ? std::optional(correction) : std::nullopt;
}

Slot march_of(const Step& step) {
  const bool has_z = std::get<Passes>(step.rule).along[slot_z] != nullptr;
  return has_z || step.in_extents[slot_z] >= step.in_extents[slot_t] ? slot_z : slot_t;
}

using Launcher = VolumeLauncher<Correction>;
using MakeLauncher = Launcher (*)(const ShortFilter& filter, Slot march);

/// Null if the GPU has no room for the operands.
template <int xy_taps, int z_taps>
MakeLauncher maker_of() {
  using Tile = VolumeTile<Form::single, xy_taps, z_taps>;
  if (std::int64_t{sizeof(Tile) + sizeof(OperandPieces<Tile>)} > max_shared_bytes()) return nullptr;
  return [](const ShortFilter& filter, Slot march) {
    return Launcher(corrected_kernel<Tile>, std::type_identity<Tile>{}, filter, march, sizeof(OperandPieces<Tile>));
  };
}

/// A tap of weight 0 would spread the NaNs of an operand, so each length has its own kernel.
template <int taps = 5>
MakeLauncher choose(const ShortFilter& filter) {
  if (filter.has_only(taps)) {
    if (filter.slots() == std::vector{slot_z, slot_y, slot_x}) return maker_of<taps, taps>();
    if (filter.slots() == std::vector{slot_y, slot_x}) return maker_of<taps, 1>();
  }
  if constexpr (taps < tuning::corrected_taps) return choose<taps + 2>(filter);
  return nullptr;
}

class CorrectedFilter final : public Kernel {
 public:
  CorrectedFilter(const Step& step, const ShortFilter& filter)
      : step_(step), launcher_(choose(filter)(filter, march_of(step))), correction_(*correction_of(step)) {}

  /// Operands may differ between channels, which then take turns.
  void run(Inputs in, const Window& out, const Queue& queue) const override {
    const bool differs = std::ranges::any_of(step_.others, [](const auto& other) { return other.extents[slot_c] > 1; });
    const Interval channels = out.spans[slot_c].first;
    const auto& passes = std::get<Passes>(step_.rule);
    Correction correction = correction_;
    Region part = out.region();
    for (std::int64_t c = channels.begin; c < channels.end; c = part[slot_c].end) {
      part[slot_c] = {c, differs ? c + 1 : channels.end};
      for (Operand& operand : correction.operands) {
        if (operand.input == 0) continue;
        const Window& plane = in[operand.input];
        operand.data = plane.data + plane.spans[slot_c].local(c) * plane.strides[slot_c] * size_of(plane.dtype);
        operand.dtype = plane.dtype;
        operand.y = axis_map(step_, passes, slot_y, plane, out);
        operand.x = axis_map(step_, passes, slot_x, plane, out);
      }
      launcher_.run(in.front(), out.narrowed(part), queue, correction);
    }
  }

 private:
  Step step_;
  Launcher launcher_;
  Correction correction_;
};

bool takes(const Step& step) {
  const auto is_plane = [](const OtherInput& other) {
    return other.extents[slot_t] == 1 && other.extents[slot_z] == 1 && working_type(other.dtype) == DType::float32;
  };
  const auto filter = ShortFilter::of(step);
  return filter && step.in_type == DType::uint16 && step.out_type == DType::float32 && !step.interleaved &&
         step.in_extents[march_of(step)] >= tuning::least_corrected_planes &&
         std::ranges::all_of(step.others, is_plane) && !has_constant_border(std::get<Passes>(step.rule)) &&
         correction_of(step) && choose(*filter) != nullptr;
}

std::unique_ptr<Kernel> prepare(const Step& step) {
  return std::make_unique<CorrectedFilter>(step, *ShortFilter::of(step));
}

}  // namespace

const Family corrected_filter{takes, prepare};

}  // namespace tamis::cuda
