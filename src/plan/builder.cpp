// How a builder makes nodes and phases, and chooses their types.
#include "plan/builder.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/names.hpp"
#include "core/samples.hpp"
#include "plan/aspects.hpp"
#include "plan/second_input.hpp"
#include "plan/steps/footprint.hpp"

namespace tamis {

namespace {

/// By a copy, since GCC 12 warns falsely where a variant is moved.
void append_phase(Program& program, const Phase& phase) { program.phases.push_back(phase); }

bool is_interleaved(const Shape& shape) {
  const auto channels = shape.position(Axis::c);
  return channels && std::ranges::any_of(shape.axes(), is_spatial) &&
         std::ranges::none_of(shape.axes().subspan(*channels), is_spatial);
}

bool holds_exactly(DType dtype, double value) {
  return is_complex(dtype) ||
         with_sample_type(dtype, [&]<class T>(T) { return static_cast<double>(to_sample<T>(value)) == value; });
}

bool is_wide(DType dtype) { return working_type(dtype) == DType::float64; }

/// What a rule that keeps samples adds to them.
double constant_of(const Rule& rule) {
  if (const auto* const gather = std::get_if<Gather>(&rule)) return gather->value;
  return 0;
}

/// Whether `to` is an integer type that some value of `from` does not fit.
bool may_saturate(DType from, DType to) {
  if (!is_integer(to) || from == to) return false;
  if (!is_integer(from)) return true;
  const auto is_signed = [](DType dtype) {
    return with_sample_type(dtype, []<class T>(T) { return std::numeric_limits<T>::is_signed; });
  };
  return size_of(to) <= size_of(from) || (is_signed(from) && !is_signed(to));
}

/// One node that does the arithmetic of `first` and then that of `second`, whose first input it is, if a step can.
std::optional<Node> fused(const Node& first, const Node& second) {
  const auto* const earlier = std::get_if<Pointwise>(&first.step.rule);
  const auto* const later = std::get_if<Pointwise>(&second.step.rule);
  if (earlier == nullptr || later == nullptr || first.step.out_type != first.step.work_type ||
      first.step.work_type != second.step.work_type || first.inputs.size() + second.step.others.size() > max_inputs ||
      earlier->instructions.size() + later->instructions.size() > max_instructions) {
    return std::nullopt;
  }
  Node both = first;
  for (Pointwise::Instruction instruction : later->instructions) {
    if (instruction.input == 0) return std::nullopt;
    if (instruction.input) *instruction.input += first.step.others.size();
    std::get<Pointwise>(both.step.rule).instructions.push_back(instruction);
  }
  both.step.others.insert(both.step.others.end(), second.step.others.begin(), second.step.others.end());
  both.inputs.insert(both.inputs.end(), second.inputs.begin() + 1, second.inputs.end());
  return both;
}

}  // namespace

Builder::Builder(const Description& input) : program_{.input = input, .output = input} {
  add_node(copy_step(extents_of(input.shape), input.dtype, is_interleaved(input.shape)), {});
}

void Builder::begin(std::string_view operation, std::optional<DType> dtype) {
  operation_ = operation;
  dtype_ = dtype;
  if (!table_of_.empty()) refuse("it cannot follow ", table_of_, ", which ends a chain with a table");
  if (dtype && *dtype != image().dtype && (is_complex(*dtype) || is_complex(image().dtype))) {
    refuse("dtype"_option, " cannot turn ", name_of(image().dtype), " into ", name_of(*dtype),
           "; complex samples keep their type");
  }
}

void Builder::end() {
  // What no operation has carried over to another number of channels no longer fits them.
  Description& result = program_.output;
  if (std::ssize(result.channel_names) != shape().length(Axis::c)) result.channel_names.clear();
  if (std::ssize(result.displays) != shape().length(Axis::c)) result.displays.clear();
  if (!dtype_) return;
  const bool counts = may_saturate(image().dtype, *dtype_);
  if (counts) {
    count_saturation(*dtype_);
    drop_falsified(result, {.samples = true});
  }
  give(*dtype_);
  if (counts) counted_ = current_;
}

Program Builder::finish() && {
  if (!table_of_.empty()) return std::move(program_);
  round_to(image().dtype);
  if (program_.nodes[current_].inputs.empty()) {
    auto* const last = program_.phases.empty() ? nullptr : std::get_if<Performing>(&program_.phases.back().work);
    if (last != nullptr) last->ends_program = last->result == current_;
    current_ = add_copy(current_, stored_type());
  }
  program_.result = current_;
  if (counted_ == current_ && std::holds_alternative<Counting>(program_.phases.back().work)) {
    program_.counted_result = add_copy(program_.phases.back().image, image().dtype);
  }
  return std::move(program_);
}

DType Builder::work_type() const { return dtype_ && is_wide(*dtype_) ? DType::float64 : working_type(stored_type()); }

void Builder::append(Rule rule, const Shape& result, const std::vector<NodeId>& others) {
  const DType stored = stored_type();
  if (is_complex(stored) && !std::holds_alternative<Gather>(rule) && !std::holds_alternative<Permutation>(rule)) {
    refuse("complex samples can only be padded, cropped, shifted and resized with ", "method"_option("nearest"));
  }
  const bool exact = keeps_samples(rule) && holds_exactly(stored, constant_of(rule));
  Step step{.rule = std::move(rule),
            .in_extents = extents_of(shape()),
            .out_extents = extents_of(result),
            .in_type = stored,
            .out_type = exact ? stored : work_type(),
            .work_type = work_type(),
            .interleaved = is_interleaved(shape())};
  drop_falsified(program_.output, aspects_of(step));
  if (blends(step.rule)) forget_labels();
  std::vector inputs{current_};
  for (const NodeId other : others) {
    step.others.push_back({step_of(other).out_type, step_of(other).out_extents});
    inputs.push_back(other);
  }
  Node node{std::move(step), std::move(inputs)};
  // An image that a phase reads may be kept, which is cheaper than making it again.
  const bool is_read = std::ranges::count(program_.phases, current_, &Phase::image) > 0;
  if (std::optional<Node> both = is_read ? std::nullopt : fused(program_.nodes[current_], node)) {
    node = *std::move(both);
    seal();
  }
  current_ = add_node(std::move(node.step), std::move(node.inputs));
  program_.output.shape = result;
}

void Builder::reshape(const Shape& result) {
  Permutation permutation;
  Slots from;
  Slots to;
  for (const Axis axis : shape().axes()) {
    if (shape().length(axis) == 1) continue;
    permutation.to[slot(axis)] = slot_of(result, axis);
    from.set(slot(axis));
    to.set(slot_of(result, axis));
  }
  // The slots of length 1 take the places that are left, in their order.
  std::size_t vacant = 0;
  for (const Slot each : all_slots) {
    if (from[each]) continue;
    while (to[vacant]) ++vacant;
    permutation.to[each] = all_slots[vacant++];
  }
  if (permutation.to != all_slots) append(permutation, result);
  program_.output.shape = result;
}

void Builder::give_floats() {
  if (is_complex(image().dtype)) refuse("it takes real samples, not ", name_of(image().dtype));
  program_.output.dtype = working_type(image().dtype);
  drop_falsified(program_.output, {.scale = true});
  forget_labels();
}

void Builder::give_labels(DType dtype) {
  drop_falsified(program_.output, {.scale = true});
  program_.output.content = Content::labels;
  give(dtype);
}

void Builder::forget_labels() {
  keeps_labels_ = false;
  if (image().content != Content::intensities) program_.output.content = Content::unstated;
}

void Builder::give(DType dtype) {
  program_.output.dtype = dtype;
  round_to(dtype);
}

void Builder::writes(DType dtype) { program_.nodes[current_].step.out_type = dtype; }

Branch Builder::branch() {
  seal();
  return {current_, shape()};
}

void Builder::resume(const Branch& branch) {
  seal();
  current_ = branch.node;
  program_.output.shape = branch.shape;
}

NodeId Builder::second_input(const OptionName& option, const SecondInput& given, bool by_index) {
  if (!given.description) refuse("give ", option, ", an image");
  SecondInput named = given;
  const Shape matched = match_second_input(*this, option, named, by_index);
  return any_input(option, named, matched);
}

NodeId Builder::any_input(const OptionName& option, const SecondInput& given, const Shape& shape) {
  if (!given.description) refuse("give ", option, ", an image");
  const NodeId node = add_node(copy_step(extents_of(shape), given.description->dtype, is_interleaved(shape)), {});
  seal();
  program_.second_inputs.push_back({node, shape, given});
  return node;
}

void Builder::perform(std::shared_ptr<const Procedure> procedure, const std::vector<NodeId>& others,
                      const Shape& result, DType dtype) {
  if (is_complex(stored_type())) refuse("it takes real samples, not ", name_of(stored_type()));
  // Its samples are dense in the order of the slots, wherever the description has c.
  const NodeId made = add_node(copy_step(extents_of(result), dtype), {});
  append_phase(program_, {operation_, current_, Performing{std::move(procedure), others, made}});
  resume({made, result});
  drop_falsified(program_.output, {.samples = true});
}

void Builder::tabulate(std::shared_ptr<const Procedure> procedure, const std::vector<NodeId>& others) {
  if (is_complex(stored_type())) refuse("it takes real samples, not ", name_of(stored_type()));
  append_phase(program_, {operation_, current_, Performing{std::move(procedure), others}});
  end_in_table();
}

std::vector<NodeId> Builder::analyse(std::shared_ptr<const Analysis> analysis, std::optional<NodeId> mask,
                                     std::size_t parameters, const Extents& extents) {
  if (is_complex(stored_type())) refuse("it takes real samples, not ", name_of(stored_type()));
  std::vector<NodeId> nodes(parameters);
  for (NodeId& node : nodes) node = add_node(copy_step(extents, work_type()), {});
  append_phase(program_, {operation_, current_, Analysing{std::move(analysis), mask, nodes}});
  seal();
  return nodes;
}

void Builder::save(Destination destination) {
  const NodeId stored = add_copy(current_, image().dtype);
  append_phase(program_, {operation_, current_, Saving{stored, image(), std::move(destination)}});
  seal();
}

void Builder::hint(std::string advice) {
  if (std::ranges::count(program_.hints, advice) == 0) program_.hints.push_back(std::move(advice));
}

NodeId Builder::add_node(Step step, std::vector<NodeId> inputs) {
  program_.nodes.push_back({std::move(step), std::move(inputs)});
  return program_.nodes.size() - 1;
}

NodeId Builder::add_copy(NodeId from, DType dtype) {
  const Step& made = step_of(from);
  return add_node(conversion_step(made.out_extents, made.out_type, dtype, is_interleaved(shape())), {from});
}

void Builder::round_to(DType dtype) {
  std::vector<Node>& nodes = program_.nodes;
  if (stored_type() != dtype) {
    // Rounding commutes with copying, so the last step that computes can do it, and the copies after
    // it move the final type. A float32 step never writes a type that needs float64.
    NodeId writer = nodes.size();
    while (writer > first_open_ && std::holds_alternative<Gather>(step_of(writer - 1).rule)) --writer;
    if (writer > first_open_ && stores_any_type(step_of(writer - 1).rule) &&
        (!is_wide(dtype) || is_wide(step_of(writer - 1).work_type))) {
      --writer;
    }
    if (writer == nodes.size()) current_ = add_copy(current_, dtype);
    for (NodeId i = writer; i < nodes.size(); ++i) {
      Step& step = nodes[i].step;
      if (i > writer) step.in_type = dtype;
      step.out_type = dtype;
      if (is_wide(dtype)) step.work_type = DType::float64;
    }
  }
  seal();
}

// The open nodes stay as they are, for counting, and the chain goes on in copies of them, which can still round.
void Builder::count_saturation(DType dtype) {
  append_phase(program_, {operation_, current_, Counting{dtype}});
  const NodeId first = first_open_;
  seal();
  for (NodeId i = first; i < first_open_; ++i) {
    Node copy = program_.nodes[i];
    if (i > first) copy.inputs.front() = current_;
    current_ = add_node(std::move(copy.step), std::move(copy.inputs));
  }
}

std::shared_ptr<const Pass> make_pass(decltype(Pass::rule) rule, Border border) {
  return std::make_shared<const Pass>(Pass{std::move(rule), border});
}

Shape without_axis(const Shape& shape, Axis axis) {
  std::string letters;
  std::vector<std::int64_t> lengths;
  for (const Axis kept : shape.axes()) {
    if (kept == axis) continue;
    letters += letter(kept);
    lengths.push_back(shape.length(kept));
  }
  return letters.empty() ? Shape() : Shape(letters, lengths);
}

Shape with_length(const Shape& shape, Axis axis, std::int64_t length) {
  Index lengths{};
  for (std::size_t i = 0; i < shape.rank(); ++i) lengths[i] = shape.axes()[i] == axis ? length : shape.lengths()[i];
  return shape.with_lengths(lengths);
}

}  // namespace tamis
