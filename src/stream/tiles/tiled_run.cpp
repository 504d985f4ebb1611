#include "stream/tiles/tiled_run.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/arithmetic.hpp"
#include "stream/cost.hpp"
#include "stream/tiles/tile_costs.hpp"
#include "stream/tiles/tile_search.hpp"
#include "stream/tiles/tiling.hpp"
#include "stream/tiles/write_back.hpp"
#include "tamis/error.hpp"

namespace tamis {

namespace {

// What a tile would ideally stay within. On the CPU its intermediates then stay in the cache. On a GPU larger is
// better, since every launch has to fill the card; in place, memory is evidently short.
constexpr std::int64_t ideal_bytes = 512 * mib;
constexpr std::int64_t ideal_bytes_on_gpu = gib;
constexpr std::int64_t ideal_intermediates_per_thread = 4 * mib;
constexpr std::int64_t ideal_intermediates_in_place_on_gpu = 128 * mib;
constexpr double ideal_seconds_between_reports = 0.1;
constexpr std::int64_t few_samples = 1 << 18;

double ratio(std::int64_t a, std::int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

/// The computed levels below this one are kept in scratch. A last step cannot write over an input that it reads, so in
/// place its result is kept too.
std::size_t end_of_intermediates(const KernelGraph& graph, const RunOptions& options) {
  const bool reads_input = std::ranges::count(graph.nodes().back().inputs, NodeId{0}) > 0;
  return graph.result() + (options.in_place && reads_input ? 1 : 0);
}

std::int64_t ideal_intermediates(const Executor& executor, const RunOptions& options) {
  if (!executor.device().is_cuda()) return ideal_intermediates_per_thread * executor.queue().pool.threads();
  return options.in_place ? ideal_intermediates_in_place_on_gpu : ideal_bytes_on_gpu;
}

/// Whether the job surely fits in one tile. Working out its scratch would take a good part of its time.
bool is_small(const KernelGraph& graph, const RunOptions& options) {
  const auto is_small_image = [](const Node& node) { return count(node.step.out_extents) <= few_samples; };
  return options.limit >= ideal_bytes && std::ranges::all_of(graph.nodes(), is_small_image);
}

bool is_one_launch(const KernelGraph& graph, const Window& out, const Executor& executor, const RunOptions& options) {
  if (graph.result() > graph.inputs() || options.in_place) return false;
  if (is_small(graph, options)) return true;
  const int threads = executor.queue().pool.threads();
  if (options.progress != nullptr && cpu_seconds(graph.step(graph.result()), threads) > ideal_seconds_between_reports) {
    return false;
  }
  return graph.scratch_bytes(graph.result(), extents_of(out.spans), threads) <= std::min(options.limit, ideal_bytes);
}

/// What the graph's one kernel puts aside to work in place, if it can and that is little.
std::optional<std::int64_t> seam_bytes(const KernelGraph& graph, const Window& array, const RunOptions& options) {
  const InPlaceKernel* const kernel = options.in_place ? graph.in_place_kernel() : nullptr;
  const std::optional<std::int64_t> bytes = kernel != nullptr ? kernel->seam_bytes(array) : std::nullopt;
  const std::int64_t eighth = count(extents_of(array.spans)) * size_of(array.dtype) / 8;
  const std::int64_t most = std::min(options.limit, std::max(ideal_intermediates_in_place_on_gpu, eighth));
  return bytes && *bytes <= most ? bytes : std::nullopt;
}

TileChoice choose(const KernelGraph& graph, const Region& region, const Executor& executor, const RunOptions& options) {
  TileCosts costs(graph, region, executor.queue().pool.threads());
  const CutRules rules = options.in_place ? CutRules{in_place_unit(graph)} : CutRules{};
  return choose_tile(graph, extents_of(region), rules, options.limit, [&](const Extents& lengths) {
    const std::int64_t intermediates = costs.intermediate_bytes(lengths, end_of_intermediates(graph, options));
    const std::int64_t bytes = intermediates + costs.kernel_bytes(lengths);
    const double seconds = costs.seconds(lengths);
    double excess =
        std::max(ratio(bytes, executor.device().is_cuda() && !options.in_place ? ideal_bytes_on_gpu : ideal_bytes),
                 ratio(intermediates, ideal_intermediates(executor, options)));
    if (options.progress != nullptr) {
      const auto tiles = static_cast<double>(Cells{region, lengths}.size());
      excess = std::max(excess, seconds / tiles / ideal_seconds_between_reports);
    }
    return Estimate{bytes, seconds, excess};
  });
}

class TiledRun {
 public:
  TiledRun(const KernelGraph& graph, const Region& region, const Executor& executor, const RunOptions& options,
           const TileChoice& choice)
      : graph_(graph),
        executor_(executor),
        end_(end_of_intermediates(graph, options)),
        progress_(options.progress),
        tile_bytes_(choice.estimate.bytes),
        tiling_(graph, {region, choice.lengths}, Tiling::Inputs::needed) {
    if (options.in_place) write_back_.emplace(tiling_, graph.layout(graph.result()));
  }

  [[nodiscard]] std::int64_t bytes() const { return tile_bytes_ + (write_back_ ? write_back_->bytes() : 0); }

  /// Whether the input is no longer what it was, or a reducer has taken some of it.
  [[nodiscard]] bool cannot_restart() const { return cannot_restart_; }

  void run(Inputs in, const Window& out) {
    std::vector<std::int64_t> sizes(end_);
    for (std::size_t level = graph_.inputs(); level < end_; ++level) {
      std::int64_t& size = sizes[graph_.buffer_of(level)];
      size = std::max(size, graph_.layout(level).bytes(tiling_.largest(level)));
    }
    std::vector<Scratch> buffers(sizes.size());
    std::ranges::transform(sizes, buffers.begin(), [&](std::int64_t size) { return executor_.allocate(size); });
    const Scratch waiting = executor_.allocate(write_back_ ? write_back_->bytes() : 0);
    if (write_back_) rehearse_kernel_scratch();
    std::vector<Window> windows(in.begin(), in.end());
    windows.resize(end_);
    const std::int64_t tiles = tiling_.tiles().size();
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      for (std::size_t level = graph_.inputs(); level < end_; ++level) {
        const PerSlot<Intervals> sets = tiling_.needed(tile, level);
        windows[level] = graph_.layout(level).window(buffers[graph_.buffer_of(level)].get(), cover(sets));
        for_each_box(sets, [&](const Region& box) {
          graph_.run(level, windows, windows[level].narrowed(box), executor_.queue());
          cannot_restart_ = cannot_restart_ || (level == graph_.result() && graph_.reduces());
        });
      }
      if (write_back_) {
        write_back_->put(tile, out, waiting.get(), executor_, [&](const Window& part) {
          cannot_restart_ = true;
          finish(windows, part);
        });
      } else {
        finish(windows, out.narrowed(tiling_.tiles()[tile]));
        cannot_restart_ = graph_.reduces();
      }
      if (progress_ != nullptr) (*progress_)(ratio(tile + 1, tiles));
    }
  }

 private:
  /// Takes what the kernels will take and hands it back to the pool, so that they do not find memory short when the
  /// input is already half overwritten.
  void rehearse_kernel_scratch() const {
    if (!executor_.device().is_cuda()) return;
    std::int64_t most = 0;
    for (std::size_t level = graph_.inputs(); level <= graph_.result(); ++level) {
      most = std::max(most, graph_.scratch_bytes(level, tiling_.largest(level), 1));
    }
    executor_.allocate(most).reset();
  }

  /// Makes a part of the result, or copies it if it has been kept.
  void finish(std::span<const Window> windows, const Window& to) const {
    if (end_ > graph_.result()) return executor_.copy(windows.back().narrowed(to.region()), to);
    graph_.run(graph_.result(), windows, to, executor_.queue());
  }

  const KernelGraph& graph_;
  const Executor& executor_;
  std::size_t end_;
  const Progress* progress_;
  std::int64_t tile_bytes_;
  Tiling tiling_;
  std::optional<WriteBack> write_back_;
  bool cannot_restart_ = false;
};

/// It takes more than the limit only if nothing fits.
TiledRun plan_run(const KernelGraph& graph, const Region& region, const Executor& executor, const RunOptions& options) {
  if (is_small(graph, options)) return {graph, region, executor, options, {extents_of(region), {}}};
  // In place, the results that have to wait need room too, and how much is known only once the tiles are.
  for (RunOptions for_tiles = options;; for_tiles.limit /= 2) {
    const TileChoice choice = choose(graph, region, executor, for_tiles);
    TiledRun run(graph, region, executor, options, choice);
    const bool can_shrink = choice.estimate.bytes <= for_tiles.limit && for_tiles.limit > options.limit / 16;
    if (run.bytes() <= options.limit || !can_shrink) return run;
  }
}

/// A limit that will do, where that of `options` does not. Out of place it is the least.
std::int64_t sufficient_limit(const KernelGraph& graph, const Region& region, const Executor& executor,
                              RunOptions options) {
  options.limit = std::max({options.limit, choose(graph, region, executor, options).estimate.bytes, std::int64_t{1}});
  while (plan_run(graph, region, executor, options).bytes() > options.limit) options.limit *= 2;
  return options.limit;
}

}  // namespace

Window no_samples(const Region& region) { return {.spans = spans_of(region)}; }

void run_tiled(const KernelGraph& graph, Inputs in, const Window& out, const Executor& executor,
               const RunOptions& options) {
  std::optional<TiledRun> run;
  try {
    if (is_one_launch(graph, out, executor, options)) {
      if (options.vetting == Vetting::check_only) return;
      graph.run(graph.result(), in, out, executor.queue());
      if (options.progress != nullptr) (*options.progress)(1);
      return;
    }
    if (const std::optional<std::int64_t> bytes = seam_bytes(graph, out, options)) {
      if (options.vetting == Vetting::check_only) return;
      return graph.in_place_kernel()->run_in_place(out, executor.allocate(*bytes).get(), executor.queue());
    }
    run.emplace(plan_run(graph, out.region(), executor, options));
    if (run->bytes() <= options.limit && options.vetting == Vetting::check_only) return;
    if (run->bytes() <= options.limit || options.vetting == Vetting::done) return run->run(in, out);
  } catch (const MemoryError&) {
    // Asking a GPU what is free takes longer than many a kernel, so we ask only once it has turned out to be short.
    if (!executor.device().is_cuda() || (run && run->cannot_restart())) throw;
    TiledRun smaller =
        plan_run(graph, out.region(), executor, {std::min(options.limit, executor.room()), options.in_place});
    if (smaller.bytes() > executor.room() || (run && smaller.bytes() >= run->bytes())) throw;
    return smaller.run(in, out);
  }
  executor.fail_for_budget(sufficient_limit(graph, out.region(), executor, options) + options.reserved_bytes,
                           options.limit + options.reserved_bytes);
}

std::int64_t tiled_bytes(const KernelGraph& graph, const Executor& executor, std::int64_t limit) {
  return choose(graph, whole(graph.extents(graph.result())), executor, {limit}).estimate.bytes;
}

}  // namespace tamis
