// Arithmetic and masking. Types and instructions are data: a thread looks at each once for all of its samples.
#include <algorithm>
#include <cstring>

#include "core/samples.hpp"
#include "cuda/device/hypotenuse.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/kernels.hpp"
#include "cuda/pointwise/pointwise.hpp"
#include "cuda/pointwise/quads.cuh"
#include "plan/statistics/keys.hpp"

namespace tamis::cuda {

namespace {

template <class Work>
using BitsOf = std::conditional_t<sizeof(Work) == 4, unsigned, unsigned long long>;

template <class Work>
struct Formula {
  struct Instruction {
    Pointwise::Action action;
    /// Negative for the constant.
    int input;
    Work constant;
    Work addend;
  };

  Instruction instructions[max_instructions];
  int length;
};

template <class T, class Bits>
__device__ __forceinline__ T from_bits(Bits bits) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    T sample;
    std::memcpy(&sample, &bits, sizeof sample);
    return sample;
  }
}

template <class Bits, class T>
__device__ __forceinline__ Bits to_bits(T sample) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Bits>(sample);
  } else {
    Bits bits = 0;
    std::memcpy(&bits, &sample, sizeof sample);
    return bits;
  }
}

template <class Work, int n>
__device__ __forceinline__ void load_values(const ThreadQuads<BitsOf<Work>>& mine, const QuadArray& array,
                                            Work (&values)[n]) {
  BitsOf<Work> bits[n];
  mine.load(array, bits);
  with_type<Work>(array.dtype, [&](auto type) {
#pragma unroll
    for (int i = 0; i < n; ++i) values[i] = to_work<Work>(from_bits<decltype(type)>(bits[i]));
  });
}

/// With an operand for each value, or one for all.
template <class Work, int n, int count>
__device__ __forceinline__ void act(Pointwise::Action action, Work (&values)[n], const Work (&operands)[count],
                                    Work addend) {
  const auto each = [&](auto function) {
#pragma unroll
    for (int i = 0; i < n; ++i) values[i] = function(values[i], operands[i % count]);
  };
  using Action = Pointwise::Action;
  switch (action) {
    case Action::add: return each([](Work v, Work b) { return v + b; });
    case Action::subtract: return each([](Work v, Work b) { return v - b; });
    case Action::subtract_from: return each([](Work v, Work b) { return b - v; });
    case Action::multiply: return each([](Work v, Work b) { return v * b; });
    case Action::multiply_add: return each([=](Work v, Work b) { return fma(v, b, addend); });
    case Action::divide: return each([](Work v, Work b) { return v / b; });
    case Action::divide_or_zero: return each([](Work v, Work b) { return b == 0 ? 0 : v / b; });
    case Action::minimum: return each([](Work v, Work b) { return b < v || b != b ? b : v; });
    case Action::maximum: return each([](Work v, Work b) { return b > v || b != b ? b : v; });
    case Action::above: return each([](Work v, Work b) { return Work(v > b ? 1 : 0); });
    case Action::not_above: return each([](Work v, Work b) { return Work(v <= b ? 1 : 0); });
    case Action::hypot: return each([](Work v, Work b) { return hypotenuse(v, b); });
  }
}

template <class Work>
__global__ void __launch_bounds__(tuning::pointwise_threads, tuning::pointwise_blocks)
    arithmetic_kernel(const __grid_constant__ Quads all, const __grid_constant__ Formula<Work> formula) {
  using Bits = BitsOf<Work>;
  constexpr int n = ThreadQuads<Bits>::samples;
  const ThreadQuads<Bits> mine(all);
  Work values[n];
  load_values(mine, all.inputs[0], values);
#pragma unroll 1
  for (int k = 0; k < formula.length; ++k) {
    const auto& instruction = formula.instructions[k];
    const QuadArray& input = all.inputs[max(instruction.input, 0)];
    if (instruction.input < 0 || input.order == QuadArray::Order::single) {
      const Work operand[] = {instruction.input < 0 ? instruction.constant
                                                    : load<Work>(mine.start_of(input), input.dtype)};
      act(instruction.action, values, operand, instruction.addend);
    } else {
      Work operands[n];
      load_values(mine, input, operands);
      act(instruction.action, values, operands, instruction.addend);
    }
  }
  Bits bits[n];
  with_type<Work>(all.output.dtype, [&](auto type) {
#pragma unroll
    for (int i = 0; i < n; ++i) bits[i] = to_bits<Bits>(from_work<decltype(type)>(values[i]));
  });
  mine.store(bits);
}

template <class Bits>
__global__ void __launch_bounds__(tuning::pointwise_threads, tuning::pointwise_blocks)
    masking_kernel(const __grid_constant__ Quads all, Bits nonzero, Bits value) {
  constexpr int n = ThreadQuads<Bits>::samples;
  const ThreadQuads<Bits> mine(all);
  Bits bits[n];
  Bits marks[n];
  mine.load(all.inputs[0], bits);
  mine.load(all.inputs[1], marks);
#pragma unroll
  for (int i = 0; i < n; ++i) bits[i] = (marks[i] & nonzero) != 0 ? bits[i] : value;
  mine.store(bits);
}

template <class Work>
class ArithmeticKernel final : public Kernel {
 public:
  explicit ArithmeticKernel(const Step& step) {
    const auto rounded = [&](double value) {
      return step.work_type == DType::float32 ? Work(float(value)) : Work(value);
    };
    for (const auto& [action, input, constant, addend] : std::get<Pointwise>(step.rule).instructions) {
      formula_.instructions[formula_.length++] = {action, input ? static_cast<int>(*input) : -1, rounded(constant),
                                                  rounded(addend)};
    }
  }

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    for_each_launch(in, out, ThreadQuads<BitsOf<Work>>::per_block, [&](const Quads& quads, std::int64_t blocks) {
      launch(arithmetic_kernel<Work>, {blocks, tuning::pointwise_threads, 0, queue.stream}, quads, formula_);
    });
  }

 private:
  Formula<Work> formula_{};
};

template <class Bits>
class MaskingKernel final : public Kernel {
 public:
  explicit MaskingKernel(const Step& step)
      : nonzero_(static_cast<Bits>(nonzero_bits(step.others[0].dtype))),
        value_(static_cast<Bits>(sample_bits(std::get<Masking>(step.rule).value, step.out_type))) {}

  void run(Inputs in, const Window& out, const Queue& queue) const override {
    for_each_launch(in, out, ThreadQuads<Bits>::per_block, [&](const Quads& quads, std::int64_t blocks) {
      launch(masking_kernel<Bits>, {blocks, tuning::pointwise_threads, 0, queue.stream}, quads, nonzero_, value_);
    });
  }

 private:
  Bits nonzero_;
  Bits value_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_pointwise(const Step& step) {
  const auto fits_float = [](const OtherInput& other) { return working_type(other.dtype) == DType::float32; };
  if (is_narrow(step) && std::ranges::all_of(step.others, fits_float)) {
    return std::make_unique<ArithmeticKernel<float>>(step);
  }
  return std::make_unique<ArithmeticKernel<double>>(step);
}

std::unique_ptr<Kernel> prepare_masking(const Step& step) {
  if (size_of(step.out_type) <= 4 && size_of(step.others[0].dtype) <= 4) {
    return std::make_unique<MaskingKernel<BitsOf<float>>>(step);
  }
  return std::make_unique<MaskingKernel<BitsOf<double>>>(step);
}

}  // namespace tamis::cuda
