// Files as the options of operations.
#pragma once

#include <memory>

#include "tamis/context.hpp"
#include "tamis/operands.hpp"
#include "values.hpp"

namespace tamis::python {

/// What Python calls `Source`.
struct OpenFile {
  std::shared_ptr<Source> source;
  Context context;

  /// Its samples, under a description that has their lengths and their type.
  [[nodiscard]] std::shared_ptr<Source> described(Description description) const;
};

/// From a `Destination` of tamis._values.
Destination destination_of(nb::handle file, const Context& context);

}  // namespace tamis::python
