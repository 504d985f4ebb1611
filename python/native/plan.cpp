// Plans, and running them on arrays.
#include <algorithm>
#include <string>
#include <variant>

#include "api/blockwise.hpp"
#include "arrays.hpp"
#include "bindings.hpp"
#include "core/host_copy.hpp"
#include "description.hpp"
#include "gil.hpp"
#include "plan/aspects.hpp"
#include "plan/declaration.hpp"
#include "steps.hpp"
#include "tables.hpp"
#include "text/credit.hpp"

namespace tamis::python {

namespace {

PythonPlan plan_of(nb::handle fields, const nb::dict& overrides, const nb::tuple& steps, const Context& context) {
  const Description input = description_of(fields, overrides);
  const Pipeline pipeline = syntax::crediting_saves(pipeline_of(steps, input, context));
  const WithoutGil released;
  PythonPlan result{Plan(input, pipeline), pipeline};
  const Pad* const pad = pipeline.size() == 1 ? pipeline.front().get_if<Pad>() : nullptr;
  if (pad != nullptr && result.plan.output().dtype == input.dtype) result.pad = *pad;
  return result;
}

/// Whether the strides are `expected` wherever they matter.
bool has_strides(const View& view, const Index& expected) {
  for (std::size_t i = 0; i < view.shape().rank(); ++i) {
    if (view.shape().lengths()[i] > 1 && view.strides_bytes[i] != expected[i]) return false;
  }
  return true;
}

bool is_interior(const View& in, const View& out, const PerAxis<Margin>& width) {
  if (width.empty() || !has_strides(in, out.strides_bytes)) return false;
  const auto* first = static_cast<const std::byte*>(out.data);
  for (std::size_t i = 0; i < out.shape().rank(); ++i) {
    first += width[out.shape().axes()[i]].value_or(0).before * out.strides_bytes[i];
  }
  return first == in.data;
}

/// Pads without a second array if `in` lies in `out` in one of the two ways that allow it.
bool padded_in_place(const View& in, const View& out, const Pad& pad, const Context& context) {
  if (is_interior(in, out, pad.width)) {
    fill_border(out, {pad.width, pad.border, pad.value}, context);
    return true;
  }
  if (in.data != out.data || !is_dense(in) || !is_dense(out)) return false;
  pad_in_place(View(in.data, in.description, in.device), out.description.bytes(), pad, context);
  return true;
}

/// Gives a report if there may be something in it. Unasked, it never makes a GPU array wait for one.
nb::object run(const PythonPlan& self, const Samples& from, const Samples& to, const Context& base,
               std::uintptr_t stream, bool counts_saturated, bool wants_findings) {
  const View in = view_of(from, self.plan.input());
  const View out = view_of(to, self.plan.output());
  const Context context = for_call(base, in.device, stream);
  const Program& program = program_of(self.plan);
  const bool has_news = !program.phases.empty() || !program.second_inputs.empty();
  if (has_news && (wants_findings || (counts_saturated && !in.device.is_cuda()))) {
    return report_to_python([&] {
      const WithoutGil released;
      return self.plan.run_and_report(in, out, context);
    }());
  }
  {
    const WithoutGil released;
    if (!self.pad || !padded_in_place(in, out, *self.pad, context)) self.plan.run(in, out, context);
  }
  return nb::none();
}

nb::tuple tabulate_array(const PythonPlan& self, const Samples& from, const Context& base, std::uintptr_t stream) {
  const View in = view_of(from, self.plan.input());
  const Context context = for_call(base, in.device, stream);
  return report_to_python([&] {
    const WithoutGil released;
    return self.plan.tabulate(in, context);
  }());
}

/// Whether each sample of the result is one of the input's, or the constant that an option gives.
bool only_picks(const PythonPlan& self) {
  return std::ranges::all_of(program_of(self.plan).nodes, [](const Node& node) {
    return keeps_samples(node.step.rule) || std::holds_alternative<Vote>(node.step.rule);
  });
}

/// The axes along which every sample of the result stands where the input's of the same index does.
nb::object still_axes(const PythonPlan& self) {
  const Program& program = program_of(self.plan);
  PerSlot<bool> has_moved{};
  for (NodeId id = program.result.value_or(0); id != 0;) {
    const Node& node = program.nodes[id];
    const auto maker = std::ranges::find_if(program.phases, [&](const Phase& phase) {
      const auto* const performing = std::get_if<Performing>(&phase.work);
      return performing != nullptr && performing->result == id;
    });
    if (node.inputs.empty() && maker == program.phases.end()) return to_str("");
    for (const Slot slot : all_slots) has_moved[slot] |= !node.inputs.empty() && moves_along(node.step, slot);
    id = node.inputs.empty() ? maker->image : node.inputs.front();
  }
  const Shape& in = program.input.shape;
  const Shape& out = program.output.shape;
  std::string letters;
  for (const Axis axis : in.axes()) {
    const bool stays = out.has(axis) && out.length(axis) == in.length(axis) && slot_of(out, axis) == slot_of(in, axis);
    if (stays && !has_moved[slot_of(in, axis)]) letters += letter(axis);
  }
  return to_str(letters);
}

}  // namespace

void bind_plan(nb::module_& module) {
  module.def("gives_table", [](nb::handle name) {
    const Declaration* const declaration = find_declaration(converted<std::string>(name));
    return declaration != nullptr && declaration->gives_table;
  });
  nb::class_<PythonPlan>(module, "Plan")
      .def("__init__", [](PythonPlan* self, nb::handle input, const nb::dict& overrides, const nb::tuple& steps,
                          const Context& context) { new (self) PythonPlan(plan_of(input, overrides, steps, context)); })
      .def_prop_ro("output", [](const PythonPlan& self) { return to_python(self.plan.output()); })
      .def_prop_ro("gives_table", [](const PythonPlan& self) { return self.plan.gives_table(); })
      .def_prop_ro("hints", [](const PythonPlan& self) { return to_list(self.plan.hints()); })
      .def_prop_ro("input_axes", [](const PythonPlan& self) { return to_str(self.plan.input().shape.letters()); })
      .def_prop_ro("output_axes", [](const PythonPlan& self) { return to_str(self.plan.output().shape.letters()); })
      .def_prop_ro("still_axes", still_axes)
      .def_prop_ro("only_picks", only_picks)
      .def("run", run)
      .def("tabulate", tabulate_array);
}

}  // namespace tamis::python
