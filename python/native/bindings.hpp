// The parts of the module, and what they share.
#pragma once

#include <cstdint>
#include <optional>

#include "tamis/context.hpp"
#include "tamis/plan.hpp"
#include "values.hpp"

namespace tamis::python {

/// A plan, with what it takes to pad in place.
struct PythonPlan {
  Plan plan;
  Pipeline pipeline;
  /// Set when the pipeline is this one step and keeps the type.
  std::optional<Pad> pad;
};

/// The context for one call on samples that lie on `device`. Ctrl-C stops the call, unless it only queues work.
Context for_call(const Context& context, Device device = Device::cpu(), std::uintptr_t stream = 0);

void bind_context(nb::module_& module);
void bind_plan(nb::module_& module);
void bind_blocks(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace tamis::python
