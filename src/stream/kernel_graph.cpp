#include "stream/kernel_graph.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "stream/executor.hpp"

namespace tamis {

namespace {

Subgraph one_step(const Step& step) {
  return {{{copy_step(step.in_extents, step.in_type, step.interleaved)}, {step, {0}}}, {}, 1};
}

std::int64_t readers_of(const Subgraph& graph, NodeId node) {
  std::int64_t readers = 0;
  for (const Node& each : graph.nodes) readers += std::ranges::count(each.inputs, node);
  return readers;
}

}  // namespace

std::vector<PreparedStep> prepare(const Step& step, Device device) {
  const Engine& engine = engine_of(device);
  std::vector<PreparedStep> parts;
  for (const Step& part : engine.split(step)) parts.push_back({part, engine.prepare(part)});
  return parts;
}

KernelGraph::KernelGraph(const Subgraph& graph, Device device, const Prepare& prepare_node)
    : device_(device),
      inputs_(graph.inputs),
      nodes_(graph.nodes.begin(), graph.nodes.begin() + static_cast<std::ptrdiff_t>(inputs_)),
      kernels_(inputs_) {
  std::vector<std::size_t> level_of(graph.nodes.size());
  for (std::size_t position = 0; position < graph.nodes.size(); ++position) {
    level_of[position] = position;
    if (position < inputs_) continue;
    std::vector<NodeId> sources = graph.nodes[position].inputs;
    for (NodeId& source : sources) source = level_of[source];
    std::vector<PreparedStep> parts = prepare_node(position);
    const NodeId source = graph.nodes[position].inputs.front();
    if (source >= inputs_ && level_of[source] == result() && readers_of(graph, source) == 1) {
      if (std::optional<Step> both = engine_of(device).fuse(nodes_.back().step, parts.front().step)) {
        parts.front() = {*both, engine_of(device).prepare(*both)};
        sources = std::move(nodes_.back().inputs);
        nodes_.pop_back();
        kernels_.pop_back();
      }
    }
    for (PreparedStep& part : parts) {
      kernels_.push_back(std::move(part.kernel));
      // Only one part has the other inputs.
      const auto taken = std::ssize(part.step.others) + 1;
      nodes_.push_back({std::move(part.step), {sources.begin(), sources.begin() + taken}});
      sources.front() = result();
    }
    level_of[position] = result();
  }
  tied_ = tied_slots(nodes_);
  assign_storage();
}

KernelGraph::KernelGraph(const Step& step, Device device)
    : KernelGraph(one_step(step), device, [&](std::size_t /*position*/) { return prepare(step, device); }) {}

void KernelGraph::assign_storage() {
  std::vector<std::size_t> last_reader(nodes_.size(), nodes_.size());
  for (std::size_t level = inputs_; level < nodes_.size(); ++level) {
    for (const NodeId input : nodes_[level].inputs) last_reader[input] = level;
  }
  std::vector<std::size_t> busy_until;
  for (std::size_t level = 0; level < nodes_.size(); ++level) {
    const Step& reader = step(std::min(last_reader[level], result()));
    layouts_.push_back({step(level).out_type, engine_order(reader.interleaved), true});
    const auto vacant = std::ranges::find_if(busy_until, [&](std::size_t until) { return until < level; });
    buffers_.push_back(vacant - busy_until.begin());
    if (level < inputs_) continue;
    (vacant != busy_until.end() ? *vacant : busy_until.emplace_back()) = last_reader[level];
  }
}

bool KernelGraph::needs_whole(Slot slot) const {
  return std::ranges::any_of(nodes().subspan(inputs_), [&](const Node& node) {
    const auto* transform = std::get_if<Transform>(&node.step.rule);
    return transform != nullptr && transform->whole[slot];
  });
}

bool KernelGraph::is_copy() const {
  return !reduces() && std::ranges::all_of(nodes().subspan(inputs_), [](const Node& node) {
    const Step& each = node.step;
    const auto* gather = std::get_if<Gather>(&each.rule);
    return gather != nullptr && each.in_type == each.out_type && each.in_extents == each.out_extents &&
           std::ranges::all_of(gather->along, [](const Pick& pick) { return pick.offset == 0 && !pick.table; });
  });
}

const InPlaceKernel* KernelGraph::in_place_kernel() const {
  return result() == 1 && !reduces() ? dynamic_cast<const InPlaceKernel*>(kernels_.back().get()) : nullptr;
}

void KernelGraph::run(std::size_t level, std::span<const Window> windows, const Window& out, const Queue& queue) const {
  const Node& node = nodes_[level];
  const Region box = out.region();
  std::array<Window, max_inputs> taken;
  for (std::size_t input = 0; input < node.inputs.size(); ++input) {
    Window& window = taken.at(input) = windows[node.inputs[input]];
    for (const Slot slot : all_slots) {
      if (input > 0 && node.step.others[input - 1].extents[slot] == 1) {
        window.strides[slot] = 0;
        window.spans[slot] = {{0, node.step.out_extents[slot]}};
      } else if (window.spans[slot] != Span{{0, extents(node.inputs[input])[slot]}}) {
        // Outputs that depend on no input name one all the same. Any sample can stand in for it.
        const Span named = footprint(node.step, input, slot, box);
        if (!window.spans[slot].contains(named.first.begin)) window.spans[slot] = named;
      }
    }
  }
  const Inputs in(taken.data(), node.inputs.size());
  if (level == result() && reduces()) reducer_->add(in, box, queue);
  if (kernels_[level]) kernels_[level]->run(in, out, queue);
}

std::int64_t KernelGraph::scratch_bytes(std::size_t level, const Extents& out, int threads) const {
  return (kernels_[level] ? kernels_[level]->scratch_bytes(out, threads) : 0) +
         (level == result() && reduces() ? reducer_->held_bytes(threads) : 0);
}

}  // namespace tamis
