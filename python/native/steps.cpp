#include "steps.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "description.hpp"
#include "files.hpp"
#include "options.hpp"
#include "plan/declaration.hpp"
#include "tamis/plan.hpp"
#include "text/keywords.hpp"

namespace tamis::python {

namespace {

Interval interval_of(nb::handle value, std::optional<std::int64_t> length) {
  if (!nb::isinstance<nb::slice>(value) || !length) {
    if (!is_sequence(value) || PyRange_Check(value.ptr())) refuse_kind(value, "a slice or a pair (start, stop)");
    const auto [begin, end] = converted<std::array<std::int64_t, 2>>(value);
    return {begin, end};
  }
  const auto part = [&](const char* name, std::int64_t otherwise) {
    return converted<std::optional<std::int64_t>>(nb::getattr(value, name)).value_or(otherwise);
  };
  if (part("step", 1) != 1) fail<ArgumentError>("a slice may have no step; bin and resize take fewer samples");
  return {part("start", 0), part("stop", *length)};
}

Choice choice_of(const Option& option, nb::handle value) {
  const auto word = converted<std::string>(value);
  const syntax::Words accepted = option.choices(true);
  if (std::ranges::count(accepted, lower_case(word)) == 0) syntax::refuse_name(word, accepted, option.choices(false));
  return {lower_case(word)};
}

/// From pairs of a name and its numbers.
Table table_of(nb::handle columns) {
  Table table;
  for (const nb::handle column : columns) {
    table.columns.push_back(
        {converted<std::string>(nb::object(column[0])), converted<std::vector<double>>(nb::object(column[1]))});
  }
  return table;
}

/// From a `Weights`, whose samples may have lost their alignment on the way from another process.
Array array_of(nb::handle weights) {
  const nb::object aligned = nb::module_::import_("numpy").attr("require")(weights.attr("samples"), nb::none(), "A");
  return copy(view_of(nb::cast<Samples>(aligned), description_of(weights.attr("description"))), Device::cpu());
}

/// An array that names no axes has those of the image, if it has as many.
Description description_beside(nb::handle fields, const Options& options) {
  Description description = description_of(fields);
  if (!fields.attr("axes").is_none()) return description;
  if (const Shape shape = options.shape(); !shape.is_guess() && shape.rank() == description.shape.rank()) {
    description.shape = Shape(shape.letters(), description.shape.lengths());
  }
  return description;
}

/// From a `Bound`.
SecondInput second_input_of(nb::handle bound, const Options& options) {
  const nb::object samples = bound.attr("samples");
  if (nb::isinstance<OpenFile>(samples)) {
    return nb::cast<const OpenFile&>(samples).described(description_of(bound.attr("description")));
  }
  SecondInput given;
  const Description& description = given.description.emplace(description_beside(bound.attr("description"), options));
  if (nb::isinstance<nb::int_>(samples)) {
    given.owner = std::make_shared<const std::size_t>(nb::cast<std::size_t>(samples));
  } else {
    const auto lent = std::make_shared<const Samples>(nb::cast<Samples>(samples));
    given.view = view_of(*lent, description);
    given.owner = lent;
  }
  return given;
}

Value value_of(const Option& option, nb::handle value, std::optional<Axis> axis, const Options& options,
               const Context& context) {
  switch (option.kind) {
    case ValueKind::flag: return converted<bool>(value);
    case ValueKind::integer: return converted<std::int64_t>(value);
    case ValueKind::real: return converted<double>(value);
    case ValueKind::length: return converted<Length>(value);
    case ValueKind::margin: return converted<Margin>(value);
    case ValueKind::interval:
      return interval_of(value, axis ? std::optional(options.shape().length(*axis)) : std::nullopt);
    case ValueKind::range: return converted<Range>(value);
    case ValueKind::pair: return converted<std::array<double, 2>>(value);
    case ValueKind::reals:
      if (!option.is_per_axis && !is_sequence(value)) return std::vector{converted<double>(value)};
      return converted<std::vector<double>>(value);
    case ValueKind::letters: return converted<std::string>(value);
    case ValueKind::choice: return choice_of(option, value);
    case ValueKind::matrix: return converted<Matrix>(value);
    case ValueKind::transform: return LinearTransform{converted<Matrix>(value)};
    case ValueKind::table: return table_of(value);
    case ValueKind::array: return array_of(value);
    case ValueKind::grid: return description_beside(value, options);
    case ValueKind::image:
      if (option.choices != nullptr && nb::isinstance<nb::str>(value)) return choice_of(option, value);
      return second_input_of(value, options);
    case ValueKind::operand:
      if (nb::hasattr(value, "samples")) return Operand(second_input_of(value, options));
      return Operand(converted<double>(value));
    case ValueKind::destination: return destination_of(value, context);
    case ValueKind::index_or_name:
      if (nb::isinstance<nb::str>(value)) return IndexOrName(converted<std::string>(value));
      return IndexOrName(converted<std::int64_t>(value));
    case ValueKind::images: {
      std::vector<SecondInput> images;
      for (const nb::handle bound : value) images.push_back(second_input_of(bound, options));
      return images;
    }
  }
  refuse_kind(value, "of a known kind");
}

void set_option(Operation& operation, const Option& option, nb::handle value, const Options& options,
                const Context& context) {
  const auto set = [&](nb::handle item, std::optional<Axis> axis) {
    option.set(operation, value_of(option, item, axis, options, context), axis);
  };
  if (!option.is_per_axis) {
    set(value, {});
  } else if (!Options::is_one_value(value, option.kind == ValueKind::reals)) {
    for (const auto& [axis, item] : options.by_axis(value)) set(item, axis);
  } else if (option.kind == ValueKind::interval) {
    // The open ends of a slice are those of each axis.
    for (const Axis axis : spatial_axes(options.shape())) set(value, axis);
  } else {
    set(value, {});
  }
}

Operation operation_of(std::string_view name, const Options& options, const Context& context) {
  const Declaration* const declaration = find_declaration(name);
  if (declaration == nullptr) fail<ArgumentError>("there is no such operation");
  Operation operation = declaration->defaults;
  for (const Option& option : declaration->options) {
    const std::string keyword = syntax::keyword_of(option.name);
    const nb::object value = options[keyword.c_str()];
    if (!value.is_none()) naming(keyword, [&] { set_option(operation, option, value, options, context); });
  }
  return operation;
}

}  // namespace

Pipeline pipeline_of(const nb::tuple& steps, const Description& input, const Context& context) {
  Pipeline pipeline;
  for (const nb::handle step : steps) {
    // It takes planning the steps so far, which few options need.
    std::optional<Shape> shape;
    const auto shape_so_far = [&] {
      if (!shape) shape = pipeline.empty() ? input.shape : Plan(input, pipeline).output().shape;
      return *shape;
    };
    const auto name = converted<std::string>(nb::object(step[0]));
    const Options options(nb::cast<nb::dict>(step[1]), shape_so_far);
    naming(name, [&] { pipeline.push_back(operation_of(name, options, context)); });
  }
  return pipeline;
}

std::size_t number_of(const SecondInput& given) { return *static_cast<const std::size_t*>(given.owner.get()); }

}  // namespace tamis::python
