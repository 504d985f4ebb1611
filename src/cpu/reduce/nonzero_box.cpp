// The box around the samples that are not 0.
#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "cpu/reduce/reduce.hpp"
#include "cpu/reduce/tuning.hpp"
#include "plan/statistics/box_scan.hpp"

namespace tamis::cpu {

namespace {

/// From the first sample of a piece that is not 0 to the last.
template <class Bits>
Interval nonzero_part(const BoxScan& scan, const BoxScan::Piece& piece) {
  const std::int64_t stride = scan.strides_bytes[slot_x];
  const auto mask = static_cast<Bits>(scan.nonzero);
  // Whole cache lines of a dense row are passed over by a loop that has no branch.
  constexpr std::int64_t line = 64 / sizeof(Bits);
  const auto are_zero = [&](std::int64_t first, std::int64_t count, std::int64_t step) {
    Bits all = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      Bits bits;
      std::memcpy(&bits, piece.samples + (first + i) * step, sizeof bits);
      all |= bits;
    }
    return (all & mask) == 0;
  };
  Interval part{0, piece.length};
  if (stride == sizeof(Bits)) {
    while (part.size() >= line && are_zero(part.begin, line, sizeof(Bits))) part.begin += line;
    while (part.size() >= line && are_zero(part.end - line, line, sizeof(Bits))) part.end -= line;
  }
  while (part.size() > 0 && are_zero(part.begin, 1, stride)) ++part.begin;
  while (part.size() > 0 && are_zero(part.end - 1, 1, stride)) --part.end;
  return part;
}

class BoxReducer final : public Reducer {
 public:
  explicit BoxReducer(Reduction reduction) : reduction_(std::move(reduction)) {}

  void add(Inputs in, const Region& box, const Queue& queue) override {
    const BoxScan scan(in.front(), box);
    const auto search = with_bits(reduction_.dtype, []<class Bits>(Bits) { return &nonzero_part<Bits>; });
    const std::int64_t together = ceil_div(tuning::reduce_task_samples, scan.piece(0).length);
    std::mutex merging;
    queue.pool.for_each(ceil_div(scan.pieces, together), [&](std::int64_t task) {
      BoxRecord own{};
      for (std::int64_t i = task * together; i < std::min((task + 1) * together, scan.pieces); ++i) {
        const BoxScan::Piece piece = scan.piece(i);
        if (const Interval found = search(scan, piece); found.size() > 0) BoxScan::widen(own, piece, found);
      }
      const std::scoped_lock lock(merging);
      merge_record(reduction_, record_.data(), own.data());
    });
  }

  [[nodiscard]] Summary finish(const Queue& /*queue*/) override { return {record_.begin(), record_.end()}; }
  [[nodiscard]] std::int64_t held_bytes(int /*threads*/) const override { return sizeof record_; }

 private:
  Reduction reduction_;
  BoxRecord record_{};
};

}  // namespace

std::unique_ptr<Reducer> start_nonzero_box(const Reduction& reduction) {
  return std::make_unique<BoxReducer>(reduction);
}

}  // namespace tamis::cpu
