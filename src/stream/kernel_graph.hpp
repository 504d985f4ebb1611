// The steps of one trip over the data, made ready for one device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "plan/engine.hpp"
#include "plan/in_place_kernel.hpp"
#include "plan/subgraph.hpp"
#include "stream/layout.hpp"
#include "stream/levels.hpp"

namespace tamis {

struct PreparedStep {
  Step step;
  std::shared_ptr<const Kernel> kernel;
};

/// The parts that a device's engine splits a step into. A GPU must be current.
std::vector<PreparedStep> prepare(const Step& step, Device device);

/// Its images are its levels: first the inputs, and last the result.
class KernelGraph {
 public:
  /// Gives the prepared parts of a node of the subgraph, by its position.
  using Prepare = std::function<std::vector<PreparedStep>(std::size_t position)>;

  /// A part without a kernel may end the graph, which then has no result but feeds a reducer.
  KernelGraph(const Subgraph& graph, Device device, const Prepare& prepare_node);
  /// A single step with a single input. A GPU must be current.
  KernelGraph(const Step& step, Device device);

  /// Has `reducer` take the inputs of the last step, whose footprint is its outputs' own places, as they are computed.
  void feed(Reducer& reducer) { reducer_ = &reducer; }

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  /// The number of inputs, which is also the first level that is computed.
  [[nodiscard]] std::size_t inputs() const { return inputs_; }
  /// The last level.
  [[nodiscard]] std::size_t result() const { return nodes_.size() - 1; }
  [[nodiscard]] bool has_result() const { return kernels_.back() != nullptr; }
  [[nodiscard]] bool reduces() const { return reducer_ != nullptr; }

  [[nodiscard]] const Step& step(std::size_t level) const { return nodes_[level].step; }
  [[nodiscard]] const Extents& extents(std::size_t level) const { return step(level).out_extents; }
  /// How we store the samples of a level.
  [[nodiscard]] const Layout& layout(std::size_t level) const { return layouts_[level]; }
  /// Computed levels share a buffer if neither is needed while the other is. These are numbered from 0.
  [[nodiscard]] std::size_t buffer_of(std::size_t level) const { return buffers_[level]; }
  /// As `tied_slots` gives them.
  [[nodiscard]] Slots tied_to(Slot slot) const { return tied_[slot]; }
  /// Whether a step transforms the whole of this slot, so that cutting it saves nothing.
  [[nodiscard]] bool needs_whole(Slot slot) const;
  /// Whether the result is the input.
  [[nodiscard]] bool is_copy() const;

  /// The kernel, if there is only one, with one input, and it can write over that.
  [[nodiscard]] const InPlaceKernel* in_place_kernel() const;

  /// Computes `out` at `level` from `windows`, which has one for each earlier level.
  void run(std::size_t level, std::span<const Window> windows, const Window& out, const Queue& queue) const;
  /// What that takes for an output of these extents.
  [[nodiscard]] std::int64_t scratch_bytes(std::size_t level, const Extents& out, int threads) const;

 private:
  void assign_storage();

  Device device_;
  std::size_t inputs_;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<const Kernel>> kernels_;
  std::vector<Layout> layouts_;
  std::vector<std::size_t> buffers_;
  PerSlot<Slots> tied_;
  Reducer* reducer_ = nullptr;
};

}  // namespace tamis
