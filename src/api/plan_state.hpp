// What the copies of a plan share: its program, and the kernels made for it on each device.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "plan/fourier/axis_by_axis.hpp"
#include "plan/subgraph.hpp"
#include "stream/kernel_graph.hpp"
#include "tamis/plan.hpp"

namespace tamis {

class Plan::State {
 public:
  State(Pipeline operations, Program planned);

  /// A GPU must be current for these three.
  KernelGraph graph(const Subgraph& part, Device device);
  /// For a subgraph that `reducing` made. It is still to be given its reducer.
  KernelGraph reducing_graph(const Subgraph& part, Device device);
  /// The graph of `main`, which is kept.
  const KernelGraph& main_graph(Device device);

  /// Where data that lies on the host is computed.
  Device device_for_host_data(const Context& context, bool is_file_to_file);

  /// Whether a run that does not report is just `main` on the input.
  [[nodiscard]] bool is_one_trip() const { return is_one_trip_; }

  /// Whether a transform of host data might not fit, so that a run has to check before it begins.
  [[nodiscard]] bool may_go_axis_by_axis(const Context& context, bool reads_a_file) const;

  const Pipeline pipeline;
  const Program program;
  /// What computes the result, or the image that the table is about, from the images that are given.
  const Subgraph main;
  /// Held by a run that reads a second input's source.
  std::mutex sources;

 private:
  std::vector<PreparedStep> prepared(const Subgraph& part, std::size_t position, Device device);

  bool is_one_trip_;
  std::int64_t largest_transform_ = largest_transform(program);
  /// By the device's ordinal, under `lock_caches`.
  std::map<int, std::unique_ptr<const KernelGraph>> main_graphs_;
  std::map<std::pair<int, NodeId>, std::vector<PreparedStep>> prepared_;
};

}  // namespace tamis
