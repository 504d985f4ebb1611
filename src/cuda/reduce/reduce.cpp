// A reduction's summary in device memory, which the kernels of each box add to.
#include "cuda/reduce/reduce.hpp"

#include <utility>

#include "core/overloaded.hpp"
#include "cuda/reduce/reduced_box.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/runtime.hpp"
#include "plan/statistics/bins.hpp"

namespace tamis::cuda {

namespace {

class DeviceReducer final : public Reducer {
 public:
  explicit DeviceReducer(Reduction reduction)
      : reduction_(std::move(reduction)), summary_bytes_(8 * summary_words(reduction_)) {}

  void add(Inputs in, const Region& box, const Queue& queue) override {
    if (!memory_) begin(queue);
    const std::optional<DType> mask = reduction_.mask;
    const ReducedBox part{cells_of(reduction_, in, box), mask ? static_cast<int>(size_of(*mask)) : 0,
                          mask ? nonzero_bits(*mask) : 0, reinterpret_cast<Word*>(memory_.get()),
                          record_words(reduction_)};
    const DType dtype = reduction_.dtype;
    const auto count = [&] { launch_histogram(part, reduction_, memory_.get() + summary_bytes_, queue.stream); };
    std::visit(Overloaded{[&](const Saturation& rule) {
                            launch_saturation(part, unsaturated_keys(rule, dtype), dtype, queue.stream);
                          },
                          [&](const Tally& rule) { launch_tally(part, rule, dtype, queue.stream); },
                          [&](const KeyHistogram&) { count(); }, [&](const EdgeHistogram&) { count(); },
                          [&](const NonzeroBox&) { launch_nonzero_box(in.front(), box, part.summary, queue.stream); }},
               reduction_.rule);
  }

  [[nodiscard]] Summary finish(const Queue& queue) override {
    Summary found(summary_words(reduction_));
    if (!memory_) return found;
    fetch_bytes(memory_.get(), found.data(), summary_bytes_, queue.stream);
    // Blocks have added to the digits of sums without carrying, which merging does.
    if (std::holds_alternative<Tally>(reduction_.rule)) merge(reduction_, found, Summary(found.size()));
    return found;
  }

  [[nodiscard]] std::int64_t held_bytes(int /*threads*/) const override {
    return summary_bytes_ + std::ssize(table_bytes(reduction_));
  }

 private:
  void begin(const Queue& queue) {
    memory_ = queue.allocate(held_bytes(1));
    check(cudaMemsetAsync(memory_.get(), 0, summary_bytes_, static_cast<cudaStream_t>(queue.stream)),
          "clear a summary");
    if (const auto table = table_bytes(reduction_); !table.empty()) {
      copy_bytes(table.data(), memory_.get() + summary_bytes_, std::ssize(table), queue.stream);
    }
  }

  Reduction reduction_;
  std::int64_t summary_bytes_;
  /// The summary, and then the rule's table.
  Scratch memory_;
};

}  // namespace

std::unique_ptr<Reducer> start_reduction(const Reduction& reduction) {
  return std::make_unique<DeviceReducer>(reduction);
}

}  // namespace tamis::cuda
