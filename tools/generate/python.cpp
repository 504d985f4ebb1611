// The functions only name and type their options. The library checks them and does the work.
#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pages.hpp"
#include "prose.hpp"
#include "text/keywords.hpp"

namespace tamis::generate {

namespace {

using syntax::keyword_of;

constexpr std::string_view module_head =
    R"("""The operations. The build writes this file from their declarations in src/ops."""

from __future__ import annotations

from collections.abc import MutableMapping, Sequence
from typing import Any, Never, Self

from tamis import _operands
from tamis._call import apply, call_of
from tamis._types import Data, DType, Length, Margins, Pair, Path, PerAxis, Region, Table, Tabulating
)";

constexpr std::string_view class_head = R"(

class Operations:
    """The methods of `Pipeline` that append an operation."""

    def _then(self, name: str, options: dict[str, Any], unknown: dict[str, Never]) -> Any:
        raise NotImplementedError
)";

struct Parameter {
  std::string keyword;
  std::string type;
  std::string meaning{};
  std::string fallback = "None";
  Option::Use use = Option::Use::named;
};

std::string type_of(const Option& option) {
  const auto each = [&](std::string_view type) {
    return option.is_per_axis ? text("PerAxis[", type, ']') : text(type);
  };
  switch (option.kind) {
    case ValueKind::flag: return each("bool");
    case ValueKind::integer: return each("int");
    case ValueKind::real: return each("float");
    case ValueKind::length: return each("Length");
    case ValueKind::margin: return option.is_per_axis ? "Margins" : "int | tuple[int, int]";
    case ValueKind::interval: return option.is_per_axis ? "Region" : "tuple[int, int]";
    case ValueKind::range:
    case ValueKind::pair: return each("Pair");
    case ValueKind::reals: return option.is_per_axis ? "Any" : "float | Sequence[float]";
    case ValueKind::letters: return each("str");
    case ValueKind::choice: return option.name == "dtype" ? "DType" : each("str");
    case ValueKind::index_or_name: return each("int | str");
    case ValueKind::destination: return "Path";
    case ValueKind::matrix:
    case ValueKind::transform:
    case ValueKind::table:
    case ValueKind::array:
    case ValueKind::grid:
    case ValueKind::image:
    case ValueKind::images:
    case ValueKind::operand: break;
  }
  return "Any";
}

/// The function of tamis._operands that takes the value, for the kinds of option that may be a file.
std::string_view reader_of(ValueKind kind) {
  switch (kind) {
    case ValueKind::matrix: return "matrix";
    case ValueKind::transform: return "transform";
    case ValueKind::table: return "table";
    case ValueKind::array: return "weights";
    case ValueKind::grid: return "grid";
    case ValueKind::image: return "second_input";
    case ValueKind::images: return "second_inputs";
    case ValueKind::operand: return "operand";
    default: return {};
  }
}

std::string_view forms_of(ValueKind kind) {
  switch (kind) {
    case ValueKind::matrix: return " It is an array, or a file of text or NPY.";
    case ValueKind::transform: return " In place of a file, it may be the rows (M b) over x, y and z.";
    case ValueKind::table: return " It is a file, a dict of columns or a data frame.";
    default: return reader_of(kind).empty() ? "" : " An image here is an array, an `Image` or a file.";
  }
}

/// The keywords of `tamis.write`, which go with an option that names a file to write.
std::vector<Parameter> writing_parameters() {
  return {{"overwrite", "bool", "As for `write`.", "False"},
          {"compression", "str | None", "As for `write`."},
          {"levels", "int | str | None", "As for `write`."},
          {"quality", "int | None", "As for `write`."},
          {"chunks", "PerAxis[int] | None", "As for `write`, but one number or a dict by axis."},
          {"shards", "PerAxis[int] | None", "The same."},
          {"ome_version", "str | float | None", "As for `write`."}};
}

/// The keywords of every function, in the order of `Call`.
std::vector<Parameter> call_parameters() {
  return {{"device", "str | None"},
          {"threads", "int | None"},
          {"memory", "int | str | None"},
          {"device_memory", "int | str | None"},
          {"axes", "str | None"},
          {"input_spacing", "PerAxis[Length] | None"},
          {"labels", "bool | None"},
          {"out", "Any"},
          {"findings", "MutableMapping[str, Table] | None"},
          {"progress", "Any"}};
}

std::vector<Parameter> parameters_of(const Declaration& declaration) {
  std::vector<Parameter> parameters;
  for (const Option& option : in_signature_order(declaration)) {
    const std::optional<std::string> fallback = default_of(declaration, option);
    Parameter parameter{keyword_of(option.name), type_of(option), meaning_of(option, '"'), fallback.value_or("None"),
                        option.use};
    const bool takes_anything = parameter.type == "Any" || parameter.type == "DType";
    if (!fallback && option.use != Option::Use::required && !takes_anything) parameter.type += " | None";
    parameter.meaning += forms_of(option.kind);
    parameters.push_back(std::move(parameter));
  }
  if (std::ranges::count(declaration.options, ValueKind::destination, &Option::kind) > 0) {
    for (const Parameter& parameter : writing_parameters()) parameters.push_back(parameter);
  }
  return parameters;
}

std::string argument_of(const Option& option) {
  std::string keyword = keyword_of(option.name);
  if (option.kind == ValueKind::destination) {
    for (const Parameter& each : writing_parameters()) keyword += text(", ", each.keyword, '=', each.keyword);
    return text("_operands.destination(", keyword, ')');
  }
  if (option.kind == ValueKind::image && option.choices != nullptr) {
    std::string call = text("_operands.image_or_choice(", keyword, ", \"", keyword, '"');
    for (const std::string_view choice : option.choices(true)) call += text(", \"", choice, '"');
    return call + ')';
  }
  const std::string_view reader = reader_of(option.kind);
  return reader.empty() ? keyword : text("_operands.", reader, '(', keyword, ", \"", keyword, "\")");
}

std::string signature(const Declaration& declaration, bool is_method, std::string_view result) {
  const std::string_view first = is_method ? "self" : declaration.gives_table ? "a: Any" : "a: Data | Path";
  std::vector<Parameter> parameters = parameters_of(declaration);
  if (!is_method) std::ranges::copy(call_parameters(), std::back_inserter(parameters));
  std::string lines = text("def ", keyword_of(declaration.name), "(\n    ", first, ",\n");
  bool needs_star = true;
  for (const Parameter& each : parameters) {
    if (each.use == Option::Use::named && std::exchange(needs_star, false)) lines += "    *,\n";
    lines += text("    ", each.keyword, ": ", each.type);
    lines += each.use == Option::Use::required ? ",\n" : text(" = ", each.fallback, ",\n");
  }
  return text(lines, "    **unknown: Never,\n) -> ", result, ":\n");
}

std::string docstring(const Declaration& declaration, bool is_method) {
  std::string lines = wrapped(text(declaration.summary, '.'));
  if (!declaration.details.empty()) lines += '\n' + wrapped(declaration.details, "    ", "    ");
  std::string arguments;
  const auto add = [&](std::string_view keyword, std::string_view meaning) {
    arguments += wrapped(text(keyword, ": ", meaning), "        ", "            ");
  };
  if (!is_method) add("a", "The input.");
  for (const Parameter& each : parameters_of(declaration)) add(each.keyword, each.meaning);
  if (!arguments.empty()) lines += "\n    Args:\n" + arguments;
  if (!is_method) lines += "\n    The other keywords are those of every operation: see `tamis`.\n";
  if (!is_method && !declaration.doctest.empty()) lines += '\n' + indented(declaration.doctest, "    ");
  return text(R"(    """)", replaced(lines, '\\', R"(\\)"), R"(    """)", '\n');
}

std::string options_of(const Declaration& declaration) {
  std::string lines = "    options: dict[str, Any] = {\n";
  for (const Option& option : declaration.options) {
    lines += text("        \"", keyword_of(option.name), "\": ", argument_of(option), ",\n");
  }
  return lines + "    }\n";
}

std::string definition(const Declaration& declaration, bool is_method) {
  const bool is_table = declaration.gives_table;
  const std::string_view result = is_method ? (is_table ? "Tabulating" : "Self") : (is_table ? "Table" : "Data");
  std::string call = "call_of(options, unknown";
  for (const Parameter& each : call_parameters()) call += ", " + each.keyword;
  const std::string value = is_method ? text("self._then(\"", declaration.name, "\", options, unknown)")
                                      : text("apply(a, \"", declaration.name, "\", options, ", call, "))");
  return text(signature(declaration, is_method, result), docstring(declaration, is_method), options_of(declaration),
              "    result: ", result, " = ", value, "\n    return result\n");
}

}  // namespace

std::string python_module() {
  std::string module = text(module_head, "\n__all__ = [\n");
  for (const Declaration& each : declarations()) {
    // The package has its own, which also opens files.
    if (each.name != "open") module += text("    \"", keyword_of(each.name), "\",\n");
  }
  module += "]\n";
  for (const Declaration& each : declarations()) module += "\n\n" + definition(each, false);
  module += class_head;
  for (const Declaration& each : declarations()) module += '\n' + indented(definition(each, true), "    ");
  return module;
}

}  // namespace tamis::generate
