#include "api/blockwise.hpp"

#include "api/plan_state.hpp"
#include "api/run_workspace.hpp"
#include "cuda/runtime/runtime.hpp"
#include "stream/slabs/host_run.hpp"

namespace tamis {

const Program& program_of(const Plan& plan) { return plan.state().program; }

std::vector<PerSlot<Span>> block_inputs(const Subgraph& part, const Region& box) {
  return inputs_needed(part.nodes, part.inputs, box);
}

void compute_block(const Plan& plan, const Subgraph& part, Inputs in, const Window& out, Device memory,
                   const Context& context) {
  const Device device = memory.is_cuda() ? memory : plan.state().device_for_host_data(context, false);
  const cuda::Selection selection(device);
  run_in_memory(plan.state().graph(part, device), in, out, memory, false, context);
}

Summary reduce_block(const Plan& plan, const Subgraph& part, const Reduction& reduction, Inputs in, const Region& box,
                     Device memory, const Context& context) {
  const Device device = memory.is_cuda() ? memory : plan.state().device_for_host_data(context, false);
  const cuda::Selection selection(device);
  KernelGraph graph = plan.state().reducing_graph(part, device);
  const std::unique_ptr<Reducer> reducer = engine_of(device).start(reduction);
  graph.feed(*reducer);
  run_in_memory(graph, in, no_samples(box), memory, false, context);
  return reducer->finish(Executor(context, device).queue());
}

std::optional<Table> perform_whole(const Plan& plan, const Procedure& procedure, std::span<const ConstView> images,
                                   const Context& context) {
  const Device device = plan.state().device_for_host_data(context, false);
  const cuda::Selection selection(device);
  const Executor executor(context, device);
  const std::int64_t least = RunWorkspace::least_budget(procedure.least_bytes());
  if (least > executor.budget()) executor.fail_for_budget(least, executor.budget());
  std::vector<ImageHome> homes;
  homes.reserve(images.size());
  for (const ConstView& image : images) homes.push_back({image});
  StreamLog log;
  RunWorkspace workspace(std::move(homes), executor, 0, procedure.least_bytes(), nullptr, log);
  return procedure.run(workspace);
}

}  // namespace tamis
