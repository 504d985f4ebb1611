#include "api/trips.hpp"

#include <cmath>
#include <utility>

#include "api/adapters.hpp"

namespace tamis {

namespace {

/// For checking a budget: it stands for the larger reducer of a later round, and is never run.
class ReducerToCome final : public Reducer {
 public:
  explicit ReducerToCome(std::int64_t bytes) : bytes_(bytes) {}

  void add(Inputs /*in*/, const Region& /*box*/, const Queue& /*queue*/) override {}
  [[nodiscard]] Summary finish(const Queue& /*queue*/) override { return {}; }
  [[nodiscard]] std::int64_t held_bytes(int /*threads*/) const override { return bytes_; }

 private:
  std::int64_t bytes_;
};

}  // namespace

void Trips::check_budget(std::span<const Trip> trips, std::int64_t extra_bytes) {
  std::optional<BudgetError> worst;
  for (const Trip& trip : trips) {
    try {
      if (trip.procedure != nullptr) {
        check_procedure(trip, extra_bytes + trip.growth_bytes);
      } else {
        run(trip, nullptr, extra_bytes + trip.growth_bytes);
      }
    } catch (const BudgetError& error) {
      if (!worst || error.least_bytes > worst->least_bytes) worst.emplace(error);
    }
  }
  if (worst) throw BudgetError(*worst);
  vetting_ = Vetting::done;
}

void Trips::check_procedure(const Trip& trip, std::int64_t extra_bytes) {
  std::optional<BudgetError> keeping;
  if (!images_.holds(trip.image) || !images_.home(trip.image).view) {
    AbsentImage spool(description_of(plan_.program.nodes[trip.image].step));
    const Target target{spool.description(), {}, images_.memory().device().is_cuda() ? nullptr : &spool};
    try {
      run({trip.image, target}, nullptr, extra_bytes);
    } catch (const BudgetError& error) {
      keeping.emplace(error);
    }
  }
  const Executor executor(context_, device_);
  const std::int64_t held = device_ == images_.memory().device() ? images_.bytes() + extra_bytes : 0;
  const std::int64_t least = RunWorkspace::least_budget(held + trip.procedure->least_bytes());
  if (least > executor.budget() && (!keeping || least > keeping->least_bytes)) {
    executor.fail_for_budget(least, executor.budget());
  }
  if (keeping) throw BudgetError(*keeping);
}

std::optional<Table> Trips::perform(const Phase& phase, const Performing& work, const TripLabel& label) {
  std::vector<ImageHome> homes;
  for (const NodeId node : phase.reads()) homes.push_back(images_.home(node));
  if (work.result) homes.push_back(images_.home(*work.result));
  const Executor executor(context_, device_);
  RunWorkspace workspace(std::move(homes), executor, device_ == images_.memory().device() ? images_.bytes() : 0,
                         work.procedure->least_bytes(), progress_of(label), images_.log);
  if (!label.purpose.empty()) accounts_.push_back({label.purpose, ""});
  std::optional<Table> table = work.procedure->run(workspace);
  workspace.advance(1);
  return table;
}

Summary Trips::make(const Trip& trip, const TripLabel& label) { return run(trip, &label, 0); }

/// Without a label it only checks the budget.
Summary Trips::run(const Trip& trip, const TripLabel* label, std::int64_t extra_bytes) {
  const IsKept is_held = [&](NodeId node) { return images_.holds(node); };
  const Subgraph part = trip.target ? part_for(trip.image) : reducing(plan_.program, trip.image, trip.mask, is_held);
  KernelGraph graph = trip.target ? plan_.graph(part, device_) : plan_.reducing_graph(part, device_);
  std::unique_ptr<Reducer> reducer = trip.reduction ? engine_of(device_).start(*trip.reduction) : nullptr;
  // `extra_bytes` counts where the images lie, and a GPU that they only pass through needs the room too.
  if (reducer && label == nullptr && device_ != images_.memory().device()) {
    reducer = std::make_unique<ReducerToCome>(reducer->held_bytes(1) + trip.growth_bytes);
  }
  if (reducer) graph.feed(*reducer);
  const Progress progress = label != nullptr ? progress_of(*label) : nullptr;
  images_.run(part, graph, trip.reduction ? trip.reduction->region : whole(graph.extents(graph.result())),
              trip.target ? *trip.target : Target{description_of(part.nodes.back().step)},
              progress ? &progress : nullptr, label != nullptr ? vetting_ : Vetting::check_only, extra_bytes);
  if (label == nullptr) return {};
  record(graph, *label);
  return reducer ? reducer->finish(Executor(context_, device_).queue()) : Summary();
}

void Trips::keep(NodeId image, bool in_memory, const TripLabel& label) {
  const Subgraph part = part_for(image);
  const KernelGraph graph = plan_.graph(part, device_);
  const Progress progress = progress_of(label);
  images_.keep(image, part, graph, in_memory, progress ? &progress : nullptr);
  record(graph, label);
}

Subgraph Trips::part_for(NodeId image) const {
  return computing(plan_.program, image, [&](NodeId node) { return images_.holds(node); });
}

Progress Trips::progress_of(const TripLabel& label) const {
  if (!context_.progress()) return nullptr;
  return
      [this, shares = label.progress](double done) { context_.progress()(std::lerp(shares.low, shares.high, done)); };
}

void Trips::record(const KernelGraph& graph, const TripLabel& label) {
  const std::string slabs = std::exchange(images_.log.slabs, "");
  if (label.purpose.empty()) return;
  std::string lines;
  const std::size_t end = graph.result() + (graph.has_result() ? 1 : 0);
  for (std::size_t level = graph.inputs(); level < end; ++level) lines += describe(graph.step(level)) + '\n';
  accounts_.push_back({label.purpose, lines + slabs});
}

std::string Trips::summary() const {
  if (accounts_.size() == 1 && !accounts_.front().lines.empty()) return accounts_.front().lines;
  std::string all;
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    if (!all.empty() && !all.ends_with('\n')) all += '\n';
    all += text("phase ", i + 1, ": ", accounts_[i].purpose, '\n', accounts_[i].lines);
  }
  return all;
}

}  // namespace tamis
