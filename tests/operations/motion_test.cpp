// Known shifts and fields are recovered from a scene that can be sampled exactly anywhere.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "operations/thinning.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"
#include "tamis/error.hpp"
#include "tamis/operations.hpp"
#include "tamis/plan.hpp"

namespace tamis::test {
namespace {

/// Along z, y and x.
using Move = std::array<double, 3>;

std::span<float> frames_in(const Array& array) {
  return {static_cast<float*>(array.data()), static_cast<std::size_t>(array.shape().count())};
}

/// Frame t shows round spots on a slope, at p + moves[t], and some noise. `shape` is ordered as tzyx.
Array drifting_spots(const Shape& shape, const std::vector<Move>& moves, double noise = 0.02) {
  Array array(Description{shape, DType::float32});
  const std::array n{shape.length(Axis::z), shape.length(Axis::y), shape.length(Axis::x)};
  const std::int64_t samples = n[0] * n[1] * n[2];
  Random grain(2);
  for (std::int64_t t = 0; t < std::ssize(moves); ++t) {
    const std::span<float> frame = frames_in(array).subspan(t * samples, samples);
    for (std::int64_t i = 0; i < samples; ++i) {
      const double ramp = (static_cast<double>(i % n[2]) + moves[t][2]) / static_cast<double>(n[2]);
      frame[i] = static_cast<float>(100 + ramp + grain.real(-noise, noise));
    }
    Random random(1);
    for (std::int64_t spot = 0; spot < samples / (n[0] > 1 ? 30 : n[1] > 1 ? 10 : 3); ++spot) {
      const double height = random.real(0.2, 1);
      std::array<std::vector<double>, 3> bells;
      std::array<std::int64_t, 3> first{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double centre = n[axis] == 1 ? 0 : random.real(-0.3, 1.3) * static_cast<double>(n[axis]) - moves[t][axis];
        first[axis] = std::max<std::int64_t>(std::llround(centre) - 5, 0);
        for (std::int64_t i = first[axis]; i < std::min<std::int64_t>(std::llround(centre) + 6, n[axis]); ++i)
          bells[axis].push_back(std::exp(-std::pow(static_cast<double>(i) - centre, 2) / 4));
      }
      for (std::int64_t z = 0; z < std::ssize(bells[0]) && !bells[2].empty(); ++z) {
        for (std::int64_t y = 0; y < std::ssize(bells[1]); ++y) {
          float* const row = &frame[((first[0] + z) * n[1] + first[1] + y) * n[2] + first[2]];
          const double weight = height * bells[0][z] * bells[1][y];
          for (std::size_t x = 0; x < bells[2].size(); ++x) row[x] += static_cast<float>(weight * bells[2][x]);
        }
      }
    }
  }
  return array;
}

struct Outcome {
  Array image;
  Table table;
};

Outcome outcome_of(const Array& image, const Operation& operation, const Context& context) {
  const Plan plan(image.description(), {operation});
  const Array out(plan.output());
  const Report report = plan.run_and_report(image.view(), out.view(), context);
  return {out, report.findings.empty() ? Table() : report.findings.back().table};
}

void expect_moves(const Table& table, const Shape& shape, const std::vector<Move>& moves, double bound = 0.05) {
  ASSERT_EQ(table.rows(), std::ssize(moves));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!shape.position(std::array{Axis::z, Axis::y, Axis::x}[axis])) continue;
    const std::vector<double> found = table.numbers(std::string{"zyx"[axis]});
    for (std::size_t t = 0; t < moves.size(); ++t) EXPECT_NEAR(found[t], moves[t][axis], bound) << "zyx"[axis] << t;
  }
}

class Motion : public OnEachDevice {
 protected:
  static Context within(std::int64_t budget) {
    ContextOptions limits{.device = device()};
    (device().is_cuda() ? limits.device_memory : limits.memory) = budget;
    return Context(limits);
  }
};
TAMIS_ON_EACH_DEVICE(Motion);

TEST_P(Motion, RegisterFindsShiftsOfUpToAQuarter) {
  const std::vector<std::pair<Shape, std::vector<Move>>> trials{
      {Shape("tx", {2, 700}), {{}, {0, 0, -170.4}}},
      {Shape("tyx", {3, 67, 90}), {{}, {0, 16.5, -22.3}, {0, -0.4, 0.1}}},
      {Shape("tyx", {2, 300, 270}), {{}, {0, -74.8, 61.5}}},
      {Shape("tzyx", {2, 24, 31, 36}), {{}, {5.7, -7.5, 8.2}}},
      {Shape("tzyx", {2, 8, 80, 70}), {{}, {-1.3, 12.6, 3.9}}},
      {Shape("tzyx", {2, 2, 80, 70}), {{}, {0, 12.6, 3.9}}}};
  for (const auto& [shape, moves] : trials) {
    SCOPED_TRACE(shape.count());
    const Array frames = drifting_spots(shape, moves);
    const auto [image, table] = outcome_of(frames, Register{.to = Frame::first}, context());
    expect_moves(table, shape, moves);
    EXPECT_GT(std::ranges::min(table.numbers("score")), 0.9);
    EXPECT_TRUE(std::ranges::equal(frames_in(image), frames_in(shift(frames, {.table = table}, context()))));
  }
}

TEST_P(Motion, RegisterSteadiesALongSeries) {
  const Shape shape("tyx", {18, 40, 44});
  std::vector<Move> moves(18);
  for (std::size_t t = 0; t < moves.size(); ++t)
    moves[t] = {0, static_cast<double>(t % 5), -static_cast<double>(t % 3)};
  const Array frames = drifting_spots(shape, moves, 0);
  const Array steady = outcome_of(frames, Register{.to = Frame::first}, context()).image;
  constexpr std::size_t middle = 20 * 44 + 22;
  for (std::size_t t = 0; t < moves.size(); ++t)
    EXPECT_NEAR(frames_in(steady)[t * 40 * 44 + middle], frames_in(frames)[middle], 0.02) << t;
}

TEST_P(Motion, RegisterPassesOverBlankFrames) {
  const Shape shape("tyx", {6, 64, 72});
  const Array frames = drifting_spots(shape, {{}, {}, {0, 3.3, -4}, {}, {0, 7.5, -9.2}, {0, 12, -13.6}});
  std::ranges::fill(frames_in(frames).first(64 * 72), 5.0F);
  std::ranges::fill(frames_in(frames).subspan(3 * 64 * 72, 64 * 72), std::numeric_limits<float>::quiet_NaN());
  for (std::size_t i = 4 * 64 * 72; i < frames_in(frames).size(); i += 997)
    frames_in(frames)[i] =
        i % 2 == 0 ? std::numeric_limits<float>::quiet_NaN() : std::numeric_limits<float>::infinity();
  for (const Frame to : {Frame::first, Frame::previous}) {
    const Table table = outcome_of(frames, Register{.to = to}, context()).table;
    expect_moves(table, shape, {{}, {}, {0, 3.3, -4}, {}, {0, 7.5, -9.2}, {0, 12, -13.6}});
    const std::vector<double> scores = table.numbers("score");
    EXPECT_EQ((std::array{scores[0], scores[1], scores[3]}), (std::array{0.0, 1.0, 0.0}));
  }
}

TEST_P(Motion, RegisterIsTheSameInTheLeastBudget) {
  const Shape shape("tzyx", {2, 50, 90, 100});
  const std::vector<Move> moves{{}, {6.4, -20.5, 11.1}};
  const Array frames = drifting_spots(shape, moves);
  const Register options{.to = Frame::previous, .border = Border::mirror};
  const auto [image, table] = outcome_of(frames, options, within(6 << 20));
  expect_moves(table, shape, moves);
  for (const char* const axis : {"z", "y", "x"})
    EXPECT_NEAR(table.numbers(axis)[1], outcome_of(frames, options, context()).table.numbers(axis)[1], 0.0011);
  const Array wanted = shift(frames, {.table = table, .border = Border::mirror}, context());
  EXPECT_TRUE(std::ranges::equal(frames_in(image), frames_in(wanted)));
}

TEST_P(Motion, RegisterComparesOneChannelAndMovesAll) {
  const Array spots = drifting_spots(Shape("tyx", {4, 64, 64}), {{}, {}, {0, -6, 2}, {0, 5, 9}}, 0);
  const Array frames(Description{Shape("tcyx", {2, 2, 64, 64}), DType::float32});
  std::ranges::copy(frames_in(spots), frames_in(frames).begin());
  const auto [image, table] = outcome_of(frames, Register{.to = Frame::first, .channel = 1}, context());
  expect_moves(table, frames.shape(), {{}, {0, 5, 9}}, 0.01);
  EXPECT_NEAR(frames_in(image)[(2 * 64 + 35) * 64 + 39], frames_in(frames)[(2 * 64 + 30) * 64 + 30], 0.01);
}

/// The mean distance from the truth, away from the faces of a field of czyx.
double endpoint_error(std::span<const float> field, const Shape& shape, const std::function<Move(const Move&)>& truth) {
  const std::array n{shape.length(Axis::z), shape.length(Axis::y), shape.length(Axis::x)};
  const std::int64_t samples = n[0] * n[1] * n[2];
  const std::int64_t components = std::ssize(field) / samples;
  double sum = 0;
  double count = 0;
  for (std::int64_t i = 0; i < samples; ++i) {
    const std::array place{i / n[2] / n[1], i / n[2] % n[1], i % n[2]};
    const auto is_inside = [&](int axis) { return n[axis] == 1 || (place[axis] >= 8 && place[axis] < n[axis] - 8); };
    if (!is_inside(0) || !is_inside(1) || !is_inside(2)) continue;
    const Move wanted =
        truth({static_cast<double>(place[0]), static_cast<double>(place[1]), static_cast<double>(place[2])});
    double squared = 0;
    for (std::int64_t c = 0; c < components; ++c)
      squared += std::pow(field[c * samples + i] - wanted[c + 3 - components], 2);
    sum += std::sqrt(squared);
    ++count;
  }
  return sum / count;
}

/// Waves in all directions, at p + field(p).
Array bent_waves(const Shape& shape, const std::function<Move(const Move&)>& field) {
  Random random(3);
  std::array<std::array<double, 4>, 24> waves{};
  for (auto& wave : waves)
    wave = {random.real(-0.6, 0.6), random.real(-0.6, 0.6), random.real(-0.6, 0.6), random.real(0, 7)};
  Array array(Description{shape, DType::float32});
  const std::int64_t height = shape.length(Axis::y);
  const std::int64_t width = shape.length(Axis::x);
  for (std::int64_t i = 0; i < shape.count(); ++i) {
    const std::array index{i / width / height, i / width % height, i % width};
    const Move p{static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])};
    const Move u = field(p);
    double sum = 0;
    for (const auto& [z, y, x, phase] : waves)
      sum += std::sin(z * (p[0] + u[0]) + y * (p[1] + u[1]) + x * (p[2] + u[2]) + phase);
    frames_in(array)[i] = static_cast<float>(sum);
  }
  return array;
}

TEST_P(Motion, FlowFindsASmoothFieldInAnyBudget) {
  for (const Shape& shape : {Shape("yx", {181, 230}), Shape("zyx", {1, 50, 61}), Shape("zyx", {33, 40, 47})}) {
    SCOPED_TRACE(shape.count());
    const double depth = shape.length(Axis::z) > 1 ? 1 : 0;
    const auto truth = [&](const Move& p) {
      return Move{depth * (1 + std::sin(p[2] / 20)), 3 * std::sin(p[2] / 25 + 1), -2 + 2 * std::cos(p[1] / 20)};
    };
    const Array moving = bent_waves(shape, [](const Move&) { return Move{}; });
    const Flow options{.to = bent_waves(shape, truth)};
    const Array field = flow(moving, options, context());
    EXPECT_LT(endpoint_error(frames_in(field), shape, truth), 0.08);
    if (is_thinned() && depth > 0) continue;
    EXPECT_TRUE(std::ranges::equal(frames_in(field),
                                   frames_in(flow(moving, options, within(depth > 0 ? 1300 << 10 : 400 << 10)))));
  }
}

TEST_P(Motion, FlowGoesFromEachFrameToTheOneBefore) {
  const Shape shape("tyx", {4, 70, 80});
  const std::vector<Move> moves{{}, {0, 1.5, -2.2}, {0, -3, -2}, {0, -3, 3.4}};
  const Array frames = drifting_spots(shape, moves, 0.005);
  frames_in(frames)[(70 + 30) * 80 + 30] = std::numeric_limits<float>::quiet_NaN();
  const Array fields = flow(frames, {.to = Frame::previous}, context());
  ASSERT_EQ(fields.shape(), Shape("tcyx", {4, 2, 70, 80}));
  for (std::size_t t = 0; t < moves.size(); ++t) {
    const Move& before = moves[t == 0 ? 0 : t - 1];
    const auto truth = [&](const Move&) { return Move{0, before[1] - moves[t][1], before[2] - moves[t][2]}; };
    EXPECT_LE(endpoint_error(frames_in(fields).subspan(t * 2 * 70 * 80, 2 * 70 * 80), shape, truth), t == 0 ? 0 : 0.05)
        << t;
  }
}

TEST_P(Motion, TakesSamplesOfAnySize) {
  const Shape shape("tyx", {2, 50, 56});
  const std::vector<Move> moves{{}, {0, 2.4, -1.7}};
  for (const float scale : {1e-30F, 1e-18F, -1e15F, 1e30F}) {
    SCOPED_TRACE(scale);
    const Array frames = drifting_spots(shape, moves, 0.005);
    for (float& sample : frames_in(frames)) sample *= scale;
    expect_moves(outcome_of(frames, Register{.to = Frame::first}, context()).table, shape, moves);
    const Array fields = flow(frames, {.to = Frame::first}, context());
    EXPECT_LT(endpoint_error(frames_in(fields).subspan(2 * 50 * 56), shape,
                             [](const Move&) {
                               return Move{0, -2.4, 1.7};
                             }),
              0.05);
  }
}

TEST(MotionOptions, AreRefusedWithTheirRemedy) {
  const auto refusal = [](const Operation& operation, const Shape& shape = Shape("tyx", {3, 20, 20})) -> std::string {
    Description image{shape};
    image.geometry.spacing = 1.0;
    try {
      const Plan plan(image, {operation});
      return "";
    } catch (const ArgumentError& error) {
      return error.what();
    }
  };
  const auto reference = [](const Shape& shape, double spacing) {
    Description image{shape};
    image.geometry.spacing = spacing;
    image.geometry.origin = 50.0;
    return Array(image);
  };
  const std::vector<std::pair<std::string, std::string>> refusals{
      {refusal(Register{}), "first, previous or mean"},
      {refusal(Register{.to = Frame::mean}, Shape("zyx", {9, 20, 20})), "has no t"},
      {refusal(Register{.to = Frame::first, .channel = 1}), "an index from 0 to 0"},
      {refusal(Register{.to = Frame::first, .border = Border::wrap}), "cannot be wrap"},
      {refusal(Register{.to = reference(Shape("yx", {20, 21}), 1)}), "x=21"},
      {refusal(Flow{.to = reference(Shape("yx", {1, 20}), 1)}), "the same lengths"},
      {refusal(Flow{.to = reference(Shape("yx", {20, 20}), 2)}), "another spacing"},
      {refusal(Flow{.to = Frame::previous, .sigma = 0.0}), "from 1 to 100"}};
  for (const auto& [message, part] : refusals)
    EXPECT_NE(message.find(part), std::string::npos) << part << ": " << message;
  EXPECT_EQ(refusal(Register{.to = reference(Shape("yx", {20, 20}), 1)}), "");
}

}  // namespace
}  // namespace tamis::test
