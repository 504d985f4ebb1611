#include "api/plan_state.hpp"

#include <algorithm>

#include "core/cache_lock.hpp"
#include "core/resources.hpp"
#include "cuda/runtime/runtime.hpp"
#include "stream/cost.hpp"
#include "stream/slabs/host_run.hpp"

namespace tamis {

Plan::State::State(Pipeline operations, Program planned)
    : pipeline(std::move(operations)),
      program(std::move(planned)),
      main(computing(program, program.result ? *program.result : program.phases.back().image)),
      is_one_trip_(program.second_inputs.empty() && std::ranges::all_of(program.phases, [](const Phase& phase) {
                     return std::holds_alternative<Counting>(phase.work);
                   })) {}

std::vector<PreparedStep> Plan::State::prepared(const Subgraph& part, std::size_t position, Device device) {
  const Step& step = part.nodes[position].step;
  if (position >= part.ids.size()) return prepare(step, device);
  const std::pair key(device.ordinal(), part.ids[position]);
  auto lock = lock_caches();
  if (const auto kept = prepared_.find(key); kept != prepared_.end()) return kept->second;
  lock.unlock();
  std::vector<PreparedStep> made = prepare(step, device);
  lock.lock();
  std::vector<PreparedStep> first_made = prepared_.try_emplace(key, made).first->second;
  lock.unlock();
  return first_made;
}

KernelGraph Plan::State::graph(const Subgraph& part, Device device) {
  return {part, device, [&](std::size_t position) { return prepared(part, position, device); }};
}

KernelGraph Plan::State::reducing_graph(const Subgraph& part, Device device) {
  return {part, device, [&](std::size_t position) {
            if (position + 1 < part.nodes.size()) return prepared(part, position, device);
            return std::vector<PreparedStep>{{part.nodes.back().step, nullptr}};
          }};
}

const KernelGraph& Plan::State::main_graph(Device device) {
  auto lock = lock_caches();
  std::unique_ptr<const KernelGraph>& kept = main_graphs_[device.ordinal()];
  if (kept) return *kept;
  lock.unlock();
  auto made = std::make_unique<const KernelGraph>(graph(main, device));
  lock.lock();
  if (!kept) kept = std::move(made);
  const KernelGraph& result = *kept;
  lock.unlock();
  return result;
}

bool Plan::State::may_go_axis_by_axis(const Context& context, bool reads_a_file) const {
  // Checking takes longer than a small transform, for which any machine has room.
  constexpr std::int64_t small_samples = std::int64_t{1} << 26;
  const bool has_limit = context.options().memory || context.options().device_memory;
  return largest_transform_ > (reads_a_file || has_limit ? 0 : small_samples);
}

Device Plan::State::device_for_host_data(const Context& context, bool is_file_to_file) {
  if (const std::optional<Device>& chosen = context.options().device) return *chosen;
  const auto is_faster = [&, is_started = cuda::is_started()](const cuda::Rates& gpu) {
    return gpu_is_faster(program, main, thread_pool(context).threads(), gpu, is_started, is_file_to_file);
  };
  if (!is_faster(best_gpu_rates)) return Device::cpu();
  try {
    if (cuda::gpu_count_or_zero() == 0 || !is_faster(cuda::peak_rates(Device::cuda()))) return Device::cpu();
    const cuda::Selection selection(Device::cuda());
    require_room_on_gpu(main_graph(Device::cuda()), context);
    return Device::cuda();
  } catch (const Error&) {
    // There is no driver, no GPU or no room on it, and nobody asked for one.
    return Device::cpu();
  }
}

}  // namespace tamis
