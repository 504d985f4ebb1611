// A plan one block at a time, for a scheduler such as Dask that moves the blocks itself.
//
// For each of `program().phases` that is an `Analysing`, the scheduler asks the analysis for each batch's rounds, has
// every block reduced, merges the summaries, and hands the concluded parameters to later tasks as inputs. For one that
// is a `Performing`, it gathers each image that the phase reads, and hands the procedure's result on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/analysis.hpp"
#include "plan/subgraph.hpp"
#include "tamis/plan.hpp"

namespace tamis {

const Program& program_of(const Plan& plan);

/// The smallest window on each input of `part` that `box` of its last image can be computed from. The inputs are the
/// nodes that `part.ids` begins with.
std::vector<PerSlot<Span>> block_inputs(const Subgraph& part, const Region& box);

/// Computes `out` for a `part` that `computing` made of the plan's program. Every window lies in `memory`.
void compute_block(const Plan& plan, const Subgraph& part, Inputs in, const Window& out, Device memory,
                   const Context& context);

/// The summary of `box`, which lies in the reduction's region, for a `part` that `reducing` made.
Summary reduce_block(const Plan& plan, const Subgraph& part, const Reduction& reduction, Inputs in, const Region& box,
                     Device memory, const Context& context);

/// Runs a procedure on whole images in host memory: those that its phase reads, and then its result if it has one.
std::optional<Table> perform_whole(const Plan& plan, const Procedure& procedure, std::span<const ConstView> images,
                                   const Context& context);

}  // namespace tamis
