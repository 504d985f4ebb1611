#include "api/held_images.hpp"

#include <algorithm>
#include <limits>
#include <list>
#include <utility>

#include "api/adapters.hpp"
#include "api/view_checks.hpp"
#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "cuda/runtime/runtime.hpp"
#include "stream/cost.hpp"
#include "stream/memory/transfer.hpp"
#include "stream/slabs/host_run.hpp"
#include "stream/slabs/spool.hpp"

namespace tamis {

namespace {

/// The result of a graph whose inputs lie on its GPU, computed a piece at a time as it is read.
class ComputedSource final : public Source {
 public:
  ComputedSource(const KernelGraph& graph, Inputs in, const Description& result, const Executor& gpu,
                 std::int64_t limit)
      : graph_(graph), in_(in), result_(result), gpu_(gpu), limit_(limit) {}

  [[nodiscard]] const Description& description() const override { return result_; }
  [[nodiscard]] Access access() const override { return {}; }

  void read(const Index& start, const View& into) override {
    const cuda::Selection selection(gpu_.device());
    Window host = window_of(into);
    const Extents first = slots_of(start, result_.shape, 0);
    for (const Slot slot : all_slots) host.spans[slot] = {{first[slot], first[slot] + host.spans[slot].size()}};
    const Layout layout = layout_like(host);
    const Cells pieces{host.region(), layout.part_within(extents_of(host.spans), limit_ / 4)};
    const std::int64_t bytes = layout.bytes(pieces.lengths);
    const Scratch buffer = gpu_.allocate(bytes);
    for (std::int64_t i = 0; i < pieces.size(); ++i) {
      const Window piece = layout.window(buffer.get(), spans_of(pieces[i]));
      run_tiled(graph_, in_, piece, gpu_, {.limit = limit_ - bytes, .vetting = Vetting::done});
      gpu_.synchronize();
      download(piece, host.narrowed(pieces[i]), gpu_.device(), gpu_.context());
    }
  }

 private:
  const KernelGraph& graph_;
  Inputs in_;
  const Description& result_;
  const Executor& gpu_;
  std::int64_t limit_;
};

}  // namespace

Description description_of(const Step& step) {
  const auto [t, c, z, y, x] = step.out_extents;
  return {step.interleaved ? Shape("tzyxc", {t, z, y, x, c}) : Shape("tczyx", {t, c, z, y, x}), step.out_type};
}

std::int64_t HeldImages::bytes() const {
  std::int64_t sum = 0;
  for (const auto& [node, image] : images_) sum += image.owned && image.view ? image.view->description.bytes() : 0;
  return sum;
}

HeldImages::Image HeldImages::allocate(const Description& description) const {
  // What is small is left to the check of the trips, which can name a budget that does for all of the run.
  if (const std::int64_t wanted = bytes() + description.bytes(); wanted > std::max(memory_.budget(), mib)) {
    memory_.fail_for_budget(2 * wanted, memory_.budget());
  }
  Scratch samples = memory_.allocate(description.bytes());
  return {{ConstView(samples.get(), description, memory_.device())}, std::move(samples)};
}

HeldImages::Image HeldImages::new_spool(const Description& description) {
  const auto spool = std::make_shared<Spool>(description, Access().order, Executor(context_, Device::cpu()));
  log.notes.push_back(spool_note("image between two phases", description));
  return {{{}, spool, spool.get()}};
}

void HeldImages::hold(NodeId node, const ConstView& view, bool resident) {
  if (view.device != memory_.device()) return hold(node, std::make_shared<ViewImage>(view, context_), resident);
  images_[node] = {{view}};
}

void HeldImages::hold(NodeId node, std::shared_ptr<Source> source, bool resident) {
  if (!resident && !memory_.device().is_cuda()) {
    images_[node] = {{.source = std::move(source)}};
    return;
  }
  const Image& image = images_[node] = allocate(source->description());
  ViewImage sink({image.owned.get(), source->description(), memory_.device()}, context_);
  copy_between(*source, sink);
}

void HeldImages::fill(NodeId node, const std::vector<double>& values) {
  const Image& image = images_.at(node);
  const DType dtype = image.view.value_or(ConstView()).dtype();
  with_sample_type(dtype, [&]<class T>(T) {
    std::vector<T> samples(values.size());
    std::ranges::transform(values, samples.begin(), to_sample<T, double>);
    if (!memory_.device().is_cuda()) return void(std::ranges::copy(samples, reinterpret_cast<T*>(image.owned.get())));
    // CUDA has read pageable memory by the time that this returns.
    cuda::copy_bytes(samples.data(), image.owned.get(), std::ssize(samples) * size_of(dtype), context_.stream());
  });
}

void HeldImages::keep(NodeId node, const Subgraph& part, const KernelGraph& graph, bool in_memory,
                      const Progress* progress) {
  const Description description = description_of(part.nodes.back().step);
  const Region region = whole(graph.extents(graph.result()));
  // It counts against the budget while it is filled, but stands in for the node only afterwards.
  constexpr auto pending = std::numeric_limits<NodeId>::max();
  provide(pending, part.nodes.back().step, in_memory);
  Image& image = images_.at(pending);
  run(part, graph, region, {description, image.view, image.sink}, progress, Vetting::done);
  images_[node] = std::move(image);
  images_.erase(pending);
}

void HeldImages::promise(NodeId node, const Step& step) {
  const Description description = description_of(step);
  if (memory_.device().is_cuda()) {
    images_[node] = {{ConstView(nullptr, description, memory_.device())}};
  } else {
    images_[node] = {{.source = std::make_shared<AbsentImage>(description)}};
  }
}

void HeldImages::provide(NodeId node, const Step& step, bool in_memory) {
  Image image = in_memory ? allocate(description_of(step)) : new_spool(description_of(step));
  image.is_kept = true;
  images_[node] = std::move(image);
}

void HeldImages::release(const std::function<bool(NodeId)>& is_needed) {
  std::erase_if(images_, [&](const auto& entry) { return entry.second.is_kept && !is_needed(entry.first); });
}

double HeldImages::read_seconds(const Subgraph& part, std::int64_t batches) const {
  double seconds = 0;
  for (const NodeId node : std::span(part.ids).first(part.inputs)) {
    const auto& source = images_.at(node).source;
    if (!source) continue;
    const auto passes = static_cast<double>(source->access().sequential ? batches : 1);
    seconds += passes * tamis::read_seconds(*source, memory_.queue().pool.threads());
  }
  return seconds;
}

void HeldImages::copy_between(Source& source, Sink& sink) {
  const Description& image = source.description();
  const Extents extents = extents_of(image.shape);
  run_streamed({copy_step(extents, image.dtype), Device::cpu()}, whole(extents), {{&source}, &sink, image}, context_,
               {.vetting = Vetting::done, .reserved_bytes = memory_.device().is_cuda() ? 0 : bytes()}, log);
}

void HeldImages::run(const Subgraph& part, const KernelGraph& graph, const Region& region, const Target& target,
                     const Progress* progress, Vetting vetting, std::int64_t extra_bytes) {
  std::vector<Window> windows;
  bool in_place = false;
  for (const NodeId node : std::span(part.ids).first(part.inputs)) {
    const std::optional<ConstView>& view = images_.at(node).view;
    if (!view) continue;
    in_place = in_place || (windows.empty() && target.view && is_in_place(*view, *target.view));
    windows.push_back(window_of(*view));
  }
  const Window out = target.view ? window_of(*target.view) : no_samples(region);
  const std::int64_t reserved = bytes() + extra_bytes;
  const RunOptions options{memory_.budget() - reserved, in_place, memory_.device().is_cuda() ? nullptr : progress,
                           vetting, reserved};
  if (memory_.device().is_cuda()) {
    if (target.sink == nullptr) return run_tiled(graph, windows, out, memory_, options);
    // A piece of the result takes up to a quarter of the limit.
    if (vetting == Vetting::check_only) {
      const std::int64_t least = reserved + 2 * (tiled_bytes(graph, memory_, 0) + size_of(target.description.dtype));
      if (least > memory_.budget()) memory_.fail_for_budget(least, memory_.budget());
      return;
    }
    ComputedSource source(graph, windows, target.description, memory_, options.limit);
    return copy_between(source, *target.sink);
  }
  if (windows.size() == part.inputs && target.sink == nullptr)
    return run_from_host(graph, windows, out, context_, options);
  std::list<ViewImage> adapters;
  Ends ends{{}, target.view ? &adapters.emplace_back(*target.view, context_) : target.sink, target.description};
  for (const NodeId node : std::span(part.ids).first(part.inputs)) {
    const Image& image = images_.at(node);
    ends.sources.push_back(image.view ? &adapters.emplace_back(*image.view, context_) : image.source.get());
  }
  if (graph.device().is_cuda()) require_room_on_gpu(graph, context_);
  run_streamed(graph, region, std::move(ends), context_, options, log);
}

}  // namespace tamis
