// An operation, declared once. The command, its completion, C, Python and the reference page all read this.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/option.hpp"

namespace tamis {

class Builder;

/// What is said of an operation.
struct Manual {
  /// By default, the `name` of its struct.
  std::string_view name{};
  /// One line, without a full stop.
  std::string_view summary;
  /// Whole sentences that hold for every interface.
  std::string_view details{};
  std::vector<Option> options{};
  /// Each is what follows `tamis NAME`.
  std::vector<std::string_view> examples{};
  /// A call from Python, with what it prints.
  std::string_view doctest{};
  bool gives_table = false;
  /// If the command has `--table FILE` to write the table that it gives beside its image: the help for that.
  std::string_view finding{};
};

struct Declaration : Manual {
  /// The operation before any option is set.
  Operation defaults;
  /// Checks the options against the builder's image, appends steps and updates the description.
  std::function<void(Builder&, const Operation&)> plan;

  /// Null if it has none of that name.
  [[nodiscard]] const Option* find_option(std::string_view option_name) const;
};

using Declarations = std::vector<Declaration>;

template <Options Kind>
Declaration declare(void (*plan)(Builder&, const Kind&), Manual manual, Kind defaults = {}) {
  if (manual.name.empty()) manual.name = Kind::name;
  return {std::move(manual), std::move(defaults),
          [plan](Builder& builder, const Operation& operation) { plan(builder, *operation.get_if<Kind>()); }};
}

/// Every operation, in the order of <tamis/operations.hpp>. For each `tamis/ops/NAME.hpp` there, a file in src/ops
/// defines `Declarations declare_NAME()`.
std::span<const Declaration> declarations();

/// Null when there is no such operation.
const Declaration* find_declaration(std::string_view name);

const Declaration& declaration_of(const Operation& operation);

/// Its `dtype` option, if it has one and that is given.
std::optional<DType> dtype_of(const Operation& operation);

// The options that recur.

template <class Kind>
Option border_option(std::string_view help = "What lies outside the array, per axis (default replicate)") {
  return option<&Kind::border>("border", "NAME", help);
}

template <class Kind>
Option value_option() {
  return option<&Kind::value>("value", "V", "What the constant border holds (default 0); alone, it means that border");
}

template <class Kind>
Option dtype_option(Option::Use use = Option::Use::named) {
  return option<&Kind::dtype>("dtype", "TYPE",
                              "The type of the result; values are rounded and saturated, never rescaled", use);
}

template <class Kind>
Option by_index_option() {
  return option<&Kind::by_index>("by-index", "", "Match the two images sample by sample, wherever they lie in space");
}

}  // namespace tamis
