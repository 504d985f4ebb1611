// A pipeline, checked and worked out for one kind of input, to run many times.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tamis/context.hpp"
#include "tamis/operations.hpp"
#include "tamis/source.hpp"

namespace tamis {

/// What an operation found out about the whole image, such as its threshold for each t and c.
struct Finding {
  std::string operation;
  Table table;
};

/// How a run went.
struct Report {
  Device device = Device::cpu();
  /// The steps and the tiling, in lines for people to read.
  std::string summary;
  /// What the user should be told, such as that the input was spooled to disk.
  std::vector<std::string> notes;
  /// Time spent in each stage. They overlap, so the sum can exceed the whole.
  double read_seconds = 0;
  double compute_seconds = 0;
  double write_seconds = 0;
  /// In the order of the operations.
  std::vector<Finding> findings{};
  /// The result of a pipeline that ends in a table.
  std::optional<Table> table{};
};

/// A plan fixes the result's shape, which with `Crop::nonzero` depends on the samples. This runs the pipeline up to
/// each such crop, saving nothing, and puts the region that it finds in its place. `apply` and `tabulate` call it
/// themselves.
Pipeline resolved(const ConstView& in, const Pipeline& pipeline, const Context& context = {});
Pipeline resolved(Source& source, const Pipeline& pipeline, const Context& context = {});

/// For each axis of the input, the sorted, disjoint intervals that a region of the output depends on.
using Needed = std::vector<std::vector<Interval>>;

/// Copies share their tables. Any number of threads may run a plan at once, and a plan may be
/// destroyed while its work is still queued on a GPU.
class Plan {
 public:
  /// Throws `ArgumentError` for anything wrong with the pipeline. It touches no device.
  Plan(const Description& input, const Pipeline& pipeline);

  [[nodiscard]] const Description& input() const;
  /// Whether the result is a table rather than an image.
  [[nodiscard]] bool gives_table() const;
  /// The result's shape, type and geometry; for a table, those of the image that it is about.
  [[nodiscard]] const Description& output() const;
  /// Advice on a request that is valid but probably not what was meant.
  [[nodiscard]] const std::vector<std::string>& hints() const;

  /// The memory that `run` takes beyond two separate views on `device`, tables included.
  [[nodiscard]] std::int64_t scratch_bytes(Device device, const Context& context = {}) const;

  /// The views have the shapes and types of `input()` and `output()`, and lie on the same device.
  /// `out` may be the very same view as `in`; any other overlap is refused.
  /// With device memory the work is queued on the context's stream and the call does not wait for it, except for what
  /// an operation has to know of the whole image first.
  void run(const ConstView& in, const View& out, const Context& context = {}) const;

  /// The same, with a report, for which it counts the samples that a `dtype` saturates and waits for that count.
  Report run_and_report(const ConstView& in, const View& out, const Context& context = {}) const;

  /// Streams under the context's budgets, and commits the sink.
  Report run(Source& source, Sink& sink, const Context& context = {}) const;

  /// For a plan that gives a table, which is in the report.
  [[nodiscard]] Report tabulate(const ConstView& in, const Context& context = {}) const;
  [[nodiscard]] Report tabulate(Source& source, const Context& context = {}) const;

  /// What the output's region from `start` on, `lengths` long, depends on. This and `run_region` are for
  /// plans that have no second input, save nothing and need to know nothing of the whole image.
  [[nodiscard]] Needed needed(const Index& start, const Index& lengths) const;

  /// Computes the output's region that begins at `start` and has the shape of `out`, exactly as a
  /// whole run would. `in` holds just what `needed` names, the intervals of an axis side by side.
  void run_region(const ConstView& in, const Index& start, const View& out, const Context& context = {}) const;

  /// For the library's own use.
  class State;
  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tamis
