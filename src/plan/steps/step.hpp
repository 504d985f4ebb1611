// The mathematics of every operation as plain data. Planning makes steps; engines run them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "plan/window.hpp"
#include "tamis/choices.hpp"

namespace tamis {

/// out[i] = sum of weights[k] * in[i - anchor + k], with 0 <= anchor < weights.size().
/// A long window has been folded onto its axis of length n, so there are at most 2n + 1 weights.
struct Filter {
  std::vector<double> weights;
  std::int64_t anchor = 0;
  /// An engine may sum it by moments (smooth_terms.hpp). The weights then keep the error bound together, but the
  /// smallest are not each right to their last digits.
  bool is_smooth = false;
};

/// out[i] = the mean of in[i - anchor] ... in[i - anchor + size - 1], with 0 <= anchor < size <= 2n + 1.
struct Mean {
  std::int64_t size = 1;
  std::int64_t anchor = 0;
};

/// out[j] = sum over k < count[j] of weights[j * taps + k] * in[first[j] + k].
/// Every count is 1 or more. Neither first[j] nor first[j] + count[j] falls as j rises.
/// Weights past a count are zero, and their samples must not reach the sum: 0 * NaN is NaN.
struct Resampling {
  std::int64_t taps = 0;
  std::vector<std::int64_t> first;
  std::vector<std::int32_t> count;
  std::vector<double> weights;
};

/// One linear pass along a slot. Indices beyond the axis go through `border`.
struct Pass {
  std::variant<Filter, Mean, Resampling> rule;
  Border border = Border::replicate;
};

struct Pointwise;

/// The result of extending the whole array once, with `value` for constant borders, and making the
/// passes in any order. At least one slot has a pass, and all passes have the same kind of rule.
struct Passes {
  PerSlot<std::shared_ptr<const Pass>> along{};
  double value = 0;
  /// For a part of a split step: the `integer_gain` of its input, if that has one.
  std::optional<double> input_gain{};
  /// Arithmetic that makes the array first, from all of the step's inputs. Only `Engine::fuse` sets it.
  std::shared_ptr<const Pointwise> before{};
};

/// Several filterings of one input, joined. `first` and `second` have Filter rules, on the same slots, with the same
/// borders and value.
struct Combination {
  enum class Kind {
    /// first - second
    difference,
    /// The sum of a term for each of two or more slots: `first`, but with the pass of `second` along that slot, which
    /// has the same window.
    sum,
    /// The root of the sum of the squares of those terms.
    magnitude,
  };

  Passes first;
  Passes second;
  Kind kind = Kind::difference;
};

/// Which input each output takes along a slot: table[j] if there is a table, where `outside` stands
/// for the constant; otherwise index j + offset, through `border`.
struct Pick {
  std::int64_t offset = 0;
  Border border = Border::replicate;
  std::shared_ptr<const std::vector<std::int64_t>> table{};
};

/// Copies samples: bit for bit between equal types (complex too), otherwise as `to_sample` does.
/// With default picks it is a plain copy.
struct Gather {
  PerSlot<Pick> along{};
  double value = 0;
};

/// out[i] = sum of weights[k] * in[i - anchor + k], where i, k and anchor have z, y and x.
/// `size` is 1 for t and c.
struct Convolution {
  Extents size{1, 1, 1, 1, 1};
  Extents anchor{};
  std::shared_ptr<const std::vector<double>> weights{};
  PerSlot<Border> border{};
  double value = 0;
  Algorithm algorithm = Algorithm::automatic;
};

struct TransformRule;

/// Work in the frequency domain. Any output depends on the whole of each slot marked here;
/// along the other slots output i depends on input i alone.
struct Transform {
  PerSlot<bool> whole{};
  std::shared_ptr<const TransformRule> rule{};
};

/// Arithmetic on the samples at one place in each input. A running value starts as the first input's sample, and each
/// instruction changes it in turn, in the working type.
struct Pointwise {
  /// With v the running value and b the operand. The minimum and the maximum of a NaN are NaN.
  enum class Action {
    add,
    subtract,
    subtract_from,  ///< b - v
    multiply,
    multiply_add,  ///< v * b + addend, rounded once where the processor can
    divide,
    divide_or_zero,  ///< 0 where b is 0
    minimum,
    maximum,
    above,      ///< 1 where v > b, and otherwise 0
    not_above,  ///< 1 where v <= b, and otherwise 0
    hypot,      ///< The root of v * v + b * b, even if those overflow
  };

  struct Instruction {
    Action action;
    /// The operand is that input of the step, counting the first as 0, or else the constant.
    std::optional<std::size_t> input{};
    double constant = 0;
    double addend = 0;
  };

  std::vector<Instruction> instructions;
};

/// The first input, bit for bit, where the second is not 0, and `value` elsewhere.
struct Masking {
  double value = 0;
};

/// Copies samples, bit for bit, so that slot s of the input becomes slot to[s] of the output.
struct Permutation {
  PerSlot<Slot> to = all_slots;
};

/// Each output comes from a whole line along `slot`, where the output has length 1. Sums go in rising order.
struct Projection {
  Slot slot = slot_z;
  Statistic statistic = Statistic::max;
};

/// Each output is the input value whose own mask the passes, which are resamplings, would make largest there.
/// The smallest value wins a tie.
struct Vote {
  Passes weights;
};

struct RankRule;

/// Work that orders the samples in[i - anchor] ... in[i - anchor + size - 1] rather than adds them.
struct Rank {
  Extents size{1, 1, 1, 1, 1};
  Extents anchor{};
  PerSlot<Border> border{};
  double value = 0;
  std::shared_ptr<const RankRule> rule{};
  /// The multiply-adds that would take as long, per output.
  double cost = 1;
};

struct RemapRule;

/// Each output is interpolated at a place of its own among z, y and x, which a map gives.
struct Remap {
  std::shared_ptr<const RemapRule> rule{};
};

/// The step's inputs side by side along `slot`. Each has a length of its own there.
struct Concatenation {
  Slot slot = slot_z;
};

using Rule = std::variant<Passes, Combination, Gather, Convolution, Transform, Pointwise, Masking, Permutation,
                          Projection, Vote, Rank, Remap, Concatenation>;

/// No step has more.
inline constexpr std::size_t max_inputs = 6;
inline constexpr std::size_t max_instructions = 16;

/// An input after the first. It has the output's extents, except along the slots where it is repeated.
struct OtherInput {
  DType dtype = DType::float32;
  Extents extents{};
};

/// One trip through memory. Cheap to copy.
struct Step {
  Rule rule;
  /// Of the whole arrays, whatever window is being computed.
  Extents in_extents{};
  Extents out_extents{};
  DType in_type = DType::float32;
  DType out_type = DType::float32;
  /// The type of the arithmetic: float32 or float64.
  DType work_type = DType::float32;
  /// The array's description has c after its fastest spatial axis. A hint: strides decide.
  bool interleaved = false;
  std::vector<OtherInput> others{};
};

/// The inputs, before the border is applied, that `outputs` of a pass read.
Interval reach(const Pass& pass, Interval outputs);

/// What a pass makes of an axis that is 1 everywhere; a later pass sees a constant border times this.
double gain(const Pass& pass);

/// The sum of the absolute weights.
double absolute_gain(std::span<const double> weights);

/// If the input of a step of `Passes`, with its constant, is integers of up to 16 bits or what filters have made of
/// them: the product of those filters' absolute gains. Its samples are then finite, and of a known range.
std::optional<double> integer_gain(const Step& step);

bool has_constant_border(const Passes& passes);

/// The slots that have a pass, slowest first.
std::vector<Slot> slots_of(const Passes& passes);

/// The filterings that it joins, in the order of their slots.
std::vector<Passes> terms_of(const Combination& combination);

/// Whether its results are samples of its input, which then keep their type.
bool keeps_samples(const Rule& rule);

/// Whether its kernels store their results in any type that is asked for.
bool stores_any_type(const Rule& rule);

/// The step that copies an array as it is.
Step copy_step(const Extents& extents, DType dtype, bool interleaved = false);

/// The step that copies an array into another type.
Step conversion_step(const Extents& extents, DType from, DType to, bool interleaved = false);

/// Cuts a step of `Passes` into one step for each group of slots, in that order, with samples of the
/// working type between them. Groups without a pass are left out; every pass is in some group.
std::vector<Step> split_passes(const Step& step, std::span<const std::vector<Slot>> groups);

/// One line for people to read.
std::string describe(const Step& step);

}  // namespace tamis
