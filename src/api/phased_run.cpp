#include "api/phased_run.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "api/adapters.hpp"
#include "api/trips.hpp"
#include "api/view_checks.hpp"
#include "core/fail.hpp"
#include "core/names.hpp"
#include "core/overloaded.hpp"
#include "cuda/runtime/runtime.hpp"
#include "plan/analysis.hpp"
#include "plan/rearranged.hpp"
#include "stream/cost.hpp"

namespace tamis {

namespace {

/// Whether any box of a source costs no more than its own samples.
bool is_read_by_the_box(const Access& access) { return !access.sequential && std::ranges::max(access.block) == 1; }

class PhasedRun {
 public:
  PhasedRun(Plan::State& plan, const RunRequest& request, const Context& context, Device memory, Device device)
      : program_(plan.program),
        request_(request),
        // Checking takes longer than many a kernel, and arrays in memory leave room enough unless they have a limit.
        is_budget_in_doubt_(!request.view || context.options().memory || context.options().device_memory),
        may_go_axis_by_axis_(!memory.is_cuda() && plan.may_go_axis_by_axis(context, !request.view)),
        counts_result_(request.reports && program_.counted_result),
        images_(context, memory),
        trips_(plan, images_, context, device),
        report_{device} {}

  /// An output or a budget that is refused should cost no work, so this comes first.
  void prepare() {
    hold_inputs();
    for (const Phase& phase : program_.phases) {
      const auto* const saving = std::get_if<Saving>(&phase.work);
      saved_.push_back(saving != nullptr ? saving->destination(saving->description) : nullptr);
    }
    if (may_go_axis_by_axis_ || (is_budget_in_doubt_ && program_.phases.size() > (program_.counted_result ? 1 : 0))) {
      trips_.check_budget(trips_to_come());
    }
  }

  Report run() && {
    for (; phase_ < program_.phases.size(); ++phase_) {
      const Phase& phase = program_.phases[phase_];
      std::visit([&](const auto& work) { perform(phase, work); }, phase.work);
      images_.release([&](NodeId node) { return is_needed_later(node); });
    }
    if (program_.result && !is_result_made_) make_result();
    for (const auto& sink : saved_) {
      if (sink) sink->commit();
    }
    if (request_.result.sink != nullptr) request_.result.sink->commit();
    const StreamLog& log = images_.log;
    report_.summary = trips_.summary();
    report_.notes.insert(report_.notes.end(), log.notes.begin(), log.notes.end());
    report_.read_seconds = log.seconds.reading;
    report_.compute_seconds = log.seconds.computing;
    report_.write_seconds = log.seconds.writing;
    return std::move(report_);
  }

 private:
  void hold_inputs() {
    if (request_.view) {
      images_.hold(0, *request_.view);
    } else {
      images_.hold(0, std::shared_ptr<Source>(request_.source, [](Source* /*borrowed*/) {}));
    }
    for (const auto& [node, shape, image] : program_.second_inputs) {
      // Streaming cannot work in place, so the samples have to be in memory then.
      if (image.description && image.source) {
        images_.hold(node, std::make_shared<RearrangedSource>(*image.source, image.description->shape, shape),
                     request_.in_place);
      } else if (image.description && image.view) {
        const ConstView view = rearranged(*image.view, image.description->shape, shape);
        check_view(view, shape, image.description->dtype, "second input");
        if (request_.result.view && is_in_place(view, *request_.result.view)) {
          fail<ArgumentError>("the output is a second input; only the first input can be overwritten");
        }
        images_.hold(node, view, request_.in_place);
      } else {
        fail<ArgumentError>("a second input has a description but no samples");
      }
    }
    for (const Phase& phase : program_.phases) {
      if (const auto* const work = std::get_if<Analysing>(&phase.work)) {
        for (const NodeId node : work->parameters) images_.reserve(node, program_.nodes[node].step);
      } else if (const auto* const other = std::get_if<Performing>(&phase.work); other != nullptr && other->result) {
        images_.promise(*other->result, program_.nodes[*other->result].step);
      }
    }
  }

  void make_result() {
    // Streaming cannot work in place, so the input has to move away if it is needed beside a spool.
    const Subgraph part = trips_.part_for(result_trip().image);
    const auto is_spooled = [&](NodeId node) { return !images_.home(node).view; };
    if (request_.in_place && part.ids.front() == 0 &&
        std::ranges::any_of(std::span(part.ids).first(part.inputs), is_spooled)) {
      trips_.keep(0, false, label("keeping an image"));
    }
    note_saturated(program_.output.dtype, trips_.make(result_trip(), label("result")));
  }

  /// Nothing for a phase that takes no trip of its own.
  [[nodiscard]] std::optional<Trip> first_trip(std::size_t number) const {
    const Phase& phase = program_.phases[number];
    const auto analysing = [&](const Analysing& work) -> std::optional<Trip> {
      const std::variant<Reduction, Answer> first = work.analysis->next(0, {});
      if (!std::holds_alternative<Reduction>(first)) return std::nullopt;
      const auto& reduction = std::get<Reduction>(first);
      const std::int64_t growth = work.analysis->most_round_bytes() - 8 * summary_words(reduction);
      return Trip{phase.image, {}, reduction, work.mask, std::max<std::int64_t>(growth, 0)};
    };
    const auto saving = [&](const Saving& work) -> std::optional<Trip> {
      return Trip{work.stored, Target{work.description, {}, saved_[number].get()}};
    };
    const auto counting = [&](const Counting& /*work*/) -> std::optional<Trip> {
      if (!request_.reports || (counts_result_ && number + 1 == program_.phases.size())) return std::nullopt;
      return Trip{phase.image, {}, saturation(phase)};
    };
    const auto performing = [&](const Performing& work) -> std::optional<Trip> {
      return Trip{.image = phase.image, .procedure = work.procedure.get()};
    };
    return std::visit(Overloaded{analysing, saving, counting, performing}, phase.work);
  }

  [[nodiscard]] Trip result_trip() const {
    if (!counts_result_) return {program_.result.value_or(0), request_.result};
    return {program_.counted_result.value_or(0), request_.result, saturation(program_.phases.back())};
  }

  /// One for each phase from this one on, and one for the result.
  [[nodiscard]] std::vector<Trip> trips_to_come() const {
    std::vector<Trip> trips;
    const auto add = [&](Trip trip, std::size_t number) {
      trip.growth_bytes += bytes_to_come(number);
      trips.push_back(std::move(trip));
    };
    for (std::size_t number = phase_; number < program_.phases.size(); ++number) {
      if (std::optional<Trip> trip = first_trip(number)) add(*std::move(trip), number);
    }
    if (program_.result) add(result_trip(), program_.phases.size());
    return trips;
  }

  /// A run on a GPU's arrays has no spools, and holds what its procedures read and make. These are the bytes that it
  /// has not taken yet, but has during a phase, or during the result that comes after the last.
  [[nodiscard]] std::int64_t bytes_to_come(std::size_t number) const {
    if (!images_.memory().device().is_cuda()) return 0;
    std::set<NodeId> earlier;
    std::set<NodeId> held;
    for (std::size_t i = phase_; i <= number && i < program_.phases.size(); ++i) {
      const auto* const work = std::get_if<Performing>(&program_.phases[i].work);
      if (work == nullptr) continue;
      std::set<NodeId>& taken = i == number ? held : earlier;
      for (const NodeId node : program_.phases[i].reads()) {
        if (!images_.holds(node)) taken.insert(node);
      }
      if (work->result && !works_in_output(*work)) taken.insert(*work->result);
    }
    const auto hold_inputs_of = [&](NodeId image) {
      const auto is_held = [&](NodeId node) { return images_.holds(node) || earlier.contains(node); };
      for (const NodeId node : computing(program_, image, is_held).ids) {
        if (earlier.contains(node)) held.insert(node);
      }
    };
    for (const Phase& phase : std::span(program_.phases).subspan(number)) {
      std::ranges::for_each(phase.reads(), hold_inputs_of);
    }
    if (program_.result) hold_inputs_of(*program_.result);
    std::int64_t bytes = 0;
    for (const NodeId node : held) bytes += description_of(program_.nodes[node].step).bytes();
    return bytes;
  }

  [[nodiscard]] bool works_in_output(const Performing& work) const {
    return work.ends_program && request_.result.view && !request_.in_place;
  }

  void perform(const Phase& phase, const Analysing& work) {
    const Analysis& analysis = *work.analysis;
    const std::int64_t most = analysis.most_rounds();
    const std::int64_t all = 1 + analysis.batches() * most;
    const int kept =
        consider_keeping(phase.image, analysis.most_rounds() + (gives_table() ? 0 : 1), analysis.batches(), all);
    Answer answers;
    for (std::int64_t batch = 0; batch < analysis.batches(); ++batch) {
      std::vector<Summary> rounds;
      std::variant<Reduction, Answer> next;
      while (std::holds_alternative<Reduction>(next = analysis.next(batch, rounds))) {
        // The first batch stands for all in the summary.
        const std::string purpose =
            batch > 0 || !request_.reports ? "" : text(phase.operation, ", round ", rounds.size() + 1);
        rounds.push_back(trips_.make({phase.image, {}, std::get<Reduction>(next), work.mask},
                                     label(purpose, kept + batch * most + std::ssize(rounds), all - 1 + kept)));
      }
      answers.insert(answers.end(), std::get<Answer>(next).begin(), std::get<Answer>(next).end());
    }
    Conclusion conclusion = analysis.conclude(answers);
    for (std::size_t i = 0; i < work.parameters.size(); ++i) {
      images_.fill(work.parameters[i], conclusion.parameters[i]);
    }
    report(phase, std::move(conclusion.table));
  }

  void perform(const Phase& phase, const Performing& work) {
    // Bringing an image to hand takes a fraction of what the procedure does.
    constexpr std::int64_t shares = 8;
    const std::vector<NodeId> inputs = phase.reads();
    const std::int64_t all = shares * std::ssize(inputs);
    std::int64_t kept = 0;
    for (const NodeId node : inputs) {
      const ImageHome* const home = images_.holds(node) ? &images_.home(node) : nullptr;
      if (home != nullptr && home->view) continue;
      const bool in_memory = fits_in_memory(node);
      if (!in_memory && home != nullptr && is_read_by_the_box(home->source->access())) continue;
      trips_.keep(node, in_memory, label(text(procedure_name(), ", its input"), kept++, all));
    }
    images_.release([&](NodeId node) { return std::ranges::count(inputs, node) > 0 || is_needed_later(node); });
    if (work.result) {
      is_result_made_ = works_in_output(work);
      if (is_result_made_) {
        images_.hold(*work.result, *request_.result.view);
      } else {
        images_.provide(*work.result, program_.nodes[*work.result].step, fits_in_memory(*work.result));
      }
    }
    TripLabel rest = label(procedure_name(), kept, all);
    rest.progress.high = is_result_made_ ? 1 : label("").progress.high;
    report(phase, trips_.perform(phase, work, rest));
  }

  /// It is numbered where one operation runs several in a row.
  [[nodiscard]] std::string procedure_name() const {
    const std::span phases(program_.phases);
    const std::string_view operation = phases[phase_].operation;
    const auto is_part = [&](std::size_t number) {
      return phases[number].operation == operation && std::holds_alternative<Performing>(phases[number].work);
    };
    std::size_t begin = phase_;
    std::size_t end = phase_ + 1;
    while (begin > 0 && is_part(begin - 1)) --begin;
    while (end < phases.size() && is_part(end)) ++end;
    return end - begin == 1 ? std::string(operation)
                            : text(operation, ", part ", phase_ - begin + 1, " of ", end - begin);
  }

  [[nodiscard]] bool gives_table() const { return !program_.result && phase_ + 1 == program_.phases.size(); }

  void report(const Phase& phase, std::optional<Table> table) {
    if (gives_table()) {
      report_.table = std::move(table);
    } else if (table) {
      report_.findings.push_back({std::string(phase.operation), *std::move(table)});
    }
  }

  void perform(const Phase& phase, const Saving& /*work*/) {
    const int kept = consider_keeping(phase.image, 2, 1, 2);
    if (const std::optional<Trip> trip = first_trip(phase_))
      trips_.make(*trip, label(std::string(phase.operation), kept, kept + 1));
  }

  void perform(const Phase& phase, const Counting& work) {
    const std::optional<Trip> trip = first_trip(phase_);
    if (trip)
      note_saturated(work.dtype, trips_.make(*trip, label(text(phase.operation, ", counting clipped samples"))));
  }

  [[nodiscard]] Reduction saturation(const Phase& counting) const {
    const Step& made = program_.nodes[counting.image].step;
    return {Saturation{std::get<Counting>(counting.work).dtype}, whole(made.out_extents), made.out_type};
  }

  void note_saturated(DType dtype, const Summary& summary) {
    const std::int64_t samples = summary.empty() ? 0 : summary.front();
    if (samples == 0) return;
    report_.notes.push_back(text(samples, samples == 1 ? " sample was" : " samples were", " clipped to the range of ",
                                 name_of(dtype), "; to keep them apart, map the values onto that range first"));
  }

  /// Keeps an image that is needed that many times, each in that many batches, if that is the quicker way. It returns
  /// the number of trips that this took, of about `phase_trips`.
  int consider_keeping(NodeId image, int times, std::int64_t batches, std::int64_t phase_trips) {
    const Subgraph part = trips_.part_for(image);
    const double reading = images_.read_seconds(part, 1);
    if (part.ids.size() == part.inputs && reading == 0) return 0;
    // A source that has to start again for each batch is in effect read many more times.
    if (reading > 0) times = static_cast<int>(std::min(times * images_.read_seconds(part, batches) / reading, 1e6));
    const int threads = images_.memory().queue().pool.threads();
    Keeping keeping = best_keeping(part, times, reading, threads, true);
    if (keeping == Keeping::in_memory && !has_room(description_of(part.nodes.back().step).bytes())) {
      keeping = best_keeping(part, times, reading, threads, false);
    }
    // In place, the last trip has to read the input from memory; and an array on a GPU is made anew in no time.
    const bool can_spool = !request_.in_place && !images_.memory().device().is_cuda();
    if (keeping == Keeping::nowhere || (keeping == Keeping::in_spool && !can_spool)) return 0;
    trips_.keep(image, keeping == Keeping::in_memory, label("keeping an image", 0, phase_trips));
    return 1;
  }

  [[nodiscard]] bool has_room(std::int64_t bytes) try {
    if (images_.bytes() + bytes > images_.memory().room() / 2) return false;
    if (is_budget_in_doubt_) trips_.check_budget(trips_to_come(), bytes);
    return true;
  } catch (const BudgetError&) {
    return false;
  }

  /// For an image that has to be held somewhere. A run on a GPU's arrays has no spools.
  [[nodiscard]] bool fits_in_memory(NodeId node) {
    return images_.memory().device().is_cuda() || has_room(description_of(program_.nodes[node].step).bytes());
  }

  [[nodiscard]] bool is_needed_later(NodeId node) const {
    const auto needs = [&](NodeId image) { return std::ranges::count(trips_.part_for(image).ids, node) > 0; };
    const auto reads = [&](const Phase& phase) { return std::ranges::any_of(phase.reads(), needs); };
    return (program_.result && needs(*program_.result)) ||
           std::ranges::any_of(std::span(program_.phases).subspan(phase_ + 1), reads);
  }

  /// For trip `number` of about `trips` in this phase. Each phase, and the result, has an equal share of the progress.
  [[nodiscard]] TripLabel label(std::string purpose, std::int64_t number = 0, std::int64_t trips = 1) const {
    const std::size_t parts = program_.phases.size() + (program_.result && !program_.counted_result ? 1 : 0);
    const auto share = [&](std::int64_t done) {
      return (static_cast<double>(std::min(phase_, parts - 1)) +
              static_cast<double>(done) / static_cast<double>(trips)) /
             static_cast<double>(parts);
    };
    return {request_.reports ? std::move(purpose) : "", {share(number), share(number + 1)}};
  }

  const Program& program_;
  const RunRequest& request_;
  bool is_budget_in_doubt_;
  bool may_go_axis_by_axis_;
  /// Whether the trip that makes the result also counts for the last phase.
  bool counts_result_;
  HeldImages images_;
  Trips trips_;
  /// For each phase; null for those that save nothing.
  std::vector<std::unique_ptr<Sink>> saved_;
  Report report_;
  std::size_t phase_ = 0;
  /// The last procedure has worked in the caller's output.
  bool is_result_made_ = false;
};

}  // namespace

Report run_phases(Plan::State& plan, const RunRequest& request, const Context& context) {
  std::unique_lock turn(plan.sources, std::defer_lock);
  const auto is_streamed = [](const GivenImage& given) { return given.image.source != nullptr; };
  if (std::ranges::any_of(plan.program.second_inputs, is_streamed)) turn.lock();
  const Device memory = request.view ? request.view->device : Device::cpu();
  bool has_begun = false;
  const auto run = [&](Plan::State& planned) {
    const Device device = memory.is_cuda() ? memory : planned.device_for_host_data(context, !request.view);
    const cuda::Selection selection(device);
    PhasedRun phases(planned, request, context, memory, device);
    phases.prepare();
    has_begun = true;
    return std::move(phases).run();
  };
  try {
    return run(plan);
  } catch (const MemoryError& refusal) {
    if (has_begun || memory.is_cuda() || !plan.may_go_axis_by_axis(context, !request.view)) throw;
    try {
      Plan::State spooling(plan.pipeline, axis_by_axis(plan.program));
      return run(spooling);
    } catch (const BudgetError& again) {
      // The smaller of the two budgets is the one to ask for.
      const auto* const first = dynamic_cast<const BudgetError*>(&refusal);
      if (has_begun || first == nullptr || again.least_bytes < first->least_bytes) throw;
    }
    throw;
  }
}

}  // namespace tamis
