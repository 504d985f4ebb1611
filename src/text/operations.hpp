// The declared operations as the command spells them.
#pragma once

#include <string_view>
#include <vector>

#include "plan/declaration.hpp"
#include "text/option.hpp"

namespace tamis::syntax {

struct OperationSyntax {
  const Declaration& declaration;
  /// For each of the declaration's options, and then `table`.
  std::vector<Usage> options;
  /// The option that a bare word after the operation gives, if any: where `save` writes.
  const Usage* operand = nullptr;
  /// The option that names a file for its finding, if any. It is for the caller, and changes no operation.
  const Usage* table = nullptr;

  /// `given.usage` is one of `options`, but not `table`.
  void set(Operation& operation, const Given& given, const Arrays& arrays) const;
};

const std::vector<OperationSyntax>& operations();

/// Null when there is no such operation.
const OperationSyntax* find_operation(std::string_view name);

Words operation_names();

/// An operation with the options that differ from their defaults, as the command takes it. An image is shown as FILE.
std::string spelled(const Operation& operation);

}  // namespace tamis::syntax
