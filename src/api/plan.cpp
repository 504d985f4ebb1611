#include "tamis/plan.hpp"

#include <algorithm>

#include "api/phased_run.hpp"
#include "api/view_checks.hpp"
#include "core/fail.hpp"
#include "core/judge.hpp"
#include "cuda/runtime/runtime.hpp"
#include "stream/slabs/host_run.hpp"

namespace tamis {

namespace {

void check_same_device(const ConstView& in, const View& out) {
  if (in.device == out.device) return;
  const auto name = [](Device device) { return device.is_cuda() ? text("cuda:", device.ordinal()) : "the host"; };
  fail<ArgumentError>("the input is on ", name(in.device), " and the output on ", name(out.device),
                      "; copy one of them, so that both are on the same device");
}

void check_result(const Plan& plan, bool wants_table) {
  if (plan.gives_table() == wants_table) return;
  fail<ArgumentError>(wants_table ? "the pipeline gives an image, not a table; end it with an operation such as stats"
                                  : "the pipeline ends in a table, so it gives no image");
}

/// Returns whether they are the same.
bool check_views(const Plan& plan, const ConstView& in, const View& out) {
  check_result(plan, false);
  const ConstView written = out;
  check_view(in, plan.input().shape, plan.input().dtype, "input");
  check_output(written, plan.output().shape, plan.output().dtype);
  check_same_device(in, out);
  return is_in_place(in, written);
}

void check_source(const Plan& plan, Source& source) {
  const Description& found = source.description();
  if (found.shape != plan.input().shape || found.dtype != plan.input().dtype) {
    fail<ArgumentError>("the source is ", describe(found.shape, found.dtype), "; the plan is for ",
                        describe(plan.input().shape, plan.input().dtype));
  }
}

/// Planning reads no samples, so only a run can see that the file is a mask. A plan for such a file asks what to do.
void check_content(const Plan::State& plan, Source& source) {
  if (!plan.program.assumes_intensities) return;
  const Content content = judged(source).content;
  if (content != Content::likely_labels && content != Content::labels) return;
  Description doubted = plan.program.input;
  doubted.content = Content::likely_labels;
  make_program(doubted, plan.pipeline);
}

void run_one_trip(Plan::State& plan, const Window& in, const Window& out, Device memory, bool in_place,
                  const Context& context) {
  const Device device = memory.is_cuda() ? memory : plan.device_for_host_data(context, false);
  const cuda::Selection selection(device);
  run_in_memory(plan.main_graph(device), in, out, memory, in_place, context);
}

/// The region of the result, checked.
Region region_of(const Plan::State& plan, const Index& start, const Index& lengths) {
  if (!plan.is_one_trip()) {
    fail<ArgumentError>(
        "a plan with a second input, a save or a reduction over the whole image has no regions of its own; run it "
        "whole");
  }
  const Shape& shape = plan.program.output.shape;
  Region result = whole(extents_of(shape));
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    if (lengths[i] < 1 || start[i] < 0 || start[i] > shape.lengths()[i] - lengths[i]) {
      fail<ArgumentError>("the region of ", lengths[i], " samples from ", start[i], " on along ",
                          letter(shape.axes()[i]), " is not a part of the output, whose length is ",
                          shape.lengths()[i]);
    }
    result[slot_of(shape, shape.axes()[i])] = {start[i], start[i] + lengths[i]};
  }
  return result;
}

}  // namespace

Plan::Plan(const Description& input, const Pipeline& pipeline)
    : state_(std::make_shared<State>(pipeline, make_program(input, pipeline))) {}

const Description& Plan::input() const { return state_->program.input; }
bool Plan::gives_table() const { return !state_->program.result; }
const Description& Plan::output() const { return state_->program.output; }
const std::vector<std::string>& Plan::hints() const { return state_->program.hints; }

std::int64_t Plan::scratch_bytes(Device device, const Context& context) const {
  const cuda::Selection selection(device);
  const Executor executor(context, device);
  // An image that a phase keeps takes at most half of the budget.
  std::int64_t kept = 0;
  for (const Phase& phase : state_->program.phases) {
    if (phase.image == 0 || std::holds_alternative<Counting>(phase.work)) continue;
    kept = std::min(kept + description_of(state_->program.nodes[phase.image].step).bytes(), executor.budget() / 2);
  }
  return kept + tiled_bytes(state_->main_graph(device), executor, executor.budget() - kept);
}

void Plan::run(const ConstView& in, const View& out, const Context& context) const {
  const bool in_place = check_views(*this, in, out);
  if (state_->is_one_trip() && (in.device.is_cuda() || !state_->may_go_axis_by_axis(context, false))) {
    return run_one_trip(*state_, window_of(in), window_of(out), in.device, in_place, context);
  }
  run_phases(*state_, {.view = in, .result = {output(), out}, .in_place = in_place, .reports = false}, context);
}

Report Plan::run_and_report(const ConstView& in, const View& out, const Context& context) const {
  const bool in_place = check_views(*this, in, out);
  return run_phases(*state_, {.view = in, .result = {output(), out}, .in_place = in_place}, context);
}

Report Plan::run(Source& source, Sink& sink, const Context& context) const {
  check_result(*this, false);
  check_source(*this, source);
  check_content(*state_, source);
  return run_phases(*state_, {.source = &source, .result = {output(), {}, &sink}}, context);
}

Report Plan::tabulate(const ConstView& in, const Context& context) const {
  check_result(*this, true);
  check_view(in, input().shape, input().dtype, "input");
  return run_phases(*state_, {.view = in, .result = {output()}}, context);
}

Report Plan::tabulate(Source& source, const Context& context) const {
  check_result(*this, true);
  check_source(*this, source);
  check_content(*state_, source);
  return run_phases(*state_, {.source = &source, .result = {output()}}, context);
}

Needed Plan::needed(const Index& start, const Index& lengths) const {
  const PerSlot<Span> spans = inputs_needed(state_->main.nodes, 1, region_of(*state_, start, lengths)).front();
  Needed result;
  for (const Axis axis : input().shape.axes()) result.push_back(intervals_of(spans[slot_of(input().shape, axis)]));
  return result;
}

void Plan::run_region(const ConstView& in, const Index& start, const View& out, const Context& context) const {
  Index lengths{1, 1, 1, 1, 1};
  std::ranges::copy(out.shape().lengths(), lengths.begin());
  check_output(out, output().shape.with_lengths(lengths), output().dtype);
  const Region region = region_of(*state_, start, lengths);
  const PerSlot<Span> spans = inputs_needed(state_->main.nodes, 1, region).front();
  check_view(in, input().shape.with_lengths(index_of(extents_of(spans), input().shape)), input().dtype, "input");
  check_same_device(in, out);
  if (is_in_place(in, out)) fail<ArgumentError>("a region cannot be computed in place; give it an output of its own");
  Window from = window_of(in);
  Window to = window_of(out);
  from.spans = spans;
  to.spans = spans_of(region);
  run_one_trip(*state_, from, to, in.device, false, context);
}

}  // namespace tamis
