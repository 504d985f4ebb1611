// The box around the samples that are not 0.
#include "tamis/ops/bounds.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "ops/regions/parts.hpp"
#include "plan/analysis.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/statistics/box_scan.hpp"

namespace tamis {

namespace {

class BoundsAnalysis final : public Analysis {
 public:
  BoundsAnalysis(const Shape& shape, DType dtype)
      : shape_(shape), reduction_{NonzeroBox{}, whole(extents_of(shape)), dtype} {}

  [[nodiscard]] std::int64_t batches() const override { return 1; }
  [[nodiscard]] Region region(std::int64_t /*batch*/) const override { return reduction_.region; }
  [[nodiscard]] int most_rounds() const override { return 1; }
  [[nodiscard]] std::int64_t most_round_bytes() const override { return 8 * summary_words(reduction_); }

  [[nodiscard]] std::variant<Reduction, Answer> next(std::int64_t /*batch*/,
                                                     std::span<const Summary> rounds) const override {
    if (rounds.empty()) return reduction_;
    return rounds.front();
  }

  [[nodiscard]] Conclusion conclude(std::span<const std::int64_t> answers) const override {
    Table table;
    for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
      if (!shape_.has(axis)) continue;
      const Interval found = recorded_interval(answers.data(), slot_of(shape_, axis));
      const std::size_t rows = found.size() > 0 ? 1 : 0;
      table.columns.push_back({text(letter(axis), 0), std::vector<std::int64_t>(rows, found.begin)});
      table.columns.push_back({text(letter(axis), 1), std::vector<std::int64_t>(rows, found.end)});
    }
    return {.table = std::move(table)};
  }

 private:
  Shape shape_;
  Reduction reduction_;
};

void plan(Builder& builder, const Bounds& /*options*/) {
  require_space(builder);
  builder.analyse(std::make_shared<const BoundsAnalysis>(builder.shape(), builder.stored_type()), {});
  builder.end_in_table();
}

}  // namespace

Declarations declare_bounds() {
  return {declare<Bounds>(
      plan, {.summary = "The box around the samples that are not 0",
             .details = "A table with the first index along each spatial axis, and one past the last. One box holds "
                        "for all time points and channels. A NaN is not 0. If all samples are 0, there is no row.",
             .examples = {"mask.tif box.csv"},
             .doctest = R"(
>>> tamis.bounds(np.array([0, 0, 5, 7, 0]))
{'x0': array([2]), 'x1': array([4])}
)",
             .gives_table = true})};
}

}  // namespace tamis
