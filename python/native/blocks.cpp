// A plan one block at a time, for Dask. Summaries and parameters travel between tasks as bytes.
#include <algorithm>
#include <cstring>
#include <list>
#include <utility>
#include <variant>
#include <vector>

#include "api/blockwise.hpp"
#include "api/view_checks.hpp"
#include "arrays.hpp"
#include "bindings.hpp"
#include "description.hpp"
#include "gil.hpp"
#include "plan/procedure.hpp"
#include "plan/steps/footprint.hpp"
#include "steps.hpp"
#include "tables.hpp"

namespace tamis::python {

namespace {

template <class T>
nb::bytes packed(const std::vector<T>& numbers) {
  return nb::bytes(numbers.data(), numbers.size() * sizeof(T));
}

template <class T>
std::vector<T> unpacked(nb::handle value) {
  const auto bytes = nb::cast<nb::bytes>(value);
  std::vector<T> numbers(bytes.size() / sizeof(T));
  if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(T));
  return numbers;
}

std::vector<Summary> summaries_of(const nb::list& values) {
  std::vector<Summary> summaries;
  for (const nb::handle value : values) summaries.push_back(unpacked<std::int64_t>(value));
  return summaries;
}

std::vector<Samples> samples_of(const nb::list& blocks) {
  std::vector<Samples> samples;
  for (const nb::handle block : blocks) samples.push_back(nb::cast<Samples>(block));
  return samples;
}

/// An image between two phases, with an axis for each slot.
Description image_by_slots(const Step& step) { return {Shape("tczyx", step.out_extents), step.out_type}; }

/// The input, which is number 0, a second input, or the result of the procedure of phase -1 - number.
struct BlockInput {
  std::int64_t number;
  /// Its place among the inputs of a subgraph.
  std::size_t position;
  /// As the caller has it.
  Description own;
  /// With the axes of the image that it goes with.
  Shape matched;
};

/// The windows of one task, with the copies that some of them lie in.
struct BlockWindows {
  std::vector<Window> windows;
  std::list<Array> copies{};
};

/// One pass over the data: for a phase of a plan, for the image at `place` among those that a procedure reads, or for
/// the result.
class Trip {
 public:
  Trip(const PythonPlan& planned, nb::handle phase, std::size_t place) : plan_(planned.plan), image_(plan_.output()) {
    const Program& program = program_of(plan_);
    if (!phase.is_none()) phase_ = &program.phases.at(nb::cast<std::size_t>(phase));
    if (phase_ == nullptr) {
      part_ = computing(program, program.result.value_or(0));
    } else if (const auto* const saving = std::get_if<Saving>(&phase_->work)) {
      part_ = computing(program, saving->stored);
      image_ = saving->description;
    } else {
      part_ = std::holds_alternative<Performing>(phase_->work) ? computing(program, phase_->reads().at(place))
                                                               : reducing(program, phase_->image, analysing().mask);
      image_ = image_by_slots(part_.nodes.back().step);
    }
    for (std::size_t position = 0; position < part_.inputs; ++position) {
      const NodeId node = part_.ids[position];
      const auto second = std::ranges::find(program.second_inputs, node, &GivenImage::node);
      if (node == 0) {
        inputs_.push_back({0, position, program.input, program.input.shape});
      } else if (second != program.second_inputs.end()) {
        const Description own = second->image.description.value_or(Description());
        inputs_.push_back({static_cast<std::int64_t>(number_of(second->image)), position, own, second->shape});
      }
      for (std::int64_t i = 0; i < std::ssize(program.phases); ++i) {
        const auto* const performing = std::get_if<Performing>(&program.phases[i].work);
        if (performing == nullptr || performing->result != node) continue;
        const Description made = image_by_slots(part_.nodes[position].step);
        inputs_.push_back({-1 - i, position, made, made.shape});
      }
    }
    std::ranges::sort(inputs_, {}, &BlockInput::number);
  }

  [[nodiscard]] nb::tuple image() const { return to_python(image_); }

  [[nodiscard]] nb::list numbers() const {
    nb::list numbers;
    for (const BlockInput& input : inputs_) numbers.append(input.number);
    return numbers;
  }

  /// For each axis of the image, the axis of the first of its inputs that goes along with it, or None.
  [[nodiscard]] nb::list followed_axes() const {
    const BlockInput& input = inputs_.front();
    nb::list positions;
    for (const Axis axis : image_.shape.axes()) {
      const Slots moved = moving_with(slot_of(image_.shape, axis), input.position);
      std::optional<std::size_t> found;
      for (const Axis own : input.own.shape.axes()) {
        const bool follows = input.matched.has(own) && moved[slot_of(input.matched, own)];
        if (follows && (!found || own == axis)) found = input.own.shape.position(own);
      }
      positions.append(found ? nb::object(nb::int_(*found)) : nb::none());
    }
    return positions;
  }

  /// For each input and each of its axes, the intervals that a box of the image depends on.
  [[nodiscard]] nb::list needed(const nb::tuple& start, const nb::tuple& lengths) const {
    const auto spans = block_inputs(part_, box_of(start, lengths));
    nb::list inputs;
    for (const BlockInput& input : inputs_) {
      nb::list axes;
      for (const Axis axis : input.own.shape.axes()) {
        const auto [first, second] = span_along(input, axis, spans);
        nb::list pairs;
        pairs.append(nb::make_tuple(first.begin, first.end));
        if (second.size() > 0) pairs.append(nb::make_tuple(second.begin, second.end));
        axes.append(pairs);
      }
      inputs.append(axes);
    }
    return inputs;
  }

  void compute(const nb::tuple& start, const nb::tuple& lengths, const nb::list& blocks, const nb::dict& parameters,
               const Samples& to, const Context& base, std::uintptr_t stream) const {
    const Region box = box_of(start, lengths);
    const View out =
        view_of(to, {Shape(image_.shape.letters(), converted<std::vector<std::int64_t>>(lengths)), image_.dtype});
    const Context context = for_call(base, out.device, stream);
    const std::vector<Samples> samples = samples_of(blocks);
    const BlockWindows in = windows_of(box, samples, parameters, out.device, context);
    Window window = window_of(out);
    for (const Slot slot : all_slots) window.spans[slot] = {box[slot]};
    const WithoutGil released;
    compute_block(plan_, part_, Inputs(in.windows), window, out.device, context);
  }

  [[nodiscard]] int most_rounds() const { return analysing().analysis->most_rounds(); }

  /// For each batch, the time points and the channels that it takes.
  [[nodiscard]] nb::list batches() const {
    nb::list listed;
    for (std::int64_t batch = 0; batch < analysing().analysis->batches(); ++batch) {
      const Region region = analysing().analysis->region(batch);
      const auto pair = [&](Slot slot) { return nb::make_tuple(region[slot].begin, region[slot].end); };
      listed.append(nb::make_tuple(pair(slot_t), pair(slot_c)));
    }
    return listed;
  }

  /// The summary of a box in a batch's round after `rounds`. None if there is no such round, or the box has no part in
  /// it.
  [[nodiscard]] nb::object reduce(const nb::tuple& start, const nb::tuple& lengths, const nb::list& blocks,
                                  const nb::dict& parameters, std::int64_t batch, const nb::list& rounds,
                                  const Context& base, std::uintptr_t stream) const {
    const std::optional<Reduction> reduction = next_reduction(batch, rounds);
    if (!reduction) return nb::none();
    const Region box = box_of(start, lengths);
    Region counted;
    for (const Slot slot : all_slots) {
      const Interval wanted = reduction->region[slot];
      counted[slot] = {std::max(box[slot].begin, wanted.begin), std::min(box[slot].end, wanted.end)};
      if (counted[slot].size() <= 0) return nb::none();
    }
    const std::vector<Samples> samples = samples_of(blocks);
    const Device memory = device_of(samples.front());
    const Context context = for_call(base, memory, stream);
    const BlockWindows in = windows_of(box, samples, parameters, memory, context);
    return packed([&] {
      const WithoutGil released;
      return reduce_block(plan_, part_, *reduction, Inputs(in.windows), counted, memory, context);
    }());
  }

  /// One summary from several of the round after `rounds`.
  [[nodiscard]] nb::object merged(std::int64_t batch, const nb::list& rounds, const nb::list& parts) const {
    const std::optional<Reduction> reduction = next_reduction(batch, rounds);
    std::vector<Summary> summaries = summaries_of(parts);
    if (!reduction || summaries.empty()) return nb::none();
    for (std::size_t i = 1; i < summaries.size(); ++i) merge(*reduction, summaries.front(), summaries[i]);
    return packed(summaries.front());
  }

  /// From all of a batch's rounds.
  [[nodiscard]] nb::bytes answer(std::int64_t batch, const nb::list& rounds) const {
    return packed(std::get<Answer>(analysing().analysis->next(batch, summaries_of(rounds))));
  }

  /// The parameters by their nodes, and the table.
  [[nodiscard]] nb::tuple conclude(const nb::bytes& answers) const {
    const Conclusion conclusion = analysing().analysis->conclude(unpacked<std::int64_t>(answers));
    nb::dict parameters;
    for (std::size_t i = 0; i < analysing().parameters.size(); ++i) {
      parameters[nb::int_(analysing().parameters[i])] = packed(conclusion.parameters[i]);
    }
    return nb::make_tuple(parameters, table_to_python(conclusion.table));
  }

  /// Starts the file of a phase that saves, and gives it up: so what would be refused at the end is refused now.
  void try_saving() const { std::get<Saving>(phase_->work).destination(image_); }

 private:
  [[nodiscard]] const Analysing& analysing() const { return std::get<Analysing>(phase_->work); }

  [[nodiscard]] std::optional<Reduction> next_reduction(std::int64_t batch, const nb::list& rounds) const {
    std::variant<Reduction, Answer> next = analysing().analysis->next(batch, summaries_of(rounds));
    auto* const reduction = std::get_if<Reduction>(&next);
    return reduction != nullptr ? std::optional(std::move(*reduction)) : std::nullopt;
  }

  [[nodiscard]] Region box_of(const nb::tuple& start, const nb::tuple& lengths) const {
    Region box = whole(extents_of(image_.shape));
    for (std::size_t i = 0; i < image_.shape.rank(); ++i) {
      const auto begin = nb::cast<std::int64_t>(start[i]);
      box[slot_of(image_.shape, image_.shape.axes()[i])] = {begin, begin + nb::cast<std::int64_t>(lengths[i])};
    }
    return box;
  }

  /// The slots of a node along which the footprint moves when a box of the image moves along `slot`.
  [[nodiscard]] Slots moving_with(Slot slot, std::size_t position) const {
    std::vector<Slots> moved(part_.nodes.size());
    moved.back().set(slot);
    for (std::size_t node = part_.nodes.size(); node-- > part_.inputs;) {
      for (const Slot each : all_slots) {
        if ((footprint_slots(part_.nodes[node].step, each) & moved[node]).none()) continue;
        for (const NodeId input : part_.nodes[node].inputs) moved[input].set(each);
      }
    }
    return moved[position];
  }

  static Span span_along(const BlockInput& input, Axis axis, const std::vector<PerSlot<Span>>& spans) {
    return input.matched.has(axis) ? spans[input.position][slot_of(input.matched, axis)] : Span{{0, 1}};
  }

  /// `blocks` hold what `needed` names for `box`.
  [[nodiscard]] BlockWindows windows_of(const Region& box, const std::vector<Samples>& blocks,
                                        const nb::dict& parameters, Device memory, const Context& context) const {
    const auto spans = block_inputs(part_, box);
    BlockWindows in{std::vector<Window>(part_.inputs)};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const BlockInput& input = inputs_[i];
      const Shape& shape = input.own.shape;
      Index lengths{};
      for (std::size_t a = 0; a < shape.rank(); ++a) lengths[a] = span_along(input, shape.axes()[a], spans).size();
      ConstView view = view_of(blocks.at(i), {shape.with_lengths(lengths), input.own.dtype});
      check_view(view, view.shape(), view.dtype(), "block");
      if (view.device != memory) view = in.copies.emplace_back(copy(view, memory, context));
      Window& window = in.windows[input.position] = window_of(view);
      window.spans = spans[input.position];
      window.strides = {};
      for (std::size_t a = 0; a < shape.rank(); ++a) {
        if (!input.matched.has(shape.axes()[a])) continue;
        window.strides[slot_of(input.matched, shape.axes()[a])] = view.strides_bytes[a] / size_of(view.dtype());
      }
    }
    for (std::size_t position = 0; position < part_.inputs; ++position) {
      if (in.windows[position].data != nullptr) continue;
      const Step& step = part_.nodes[position].step;
      const auto values = unpacked<double>(parameters[nb::int_(part_.ids[position])]);
      const ConstView exact(values.data(), {Shape("tczyx", step.out_extents), DType::float64});
      const Array typed = convert(exact, {.dtype = step.out_type}, Context({.device = Device::cpu(), .threads = 1}));
      in.windows[position] = window_of(in.copies.emplace_back(copy(typed, memory, context)));
    }
    return in;
  }

  Plan plan_;
  /// Null for the result.
  const Phase* phase_ = nullptr;
  /// What is computed or reduced. For a reduction its axes are the slots.
  Description image_;
  Subgraph part_;
  std::vector<BlockInput> inputs_;
};

/// A phase that runs a procedure.
class WholePhase {
 public:
  WholePhase(const PythonPlan& planned, std::size_t phase)
      : plan_(planned.plan), phase_(&program_of(plan_).phases.at(phase)) {}

  [[nodiscard]] std::size_t inputs() const { return phase_->reads().size(); }

  [[nodiscard]] bool has_table() const { return !work().result || work().procedure->has_finding(); }

  /// None if it makes no image.
  [[nodiscard]] nb::object result() const {
    const std::optional<NodeId> node = work().result;
    return node ? nb::object(to_python(image_at(*node))) : nb::none();
  }

  /// `arrays` are its inputs and then its result. It returns the table.
  [[nodiscard]] nb::object perform(const nb::list& images, const Context& base) const {
    const std::vector<Samples> arrays = samples_of(images);
    std::vector<NodeId> nodes = phase_->reads();
    if (const std::optional<NodeId> node = work().result) nodes.push_back(*node);
    std::vector<ConstView> views;
    for (std::size_t i = 0; i < nodes.size(); ++i) views.push_back(view_of(arrays.at(i), image_at(nodes[i])));
    const Context context = for_call(base, Device::cpu(), 0);
    return table_to_python([&] {
      const WithoutGil released;
      return perform_whole(plan_, *work().procedure, views, context);
    }());
  }

 private:
  [[nodiscard]] const Performing& work() const { return std::get<Performing>(phase_->work); }
  [[nodiscard]] Description image_at(NodeId node) const { return image_by_slots(program_of(plan_).nodes[node].step); }

  Plan plan_;
  const Phase* phase_;
};

/// The number, the operation and the kind of each phase but those that count.
nb::list phases_of(const PythonPlan& planned) {
  const std::vector<Phase>& phases = program_of(planned.plan).phases;
  nb::list listed;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (std::holds_alternative<Counting>(phases[i].work)) continue;
    const char* const kind = std::holds_alternative<Saving>(phases[i].work)       ? "save"
                             : std::holds_alternative<Performing>(phases[i].work) ? "perform"
                                                                                  : "analyse";
    listed.append(nb::make_tuple(i, to_str(phases[i].operation), kind));
  }
  return listed;
}

}  // namespace

void bind_blocks(nb::module_& module) {
  using namespace nb::literals;
  module.def("phases_of", phases_of);
  nb::class_<Trip>(module, "Trip")
      .def(nb::init<const PythonPlan&, nb::handle, std::size_t>(), "plan"_a, "phase"_a.none(), "place"_a)
      .def_prop_ro("image", &Trip::image)
      .def_prop_ro("numbers", &Trip::numbers)
      .def_prop_ro("followed_axes", &Trip::followed_axes)
      .def_prop_ro("most_rounds", &Trip::most_rounds)
      .def_prop_ro("batches", &Trip::batches)
      .def("needed", &Trip::needed)
      .def("compute", &Trip::compute)
      .def("reduce", &Trip::reduce)
      .def("merged", &Trip::merged)
      .def("answer", &Trip::answer)
      .def("conclude", &Trip::conclude)
      .def("try_saving", &Trip::try_saving);
  nb::class_<WholePhase>(module, "WholePhase")
      .def(nb::init<const PythonPlan&, std::size_t>())
      .def_prop_ro("inputs", &WholePhase::inputs)
      .def_prop_ro("has_table", &WholePhase::has_table)
      .def_prop_ro("result", &WholePhase::result)
      .def("perform", &WholePhase::perform);
}

}  // namespace tamis::python
