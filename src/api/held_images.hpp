// The images that one run has at hand, and trips over the data from them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "api/run_workspace.hpp"
#include "plan/subgraph.hpp"
#include "stream/executor.hpp"
#include "stream/slabs/streamed_run.hpp"

namespace tamis {

/// Any description of the image that `step` makes.
Description description_of(const Step& step);

/// Where the result of a trip goes: into a view, into a sink, or nowhere.
struct Target {
  /// The sink's; otherwise only its axes count, for the report.
  Description description;
  std::optional<ConstView> view{};
  Sink* sink = nullptr;
};

/// If the run's memory is a GPU's, every image is held there. Otherwise each is a host view or a source.
class HeldImages {
 public:
  /// `context` must outlive this.
  HeldImages(const Context& context, Device memory) : context_(context), memory_(context, memory) {}

  [[nodiscard]] bool holds(NodeId node) const { return images_.contains(node); }
  [[nodiscard]] const Executor& memory() const { return memory_; }
  /// What this has taken of the memory's budget.
  [[nodiscard]] std::int64_t bytes() const;

  /// The view may be on any device. With `resident`, or for a GPU, the samples are brought into the run's memory.
  void hold(NodeId node, const ConstView& view, bool resident = false);
  void hold(NodeId node, std::shared_ptr<Source> source, bool resident = false);
  /// Takes memory for the image that `step` describes, to be filled with samples that are dense in the order of the
  /// slots.
  void reserve(NodeId node, const Step& step) { images_[node] = allocate(description_of(step)); }
  void fill(NodeId node, const std::vector<double>& values);
  /// Computes `part` into memory or into a spool, and holds that.
  void keep(NodeId node, const Subgraph& part, const KernelGraph& graph, bool in_memory, const Progress* progress);
  /// Stands in for an image that a procedure will make, so that the budget of later trips can be checked.
  void promise(NodeId node, const Step& step);
  /// Takes memory or a spool for that image.
  void provide(NodeId node, const Step& step, bool in_memory);
  [[nodiscard]] const ImageHome& home(NodeId node) const { return images_.at(node); }
  /// Lets go of what `keep` and `provide` made for the nodes that `is_needed` declines.
  void release(const std::function<bool(NodeId)>& is_needed);

  /// What a trip spends on reading files, if it is made in that many batches.
  [[nodiscard]] double read_seconds(const Subgraph& part, std::int64_t batches) const;

  /// One trip, over `region` of the graph's result. `graph` is made from `part`, and its GPU is current.
  /// It leaves `extra_bytes` of the budget alone.
  void run(const Subgraph& part, const KernelGraph& graph, const Region& region, const Target& target,
           const Progress* progress, Vetting vetting, std::int64_t extra_bytes = 0);

  StreamLog log;

 private:
  struct Image : ImageHome {
    /// The view's samples, if they are ours.
    Scratch owned{};
    bool is_kept = false;
  };

  [[nodiscard]] Image allocate(const Description& description) const;
  [[nodiscard]] Image new_spool(const Description& description);
  void copy_between(Source& source, Sink& sink);

  const Context& context_;
  Executor memory_;
  std::map<NodeId, Image> images_;
};

}  // namespace tamis
