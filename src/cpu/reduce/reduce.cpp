// How a box is shared among threads, and cut into dense runs of the samples that count.
#include "cpu/reduce/reduce.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/arithmetic.hpp"
#include "cpu/reduce/records.hpp"
#include "cpu/reduce/tuning.hpp"
#include "cpu/rows/items.hpp"
#include "plan/statistics/bins.hpp"
#include "plan/statistics/walk.hpp"

namespace tamis::cpu {

namespace {

/// Copies the samples of a piece of a row where the mask is not 0, and returns how many those are.
template <class Bits, class MaskBits>
std::int64_t copy_unmasked(const std::byte* samples, const std::byte* mask, Walk::Dimension piece,
                           std::uint64_t nonzero, std::byte* to) {
  std::int64_t kept = 0;
  for (std::int64_t i = 0; i < piece.count; ++i) {
    MaskBits flag;
    std::memcpy(&flag, mask + i * piece.stride.other, sizeof flag);
    std::memcpy(to + kept * sizeof(Bits), samples + i * piece.stride.in, sizeof(Bits));
    kept += (flag & nonzero) != 0 ? 1 : 0;
  }
  return kept;
}

class HostReducer final : public Reducer {
 public:
  explicit HostReducer(Reduction reduction)
      : reduction_(std::move(reduction)), record_run_(recorder_for(reduction_)), words_(record_words(reduction_)) {
    if (!reduction_.mask) return;
    nonzero_ = nonzero_bits(*reduction_.mask);
    with_bits(reduction_.dtype, [&, mask = *reduction_.mask]<class Bits>(Bits) {
      with_bits(mask, [&]<class MaskBits>(MaskBits) { copy_unmasked_ = copy_unmasked<Bits, MaskBits>; });
    });
  }

  void add(Inputs in, const Region& box, const Queue& queue) override {
    summary_.resize(summary_words(reduction_));
    const GroupCells cells = cells_of(reduction_, in, box);
    const std::int64_t size = cells.walk.size();
    const int threads = queue.pool.threads();
    const std::int64_t parts =
        cells.count() >= 2 * threads ? 1 : std::clamp<std::int64_t>(size / least_part(), 1, most_parts(threads));
    if (parts == 1) {
      const std::int64_t together = ceil_div(tuning::reduce_task_samples, size);
      queue.pool.for_each(ceil_div(cells.count(), together), [&](std::int64_t task) {
        for (std::int64_t i = task * together; i < std::min((task + 1) * together, cells.count()); ++i) {
          take(cells.walk, cells.at(i), {0, size}, &summary_[cells.at(i).group * words_]);
        }
      });
      return;
    }
    std::mutex merging;
    const std::int64_t share = round_up(ceil_div(size, parts), tuning::run_samples);
    queue.pool.for_each(parts, [&](std::int64_t part) {
      Summary own;
      for (std::int64_t i = 0; i < cells.count(); ++i) {
        own.assign(words_, 0);
        take(cells.walk, cells.at(i), {part * share, std::min((part + 1) * share, size)}, own.data());
        const std::scoped_lock lock(merging);
        merge_record(reduction_, &summary_[cells.at(i).group * words_], own.data());
      }
    });
  }

  [[nodiscard]] Summary finish(const Queue& /*queue*/) override {
    summary_.resize(summary_words(reduction_));
    return std::move(summary_);
  }

  [[nodiscard]] std::int64_t held_bytes(int threads) const override {
    const std::int64_t parts = std::min(group_size(reduction_) / least_part(), most_parts(threads));
    return 8 * (summary_words(reduction_) + (parts > 1 ? parts * words_ : 0)) + std::ssize(table_bytes(reduction_));
  }

 private:
  [[nodiscard]] std::int64_t least_part() const {
    return std::max(tuning::reduce_task_samples, tuning::samples_per_record_word * words_);
  }

  [[nodiscard]] std::int64_t most_parts(int threads) const {
    return std::clamp<std::int64_t>(tuning::own_records_bytes / (8 * words_), 1, threads);
  }

  /// Records those of a cell's samples, counted along its walk.
  void take(const Walk& walk, const GroupCells::Cell& cell, Interval samples, std::int64_t* record) const {
    const std::int64_t size = size_of(reduction_.dtype);
    const auto [length, stride] = walk.along();
    const bool in_place = stride.in == size && walk.other == nullptr && length >= tuning::run_samples / 8;
    alignas(64) std::array<std::byte, tuning::run_samples * sizeof(double)> buffer;
    std::int64_t held = 0;
    for (std::int64_t at = samples.begin; at < samples.end;) {
      const std::int64_t x = at % length;
      const std::int64_t some = std::min({length - x, samples.end - at, tuning::run_samples - held});
      const Walk::Offsets row = walk.row_start(at / length);
      const std::byte* const from = walk.in + cell.start.in + row.in + x * stride.in;
      at += some;
      if (in_place) {
        record_run_({from, some, cell.group}, record);
      } else if (walk.other == nullptr) {
        copy_items(from, stride.in, &buffer[held * size], size, some, size);
        held += some;
      } else {
        const std::byte* const mask = walk.other + cell.start.other + row.other + x * stride.other;
        held += copy_unmasked_(from, mask, {some, stride}, nonzero_, &buffer[held * size]);
      }
      if (held > (at == samples.end ? 0 : tuning::run_samples / 2)) {
        record_run_({buffer.data(), std::exchange(held, 0), cell.group}, record);
      }
    }
  }

  Reduction reduction_;
  RecordRun record_run_;
  std::int64_t words_;
  decltype(&copy_unmasked<std::uint8_t, std::uint8_t>) copy_unmasked_ = nullptr;
  std::uint64_t nonzero_ = 0;
  /// Empty until it is needed, so that asking for `held_bytes` takes nothing.
  Summary summary_;
};

}  // namespace

std::unique_ptr<Reducer> start_reduction(const Reduction& reduction) {
  if (std::holds_alternative<NonzeroBox>(reduction.rule)) return start_nonzero_box(reduction);
  return std::make_unique<HostReducer>(reduction);
}

}  // namespace tamis::cpu
