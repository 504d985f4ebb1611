// What is summed for each label. It is all integers, so blocks and threads add up to the same bits in any order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "plan/statistics/exact_sums.hpp"

namespace tamis::objects {

/// The words of a label's record, which starts as zeros.
struct Entry {
  enum Field {
    /// Its bits, which are never 0.
    label,
    // These are added.
    count,
    coordinate_sums,
    // Of these the largest is kept. The box has its axes in the order z, y, x.
    inverted_begins = coordinate_sums + 3,
    ends = inverted_begins + 3,
    /// The words from here on are for intensities. The extremes are keys.
    inverted_least = ends + 3,
    greatest,
    // These are added. NaNs are no numbers, and the digits of the sums leave out infinities too.
    numbers,
    digits,
  };

  Entry() = default;
  explicit Entry(DType intensities);

  int words = inverted_least;
  /// Integers of 8 and 16 bits, whose sum and squares each go to their lowest digit as a whole.
  bool is_short = false;
  KeyCode code{};
  SumFormat format{};
};

/// A record for each label that has been met, in no order.
class Ledger {
 public:
  explicit Ledger(const Entry& entry) : entry_(entry) {}

  [[nodiscard]] const Entry& entry() const { return entry_; }
  /// It is made if it is new, and stays where it is until the next call.
  std::uint64_t* record(std::uint64_t label);
  /// Adds records of distinct labels.
  void merge(std::vector<std::uint64_t> records);
  [[nodiscard]] const std::vector<std::uint64_t>& records() const& { return records_; }
  [[nodiscard]] std::vector<std::uint64_t> records() && { return std::move(records_); }

 private:
  /// The slot that holds the label, or is free for it.
  std::size_t& slot_of(std::uint64_t label);

  Entry entry_;
  std::vector<std::uint64_t> records_;
  /// A hash table of the places where records end; 0 where a slot is free. It is made when first needed.
  std::vector<std::size_t> slots_;
  /// The words that the records may have before the table has to grow.
  std::size_t capacity_ = 0;
};

/// The digits of a record, which have a sign.
TAMIS_ON_ANY_DEVICE inline std::int64_t* digits_of(std::uint64_t* record) {
  return reinterpret_cast<std::int64_t*>(record + Entry::digits);
}

}  // namespace tamis::objects
