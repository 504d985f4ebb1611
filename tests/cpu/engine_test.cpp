// The promises of the engine contract, on random steps: right values, the same bits for any window, strides and
// threads, nothing touched outside the windows, and no more scratch than it reports.
#include "cpu/engine.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/samples.hpp"
#include "cpu/random_steps.hpp"
#include "cpu/tuning.hpp"
#include "plan/program.hpp"
#include "plan/steps/border.hpp"
#include "support/steps.hpp"
#include "tamis/operations.hpp"

namespace tamis::cpu::test {
namespace {

constexpr std::byte guard{0xff};
constexpr double largest_sample = 100;

template <class Visit>
void for_each_index(const PerSlot<Span>& spans, const Visit& visit, Extents index = {}, std::size_t slot = 0) {
  if (slot == slot_count) return visit(index);
  for (const Interval part : {spans[slot].first, spans[slot].second}) {
    for (index[slot] = part.begin; index[slot] < part.end; ++index[slot]) for_each_index(spans, visit, index, slot + 1);
  }
}

PerSlot<Span> spans_of(const Region& region) {
  PerSlot<Span> spans;
  for (const Slot slot : all_slots) spans[slot] = {region[slot]};
  return spans;
}

/// A window with memory of its own, which starts as guard bytes: NaN in floats. With dice, its strides are random.
struct Buffer {
  Buffer(DType dtype, const PerSlot<Span>& spans, Dice* dice = nullptr) : window{nullptr, dtype, {}, spans} {
    auto order = all_slots;
    if (dice != nullptr && dice->one_in(2)) std::rotate(&order[slot_c], &order[slot_z], order.end());
    if (dice != nullptr && dice->one_in(4)) std::swap(order[dice->between(0, 4)], order[dice->between(0, 4)]);
    std::int64_t size = dice != nullptr && dice->one_in(8) ? 2 : 1;
    std::int64_t start = 0;
    for (auto slot = order.rbegin(); slot != order.rend(); ++slot) {
      const bool reversed = dice != nullptr && dice->one_in(8);
      window.strides[*slot] = reversed ? -size : size;
      if (reversed) start += (spans[*slot].size() - 1) * size;
      size = size * spans[*slot].size() + (dice != nullptr && dice->one_in(4) ? 3 : 0);
    }
    memory.assign(size * size_of(dtype), guard);
    window.data = &memory[start * size_of(dtype)];
  }

  std::vector<std::byte> memory;
  Window window;
};

double sample_at(const Window& window, const Extents& index) {
  return with_sample_type(window.dtype,
                          [&]<class T>(T) { return static_cast<double>(*reinterpret_cast<T*>(window.at(index))); });
}

Buffer random_input(Dice& dice, const Step& step) {
  Buffer input(step.in_type, spans_of(whole(step.in_extents)));
  const std::int64_t rarity = dice.one_in(3) ? count(step.in_extents) : std::int64_t{1} << 40;
  with_sample_type(step.in_type, [&]<class T>(T) {
    for (T& sample : std::span(reinterpret_cast<T*>(input.window.data), count(step.in_extents))) {
      sample = to_sample<T>(dice.one_in(rarity) ? std::nan("") : largest_sample * dice.fraction());
    }
  });
  return input;
}

/// The output at `index`, straight from the definitions in step.hpp.
double exact_passes(const Step& step, const Passes& passes, const Window& in, Extents index, std::size_t slot = 0,
                    bool is_outside = false) {
  if (slot == slot_count) return is_outside ? passes.value : sample_at(in, index);
  const auto& pass = passes.along[slot];
  if (!pass) return exact_passes(step, passes, in, index, slot + 1, is_outside);
  const std::int64_t j = index[slot];
  const Interval window = reach(*pass, {j, j + 1});
  double sum = 0;
  for (std::int64_t k = 0; k < window.size(); ++k) {
    double weight = 1 / static_cast<double>(window.size());
    if (const auto* filter = std::get_if<Filter>(&pass->rule)) weight = filter->weights[k];
    if (const auto* table = std::get_if<Resampling>(&pass->rule)) weight = table->weights[j * table->taps + k];
    index[slot] = border_index(window.begin + k, step.in_extents[slot], pass->border);
    sum += weight * exact_passes(step, passes, in, index, slot + 1, is_outside || index[slot] == outside);
  }
  return sum;
}

double exact(const Step& step, const Window& in, Extents index) {
  if (const auto* passes = std::get_if<Passes>(&step.rule)) return exact_passes(step, *passes, in, index);
  if (const auto* combination = std::get_if<Combination>(&step.rule)) {
    std::vector<double> terms;
    for (const Passes& term : terms_of(*combination)) terms.push_back(exact_passes(step, term, in, index));
    if (combination->kind == Combination::Kind::difference) return terms[0] - terms[1];
    if (combination->kind == Combination::Kind::sum) return std::accumulate(terms.begin(), terms.end(), 0.0);
    return std::sqrt(std::inner_product(terms.begin(), terms.end(), terms.begin(), 0.0));
  }
  const auto& gather = std::get<Gather>(step.rule);
  for (const Slot slot : all_slots) {
    const Pick& pick = gather.along[slot];
    std::int64_t& i = index[slot];
    i = pick.table ? (*pick.table)[i] : border_index(i + pick.offset, step.in_extents[slot], pick.border);
    if (i == outside) return gather.value;
  }
  return sample_at(in, index);
}

void run(const Kernel& kernel, const Window& in, const Window& out, int threads) {
  static ThreadPool one(1);
  static ThreadPool several(3);
  constexpr std::int64_t fence = 256;
  std::vector<std::byte> scratch;
  const auto allocate = [&](std::int64_t bytes) {
    EXPECT_TRUE(scratch.empty());
    EXPECT_LE(bytes, kernel.scratch_bytes(extents_of(out.region()), threads));
    scratch.assign(bytes + fence, guard);
    return Scratch(scratch.data(), [](std::byte*) {});
  };
  kernel.run(in, out, {threads == 1 ? one : several, nullptr, allocate});
  EXPECT_EQ(std::count(scratch.end() - fence, scratch.end(), guard), fence);
}

void check_values(Dice& dice, const Step& step, const Window& in, const Window& out) {
  const double bound = (step.work_type == DType::float32 ? 4e-6 : 1e-12) * largest_sample;
  const auto as_output = [&](double value) {
    return with_sample_type(step.out_type, [&]<class T>(T) { return static_cast<double>(to_sample<T>(value)); });
  };
  for (int i = 0; i < 24; ++i) {
    Extents index{};
    for (const Slot slot : all_slots) {
      const std::int64_t last = step.out_extents[slot] - 1;
      index[slot] = dice.among<std::int64_t>({0, last, dice.between(0, last), dice.between(0, last)});
    }
    const double wanted = exact(step, in, index);
    const double got = sample_at(out, index);
    ASSERT_TRUE(std::isnan(got) ? std::isnan(wanted)
                                : as_output(wanted - bound) <= got && got <= as_output(wanted + bound))
        << got << " instead of " << wanted << " at " << testing::PrintToString(index);
  }
}

void check_window(Dice& dice, const Step& step, const Kernel& kernel, const Window& all_in, const Window& all_out) {
  Region region = whole(step.out_extents);
  PerSlot<Span> spans;
  for (const Slot slot : all_slots) {
    Interval& part = region[slot];
    if (dice.one_in(3)) part.begin = dice.between(0, part.end - 1);
    if (dice.one_in(3)) part.end = dice.between(part.begin + 1, part.end);
    spans[slot] = needed(step, slot, {part});
  }
  const Buffer in(step.in_type, spans, &dice);
  for_each_index(spans, [&](const Extents& i) { std::memcpy(in.window.at(i), all_in.at(i), size_of(step.in_type)); });
  const Buffer out(step.out_type, spans_of(region), &dice);
  run(kernel, in.window, out.window, dice.one_in(2) ? 1 : 3);

  std::int64_t differing = 0;
  for_each_index(out.window.spans, [&](const Extents& i) {
    const bool same = std::memcmp(out.window.at(i), all_out.at(i), size_of(step.out_type)) == 0;
    if (!same && !(std::isnan(sample_at(out.window, i)) && std::isnan(sample_at(all_out, i)))) ++differing;
    std::fill_n(out.window.at(i), size_of(step.out_type), guard);
  });
  ASSERT_EQ(differing, 0);
  ASSERT_EQ(std::ranges::count(out.memory, guard), std::ssize(out.memory));
}

class CpuEngine : public testing::TestWithParam<Family> {};

TEST_P(CpuEngine, KeepsItsContract) {
  const auto engine = make_engine();
  // Each round of --gtest_repeat goes on to new seeds.
  static std::array<std::uint64_t, 6> next_seeds{};
  for (int round = 0; round < 80 && !HasFailure(); ++round) {
    const std::uint64_t seed = next_seeds[static_cast<std::size_t>(GetParam())]++;
    Dice dice(seed);
    for (const Step& step : engine->split(random_step(dice, GetParam(), seed % 20 == 0 ? 500'000 : 15'000))) {
      SCOPED_TRACE(text("seed ", seed, ": ", describe(step)));
      const auto kernel = engine->prepare(step);
      const Buffer in = random_input(dice, step);
      const Buffer out(step.out_type, spans_of(whole(step.out_extents)));
      run(*kernel, in.window, out.window, 1);
      check_values(dice, step, in.window, out.window);
      for (int i = 0; i < 2; ++i) check_window(dice, step, *kernel, in.window, out.window);
    }
  }
}

/// The output is so large that it bypasses the cache, and its halves are not.
void check_streamed(const Operation& operation, const Shape& shape, DType dtype = DType::float32) {
  const Step step = tamis::test::steps_of(make_program({shape, dtype}, {operation})).front();
  SCOPED_TRACE(describe(step));
  Dice dice(1);
  const auto kernel = make_engine()->prepare(step);
  const Buffer in = random_input(dice, step);
  const Buffer at_once(step.out_type, spans_of(whole(step.out_extents)));
  ASSERT_GE(std::ssize(at_once.memory), tuning::streamed_bytes);
  run(*kernel, in.window, at_once.window, 3);
  const Buffer in_halves(step.out_type, at_once.window.spans);
  Region half = whole(step.out_extents);
  const std::int64_t height = half[slot_y].end;
  for (const Interval rows : {Interval{0, height / 2}, Interval{height / 2, height}}) {
    half[slot_y] = rows;
    run(*kernel, in.window, in_halves.window.narrowed(half), 1);
  }
  EXPECT_EQ(std::memcmp(at_once.memory.data(), in_halves.memory.data(), at_once.memory.size()), 0);
}

TEST(CpuStreaming, GivesTheSameBits) {
  for (const std::int64_t width : {3004, 3001}) {
    check_streamed(Gaussian{.sigma = 0.5}, Shape("yx", {2800, width}));
    check_streamed(Resize{.size = {{"y", 2800}, {"x", width}}}, Shape("yx", {100, 100}));
    check_streamed(Pad{.width = Margin(1200, 1302)}, Shape("yx", {300, width - 2502}));
    check_streamed(Erode{.size = 2}, Shape("yx", {2800, width}), DType::int32);
  }
}

INSTANTIATE_TEST_SUITE_P(Families, CpuEngine,
                         testing::Values(Family::filter, Family::mean, Family::resampling, Family::difference,
                                         Family::gather, Family::derivatives));

}  // namespace
}  // namespace tamis::cpu::test
