// Tables and reports as Python's values.
#pragma once

#include <optional>

#include "tamis/plan.hpp"
#include "values.hpp"

namespace tamis::python {

/// A dict of NumPy arrays, or None.
nb::object table_to_python(std::optional<Table> table);

/// Its table, its findings as pairs of an operation and a table, and its notes.
nb::tuple report_to_python(Report report);

}  // namespace tamis::python
