#include "ops/motion/flow_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "ops/motion/working_image.hpp"
#include "plan/motion/motion_toolkit.hpp"
#include "plan/toolkits.hpp"
#include "tamis/ops/gaussian.hpp"

namespace tamis {

namespace {

/// An axis is halved while it is this long.
constexpr std::int64_t least_halved = 24;
constexpr int flow_iterations = 7;
/// The field is smoothed by this share of the window's sigma. The steps restore the detail that the images support.
constexpr double field_smoothing = 0.65;
constexpr double flow_truncate = 3;
/// One over the variance, in samples squared, that a step is expected to have.
constexpr double step_precision = 45;
constexpr std::int64_t least_flow_box = 8;
constexpr Triple ones{1, 1, 1};
constexpr Triple twos{2, 2, 2};

Triple divided(const Triple& lengths, const Triple& factors) {
  return {ceil_div(lengths[0], factors[0]), ceil_div(lengths[1], factors[1]), ceil_div(lengths[2], factors[2])};
}

Extents extents_with(std::int64_t frames, std::int64_t channels, const Triple& lengths) {
  return {frames, channels, lengths[0], lengths[1], lengths[2]};
}

/// The box of a grid that is coarser by `factors` which linear interpolation in `box` reads.
Region coarser_box(Region box, const Triple& factors, const Triple& lengths) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Interval& along = box[slot_z + axis];
    if (factors[axis] == 2)
      along = {std::max<std::int64_t>(along.begin - 1, 0) / 2, std::min(along.end / 2 + 1, lengths[axis])};
  }
  return box;
}

/// A Gaussian over cells.
struct Smoothing {
  Smoothing(const Extents& extents, const Displacement& sigmas, double share, Border border) {
    Gaussian gaussian{.truncate = flow_truncate, .border = border};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double sigma = extents[slot_z + axis] == 1 ? 0 : share * sigmas[axis] / 2;
      gaussian.sigma.set(std::array{Axis::z, Axis::y, Axis::x}[axis], sigma);
      radii[axis] = static_cast<std::int64_t>(std::ceil(flow_truncate * sigma));
    }
    program = make_program({Shape("tczyx", extents), DType::float32}, {gaussian});
  }

  Program program;
  Triple radii{};
};

struct FlowPlan {
  struct Level {
    Triple lengths;
    /// From this level to the next coarser.
    Triple factors;
  };

  Comparison comparison;
  Displacement sigmas;
  std::int64_t components;
  int rank;
  /// The finest first.
  std::vector<Level> levels;
};

/// One run, with its images.
class FlowRun {
 public:
  FlowRun(const FlowPlan& plan, Workspace& workspace, std::int64_t least_working_bytes)
      : plan_(plan), workspace_(workspace), toolkit_(*workspace.engine().toolkits().motion) {
    const Comparison& comparison = plan.comparison;
    working_bytes_ = std::max(std::min(workspace.room() / 2, toolkit_.batch_bytes()), least_working_bytes);
    allowance_ = workspace.room() - working_bytes_;
    std::int64_t frame_bytes = 0;
    for (const FlowPlan::Level& level : plan.levels) {
      const std::int64_t cells = product(divided(level.lengths, twos));
      frame_bytes += 4 * (2 * product(level.lengths) + (flow_sums(plan.rank) + 2 * plan.rank) * cells);
      total_ += static_cast<double>(comparison.frames * cells) * flow_iterations;
    }
    batch_ = std::clamp<std::int64_t>(std::min(allowance_, toolkit_.batch_bytes()) / frame_bytes, 1, comparison.frames);
    scale_ = scale_of(comparison.moving, {0, comparison.frames}, comparison.lengths, workspace, working_bytes_);
    // The coarse levels are the first to get memory, since they would make the most small reads.
    for (std::size_t number = plan.levels.size(); number-- > 0;) levels_.push_back(make_level(number));
    std::ranges::reverse(levels_);
  }

  void run() {
    const Comparison& comparison = plan_.comparison;
    for (std::int64_t first = 0; first < comparison.frames; first += frames_) {
      // The first frame is its own previous one, and so does not move on in step with the others.
      const bool is_alone = first == 0 && comparison.pairing == Comparison::Pairing::previous;
      frames_ = is_alone ? 1 : std::min(batch_, comparison.frames - first);
      solve({first, first + frames_});
    }
  }

 private:
  struct Smoother {
    std::unique_ptr<Kernel> kernel;
    Triple radii;
  };

  struct Level {
    /// At the finest level they are the inputs, for one batch at a time.
    std::optional<std::pair<WorkingImage, WorkingImage>> pair;
    WorkingImage field;
    WorkingImage stepped;
    WorkingImage sums;
    Smoother window;
    Smoother smoothing;
  };

  Level make_level(std::size_t number) {
    const Triple& lengths = plan_.levels[number].lengths;
    const Extents field = extents_with(batch_, plan_.rank, divided(lengths, twos));
    const Extents sums = extents_with(batch_, flow_sums(plan_.rank), divided(lengths, twos));
    const auto image = [&](const Extents& extents) { return WorkingImage(workspace_, extents, allowance_); };
    const auto smoother = [&](const Smoothing& blur) {
      return Smoother{workspace_.prepare(blur.program, working_bytes_ / 3), blur.radii};
    };
    Level level{{},
                image(field),
                image(field),
                image(sums),
                smoother({sums, plan_.sigmas, 1, Border::constant}),
                smoother({field, plan_.sigmas, field_smoothing, Border::replicate})};
    if (number == 0) return level;
    const bool is_single = plan_.comparison.pairing == Comparison::Pairing::first;
    WorkingImage fixed = image(extents_with(is_single ? 1 : batch_, 1, lengths));
    level.pair.emplace(std::move(fixed), image(extents_with(batch_, 1, lengths)));
    return level;
  }

  void solve(Interval frames) {
    const Comparison& comparison = plan_.comparison;
    std::int64_t allowance = allowance_;
    const WorkingImage moving(workspace_, comparison.moving, frames, comparison.lengths, allowance);
    const WorkingImage fixed(workspace_, comparison.fixed,
                             {comparison.fixed_frame(frames.begin), comparison.fixed_frame(frames.end - 1) + 1},
                             comparison.lengths, allowance);
    const auto pair_at = [&](std::size_t number) { return levels_[number].pair.value_or(std::pair(fixed, moving)); };
    for (std::size_t number = 1; number < levels_.size(); ++number) {
      shrink(pair_at(number - 1).first, plan_.levels[number - 1].factors, pair_at(number).first);
      shrink(pair_at(number - 1).second, plan_.levels[number - 1].factors, pair_at(number).second);
    }
    for (std::size_t number = levels_.size(); number-- > 0;) {
      const Level& level = levels_[number];
      start_field(number);
      for (int iteration = 0; iteration < flow_iterations; ++iteration) {
        sum_cells(pair_at(number).first, pair_at(number).second, level);
        step_field(level);
        smooth_field(level);
      }
    }
    write_result(frames);
  }

  /// Goes over the batch's frames of an image, in boxes that take at most `most` bytes.
  void sweep(const Extents& extents, std::int64_t most, const std::function<std::int64_t(const Region&)>& bytes,
             const std::function<void(const Region&)>& work) const {
    Region all = whole(extents);
    all[slot_t].end = std::min(frames_, extents[slot_t]);
    for_each_fitting(
        all, least_flow_box, [&](const Region& box) { return bytes(box) <= most; },
        [&](const Region& box) {
          work(box);
          workspace_.advance(std::min(done_ / total_, 1.0));
        });
  }

  void apply(const VolumeMap& map) const { toolkit_.apply(map, workspace_.queue()); }

  template <template <int> class Map, class... Members>
  void apply(const Members&... members) const {
    apply(plan_.rank == 2 ? VolumeMap(Map<2>{members...}) : VolumeMap(Map<3>{members...}));
  }

  void shrink(const WorkingImage& from, const Triple& factors, const WorkingImage& to) const {
    const auto source = [&](const Region& box) { return scaled_box(box, factors, {}, from.lengths()); };
    sweep(
        to.extents(), working_bytes_, [&](const Region& box) { return from.bytes(source(box)) + to.bytes(box); },
        [&](const Region& box) {
          const Block in = from.read(source(box));
          const Block out = to.blank(box);
          apply(BlockMeans{Volumes(in.window), factors, Volumes(out.window)});
          to.write(out);
        });
  }

  /// From the coarser level's, or with zeros.
  void start_field(std::size_t number) const {
    const WorkingImage& field = levels_[number].field;
    const bool is_coarsest = number + 1 == levels_.size();
    const Triple& factors = plan_.levels[number].factors;
    sweep(
        field.extents(), working_bytes_, [&](const Region& box) { return 2 * float_bytes(box); },
        [&](const Region& box) {
          const Block out = field.blank(box);
          if (is_coarsest) {
            apply(FinerField{{}, factors, factors, Volumes(out.window)});
          } else {
            const WorkingImage& coarser = levels_[number + 1].field;
            const Block in = coarser.read(coarser_box(box, factors, coarser.lengths()));
            apply(FinerField{Volumes(in.window), factors, factors, Volumes(out.window)});
          }
          field.write(out);
        });
  }

  /// The part of the moving image that `samples` are taken from under `field`, which is read back for the purpose.
  [[nodiscard]] Region reach_of(Region samples, const WorkingImage& field, const Triple& lengths) const {
    const Region cells = field.own(coarser_box(samples, twos, field.lengths()));
    const Block dense = workspace_.allocate(cells, DType::float32);
    const Block stored = field.read(cells);
    apply(FinerField{Volumes(stored.window), ones, ones, Volumes(dense.window)});
    std::vector<float> values(count(extents_of(cells)));
    workspace_.copy_to_host(dense.window.data, values.data(), float_bytes(cells));
    const std::int64_t each = dense.window.strides[slot_c];
    const Region still = samples;
    for (std::int64_t part = 0; part * each < std::ssize(values); ++part) {
      const std::size_t axis = part % plan_.rank + 3 - plan_.rank;
      const auto [least, most] = std::ranges::minmax(std::span(values).subspan(part * each, each));
      // The cubic's taps, and one more for the rounding of the field between its cells.
      const Interval along{
          std::clamp<std::int64_t>(still[slot_z + axis].begin + std::llround(least) - 3, 0, lengths[axis] - 1),
          std::clamp<std::int64_t>(still[slot_z + axis].end + std::llround(most) + 3, 1, lengths[axis])};
      Interval& hull = samples[slot_z + axis];
      hull = part < plan_.rank ? along : Interval{std::min(hull.begin, along.begin), std::max(hull.end, along.end)};
    }
    return samples;
  }

  void sum_cells(const WorkingImage& fixed, const WorkingImage& moving, const Level& level) {
    const Triple lengths = moving.lengths();
    const auto samples_of = [&](const Region& cells) { return moving.own(scaled_box(cells, twos, ones, lengths)); };
    const auto field_of = [&](const Region& cells) {
      return coarser_box(samples_of(cells), twos, level.field.lengths());
    };
    const auto plain_bytes = [&](const Region& cells) {
      const Region samples = samples_of(cells);
      return 2 * float_bytes(samples) + fixed.bytes(samples) + level.field.bytes(field_of(cells)) +
             level.sums.bytes(cells);
    };
    std::optional<Region> reach;
    const auto find_reach = [&](const Region& cells) {
      Region all = whole(moving.extents());
      all[slot_t] = cells[slot_t];
      return moving.is_held() ? all : reach_of(samples_of(cells), level.field, lengths);
    };
    sweep(
        level.sums.extents(), working_bytes_,
        [&](const Region& cells) {
          reach = plain_bytes(cells) <= working_bytes_ ? std::optional(find_reach(cells)) : std::nullopt;
          return plain_bytes(cells) + (reach ? moving.bytes(*reach) : 0);
        },
        [&](const Region& cells) {
          const Block field = level.field.read(field_of(cells));
          const Block source = moving.read(reach ? *reach : find_reach(cells));
          const Block warped = workspace_.allocate(samples_of(cells), DType::float32);
          apply<WarpedImage>(Volumes(source.window), lengths, Volumes(field.window), Volumes(warped.window));
          const Block target = fixed.read(samples_of(cells));
          const Block sums = level.sums.blank(cells);
          apply<CellSums>(Volumes(target.window), Volumes(warped.window), scale_, Volumes(sums.window));
          level.sums.write(sums);
          done_ += static_cast<double>(count(extents_of(cells))) / flow_sums(plan_.rank);
        });
  }

  void step_field(const Level& level) const {
    double window_samples = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (plan_.comparison.lengths[axis] == 1) continue;
      window_samples *= std::min(2 * plan_.sigmas[axis] / std::numbers::inv_sqrtpi,
                                 static_cast<double>(plan_.comparison.lengths[axis]));
    }
    const auto source = [&](const Region& box) {
      return scaled_box(box, ones, level.window.radii, level.sums.lengths());
    };
    sweep(
        level.sums.extents(), working_bytes_ * 2 / 3,
        [&](const Region& box) {
          return level.sums.bytes(source(box)) + float_bytes(box) + level.field.bytes(box) + level.stepped.bytes(box);
        },
        [&](const Region& box) {
          const Block sums = workspace_.allocate(box, DType::float32);
          level.window.kernel->run(level.sums.read(source(box)).window, sums.window, workspace_.queue());
          const Block field = level.field.read(box);
          const Block stepped = level.stepped.blank(box);
          apply<SteppedField>(Volumes(sums.window), static_cast<float>(step_precision / window_samples),
                              Volumes(field.window), Volumes(stepped.window));
          level.stepped.write(stepped);
        });
  }

  void smooth_field(const Level& level) const {
    const auto source = [&](const Region& box) {
      return scaled_box(box, ones, level.smoothing.radii, level.field.lengths());
    };
    sweep(
        level.field.extents(), working_bytes_ * 2 / 3,
        [&](const Region& box) { return level.stepped.bytes(source(box)) + level.field.bytes(box); },
        [&](const Region& box) {
          const Block out = level.field.blank(box);
          level.smoothing.kernel->run(level.stepped.read(source(box)).window, out.window, workspace_.queue());
          level.field.write(out);
        });
  }

  void write_result(Interval frames) const {
    const WorkingImage& field = levels_.front().field;
    const auto source = [&](const Region& box) { return coarser_box(box, twos, field.lengths()); };
    sweep(
        extents_with(frames_, plan_.components, plan_.comparison.lengths), working_bytes_,
        [&](const Region& box) { return field.bytes(source(box)) + float_bytes(box); },
        [&](Region box) {
          const Block in = field.read(source(box));
          box[slot_t] = {frames.begin + box[slot_t].begin, frames.begin + box[slot_t].end};
          const Block out = workspace_.blank(workspace_.result(), box);
          apply(FinerField{Volumes(in.window), twos, ones, Volumes(out.window)});
          workspace_.write(workspace_.result(), out.window);
        });
  }

  const FlowPlan& plan_;
  Workspace& workspace_;
  const MotionToolkit& toolkit_;
  /// For the boxes of a pass, and for the images that stay in memory.
  std::int64_t working_bytes_ = 0;
  std::int64_t allowance_ = 0;
  /// The most frames that are solved together, and those that are now.
  std::int64_t batch_ = 1;
  std::int64_t frames_ = 1;
  std::vector<Level> levels_;
  float scale_ = 1;
  /// In cells times iterations.
  double total_ = 0;
  double done_ = 0;
};

class FlowSearch final : public Procedure {
 public:
  explicit FlowSearch(FlowPlan plan) : plan_(std::move(plan)) {}

  /// The window's pass over the smallest box takes the most: its input, its output and the filter's scratch.
  [[nodiscard]] std::int64_t least_bytes() const override {
    std::int64_t cells = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto margins = static_cast<std::int64_t>(flow_truncate * plan_.sigmas[axis]) + 2;
      cells *= std::min(least_flow_box + margins, ceil_div(plan_.comparison.lengths[axis], 2));
    }
    return std::max(3 * cells * 4 * flow_sums(plan_.rank), 256 * kib);
  }

  [[nodiscard]] double cost() const override {
    const Comparison& comparison = plan_.comparison;
    return (plan_.rank == 3 ? 11000 : 5500) * static_cast<double>(comparison.frames * product(comparison.lengths));
  }

  std::optional<Table> run(Workspace& workspace) const override {
    FlowRun(plan_, workspace, least_bytes()).run();
    return std::nullopt;
  }

 private:
  FlowPlan plan_;
};

}  // namespace

std::shared_ptr<const Procedure> make_flow_search(const Comparison& comparison, const Displacement& sigmas,
                                                  std::int64_t components) {
  FlowPlan plan{comparison, sigmas, components, comparison.lengths[0] > 1 ? 3 : 2, {}};
  for (Triple lengths = comparison.lengths; plan.levels.empty() || plan.levels.back().factors != ones;) {
    Triple factors{};
    std::ranges::transform(lengths, factors.begin(), [](std::int64_t n) { return n >= least_halved ? 2 : 1; });
    plan.levels.push_back({lengths, factors});
    lengths = divided(lengths, factors);
  }
  return std::make_shared<FlowSearch>(std::move(plan));
}

}  // namespace tamis
