// The iterations, volume by volume and block by block.
#include "ops/deconvolution/richardson_lucy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/statistics/block_range.hpp"
#include "plan/toolkits.hpp"

namespace tamis {

namespace {

/// As a share of the data's maximum.
constexpr double least_divisor = 1e-6;

/// A box that may reach past the image, which then repeats.
Block read_wrapped(Workspace& workspace, Workspace::Image image, const Region& box, const Extents& extents,
                   DType dtype) {
  std::vector pieces{box};
  for (const Slot slot : all_slots) {
    const std::int64_t seam = box[slot].begin < 0 ? 0 : extents[slot];
    if (box[slot].end <= seam) continue;
    for (std::size_t i = pieces.size(); i-- > 0;) {
      pieces.push_back(pieces[i]);
      pieces[i][slot].end = pieces.back()[slot].begin = seam;
    }
  }
  if (pieces.size() == 1) return workspace.read(image, box, dtype);
  Block block = workspace.allocate(box, dtype);
  for (const Region& piece : pieces) {
    Region inside;
    for (const Slot slot : all_slots) {
      const std::int64_t begin = floor_mod(piece[slot].begin, extents[slot]);
      inside[slot] = {begin, begin + piece[slot].size()};
    }
    const Block read = workspace.read(image, inside, dtype);
    Window target = block.window.narrowed(piece);
    target.spans = read.window.spans;
    workspace.engine().prepare(copy_step(extents, dtype))->run(read.window, target, workspace.queue());
  }
  return block;
}

class LucyRun {
 public:
  LucyRun(const LucyJob& job, Workspace& workspace)
      : job_(job),
        workspace_(workspace),
        kernels_(*workspace.engine().toolkits().deconvolution),
        blocks_(choose_blocks(job, workspace.room(), kernels_.convolves_in_place())),
        blur_(make_blur(job.optics, blocks_.size, workspace)) {
    if (blocks_.sweep_iterations >= job.iterations) return;
    for (std::vector<Workspace::Image>& state : spools_) {
      state.resize(state_arrays());
      for (Workspace::Image& image : state) image = workspace.spool(in_first_volume(job.extents), job.optics.precision);
    }
  }

  void restore(const Region& volume) {
    const std::vector<Region> cores = blocks_.cores(volume);
    share_ = 1 / static_cast<double>(job_.extents[slot_t] * job_.extents[slot_c] * std::ssize(cores)) /
             static_cast<double>(job_.iterations);
    if (cores.size() > 1) {
      double largest = 0;
      for (const Region& core : cores) largest = std::max(largest, maximum_of(read(0, core, job_.extents)));
      scale_to(largest);
    }
    for (std::int64_t first = 0; first < job_.iterations; first += blocks_.sweep_iterations) {
      take_momentum();
      for (const Region& core : cores) {
        const Block data = read(0, blocks_.around(core, job_), job_.extents);
        if (cores.size() == 1) scale_to(maximum_of(data));
        iterate(data, core, {first, std::min(first + blocks_.sweep_iterations, job_.iterations)});
      }
      std::swap(spools_[0], spools_[1]);
    }
  }

 private:
  using Kind = LucyStage::Kind;
  using Visit = Blur::Visit;

  /// The estimate, and perhaps the previous one and the last correction.
  [[nodiscard]] std::size_t state_arrays() const { return job_.accelerated ? 3 : 1; }

  // The spools hold one volume.
  static Extents in_first_volume(Extents extents) {
    extents[slot_t] = extents[slot_c] = 1;
    return extents;
  }
  static Region in_first_volume(Region box) {
    box[slot_t] = box[slot_c] = {0, 1};
    return box;
  }

  [[nodiscard]] Block read(Workspace::Image image, const Region& box, const Extents& extents) const {
    return read_wrapped(workspace_, image, box, extents, job_.optics.precision);
  }

  [[nodiscard]] double maximum_of(const Block& block) const { return block_range(workspace_, block).high; }

  void scale_to(double largest) {
    stage_.scale = normalizing_scale(largest, job_.optics.precision);
    stage_.least_divisor = least_divisor * (largest > 0 ? largest * stage_.scale : 1);
  }

  void iterate(const Block& data, const Region& core, Interval iterations) {
    const Region box = data.window.region();
    const bool is_first = iterations.begin == 0;
    const bool is_last = iterations.end == job_.iterations;
    std::vector<Block> state;
    for (std::size_t i = 0; i < state_arrays(); ++i) {
      state.push_back(!is_first ? read(spools_[0][i], in_first_volume(box), in_first_volume(job_.extents))
                      : i == 0 && is_last && box == core ? workspace_.blank(workspace_.result(), box)
                                                         : workspace_.allocate(box, job_.optics.precision));
    }
    stage_.data = data.window.data;
    stage_.estimate = state.front().window.data;
    stage_.previous = state[job_.accelerated ? 1 : 0].window.data;
    stage_.correction = job_.accelerated ? state.back().window.data : nullptr;

    run(is_first ? Kind::start : Kind::resume, Visit::writes);
    for (std::int64_t next = iterations.begin + 1; next <= iterations.end; ++next) {
      blur_->apply(false);
      run(Kind::divide, Visit::changes);
      blur_->apply(true);
      if (next == job_.iterations) {
        run(Kind::finish, Visit::reads);
      } else if (!job_.accelerated) {
        run(Kind::multiply, next < iterations.end ? Visit::changes : Visit::reads);
      } else {
        accelerate(box, core);
        if (next < iterations.end) {
          take_momentum();
          run(Kind::resume, Visit::writes);
        }
      }
      done_ += share_;
      workspace_.advance(std::min(done_, 1.0));
    }

    const auto core_of = [&](const Block& block, const Region& around, const Region& kept) {
      return dense_window(block.window.data, block.window.dtype, around).narrowed(kept);
    };
    if (is_last) return workspace_.write(workspace_.result(), core_of(state.front(), box, core));
    for (std::size_t i = 0; i < state.size(); ++i) {
      workspace_.write(spools_[1][i], core_of(state[i], in_first_volume(box), in_first_volume(core)));
    }
  }

  void run(Kind kind, Visit visit) {
    stage_.kind = kind;
    blur_->visit(visit, [&](const WorkPlanes& work) { kernels_.run(stage_, work, workspace_.queue()); });
  }

  /// Corrects the block, and adds up how far its core's last two corrections agree.
  void accelerate(const Region& box, const Region& core) {
    stage_.kind = Kind::accelerate;
    const Window later = dense_window(static_cast<std::byte*>(stage_.correction), job_.optics.precision, box);
    blur_->visit(Visit::reads, [&](const WorkPlanes& work) {
      kernels_.run(stage_, work, workspace_.queue());
      Region planes = box;
      planes[slot_z].begin += work.first_plane;
      planes[slot_z].end = planes[slot_z].begin + work.size[0];
      planes[slot_y].end = planes[slot_y].begin + work.rows;
      planes[slot_x].end = planes[slot_x].begin + work.columns;
      Region part = core;
      part[slot_z] = {std::max(core[slot_z].begin, planes[slot_z].begin),
                      std::min(core[slot_z].end, planes[slot_z].end)};
      if (part[slot_z].begin >= part[slot_z].end) return;
      const Window earlier = dense_window(static_cast<std::byte*>(work.samples), work.precision, planes);
      agreement_ += kernels_.compare(earlier.narrowed(part), later.narrowed(part), workspace_.queue());
    });
  }

  /// Biggs and Andrews' rule. It is 0 until there are two corrections.
  void take_momentum() {
    const auto [product, square] = std::exchange(agreement_, {});
    stage_.momentum = product > 0 && square > 0 ? std::fmin(product / square, 1) : 0;
  }

  const LucyJob& job_;
  Workspace& workspace_;
  const DeconvolutionToolkit& kernels_;
  LucyBlocks blocks_;
  std::unique_ptr<Blur> blur_;
  /// The estimates that a sweep reads, and those that it writes.
  std::array<std::vector<Workspace::Image>, 2> spools_;
  LucyStage stage_;
  Agreement agreement_;
  /// Of one iteration of one block in the whole work.
  double share_ = 0;
  double done_ = 0;
};

class RichardsonLucy final : public Procedure {
 public:
  explicit RichardsonLucy(LucyJob job)
      : job_(std::move(job)), least_bytes_(block_bytes(job_, choose_blocks(job_, 0, false))) {}

  [[nodiscard]] std::int64_t least_bytes() const override { return least_bytes_; }

  [[nodiscard]] double cost() const override {
    return 2 * blur_cost(job_.optics) * static_cast<double>(job_.iterations) * static_cast<double>(count(job_.extents));
  }

  std::optional<Table> run(Workspace& workspace) const override {
    LucyRun lucy(job_, workspace);
    Region volume = whole(job_.extents);
    for (std::int64_t t = 0; t < job_.extents[slot_t]; ++t) {
      for (std::int64_t c = 0; c < job_.extents[slot_c]; ++c) {
        volume[slot_t] = {t, t + 1};
        volume[slot_c] = {c, c + 1};
        lucy.restore(volume);
      }
    }
    return std::nullopt;
  }

 private:
  LucyJob job_;
  std::int64_t least_bytes_;
};

}  // namespace

std::shared_ptr<const Procedure> richardson_lucy(LucyJob job) {
  return std::make_shared<RichardsonLucy>(std::move(job));
}

}  // namespace tamis
