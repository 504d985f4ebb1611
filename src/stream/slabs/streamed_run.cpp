#include "stream/slabs/streamed_run.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "stream/memory/transfer.hpp"
#include "stream/slabs/route.hpp"
#include "stream/slabs/spool.hpp"

namespace tamis {

namespace {

/// What a job takes beside its slabs.
struct Overhead {
  /// By the sources and the sink for themselves, by copies to a GPU, and by something else.
  std::int64_t files = 0;
  std::int64_t pinned = 0;
  std::int64_t reserved = 0;
  bool is_for_gpu = false;

  [[nodiscard]] std::int64_t bytes() const { return files + pinned + reserved; }

  /// Given more, the source, the sink and the pinned ring take more too: up to an eighth of the budget each.
  [[nodiscard]] std::int64_t sufficient_budget(std::int64_t slab_bytes, int threads) const {
    const std::int64_t sum = reserved + slab_bytes + std::max(files, std::min(files * threads, slab_bytes / 5 * 2));
    return is_for_gpu ? sum + std::max(pinned, sum / 7 + 1) : sum;
  }
};

std::string slabs_in_words(const Cells& slabs, const Shape& shape) {
  std::string words = text(slabs.size(), slabs.size() == 1 ? " slab of" : " slabs of");
  for (const Axis axis : shape.axes()) words += text(' ', letter(axis), '=', slabs.lengths[slot_of(shape, axis)]);
  return words;
}

}  // namespace

std::int64_t spared_for_code(std::int64_t budget) { return budget >= 64 * mib ? 16 * mib : 0; }

void run_streamed(const KernelGraph& graph, const Region& region, Ends ends, const Context& context,
                  const RunOptions& options, StreamLog& log) {
  const Executor host(context, Device::cpu());
  const int threads = host.queue().pool.threads();
  SlabRequest request{.graph = graph, .region = region, .threads = threads, .shares_budget = !graph.device().is_cuda()};
  Overhead overhead{.reserved = options.reserved_bytes, .is_for_gpu = graph.device().is_cuda()};
  if (overhead.is_for_gpu) overhead.pinned = transfer_bytes(context);
  for (const Source* const source : ends.sources) {
    request.from.push_back(storage_of(source->access(), source->description().shape));
    overhead.files += source->access().memory_bytes;
  }
  if (ends.sink != nullptr) {
    request.to = storage_of(ends.sink->access(), ends.result.shape);
    overhead.files += ends.sink->access().memory_bytes;
  }
  const std::int64_t spared = spared_for_code(host.budget());
  std::int64_t limit = host.budget() - overhead.bytes() - spared;
  Route route = choose_route(request, limit);
  if (route.bytes > limit && spared > 0) {
    limit += spared;
    route = choose_route(request, limit);
  }
  if (route.bytes > limit && options.vetting != Vetting::done) {
    host.fail_for_budget(overhead.sufficient_budget(route.bytes, threads), host.budget());
  }
  if (options.vetting == Vetting::check_only) return;
  const Progress* const progress = options.progress;

  int sweeps_done = 0;
  const Progress overall = [&](double share) { (*progress)((sweeps_done + share) / route.sweeps); };
  const auto run_sweep = [&](const KernelGraph& of, const SlabPlan& plan, const Ends& between) {
    sweep_files(of, plan, between, host, limit, progress != nullptr ? &overall : nullptr, log.seconds);
    ++sweeps_done;
  };
  std::list<Spool> before;
  for (std::size_t input = 0; input < graph.inputs(); ++input) {
    const std::optional<SlabPlan>& filling = route.into_spools[input];
    if (!filling) continue;
    Source*& source = ends.sources[input];
    Spool& spool = before.emplace_back(source->description(), source->access().order, host);
    log.notes.push_back(spool_note("input", spool.description()));
    run_sweep(copy_graph(graph, input), *filling, {{std::exchange(source, &spool)}, &spool, spool.description()});
  }
  if (route.out_of_spool) {
    Spool after(ends.result, ends.sink->access().order, host);
    log.notes.push_back(spool_note("result", ends.result));
    run_sweep(graph, route.main, {ends.sources, &after, ends.result});
    before.clear();
    run_sweep(copy_graph(graph, graph.result()), *route.out_of_spool, {{&after}, ends.sink, ends.result});
  } else {
    run_sweep(graph, route.main, ends);
  }
  log.slabs = text(slabs_in_words(route.main.slabs, ends.result.shape), ", in about ",
                   readable_bytes(route.bytes + overhead.bytes()), " of a budget of ", readable_bytes(host.budget()));
}

std::string spool_note(const char* what, const Description& image) {
  return text("one pass over the file does not fit the memory budget, so the ", what, " (",
              readable_bytes(image.bytes()), ") was spooled to a temporary file in ", ScratchFile::folder(),
              "; a larger budget may avoid that");
}

}  // namespace tamis
