// From the ledgers of labels to their table.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/thread_pool.hpp"
#include "plan/objects/ledger.hpp"
#include "tamis/table.hpp"

namespace tamis::objects {

/// The product of the spacings, or 1 where there are none. It is NaN if some are missing that would matter.
double sample_volume(const Description& image);

class ObjectTable {
 public:
  /// The description has the type that the labels are read in. Each volume is measured once for each of `channels`.
  ObjectTable(Description labels, std::optional<DType> intensities, std::int64_t channels);

  [[nodiscard]] const Entry& entry() const { return entry_; }
  /// Volumes come in their order.
  void add(std::int64_t channel, Ledger ledger);
  [[nodiscard]] Table finish(ThreadPool& pool) const;

 private:
  using Rows = std::vector<std::uint64_t*>;

  void add_shapes(Table& table) const;
  void add_intensities(Table& table, std::size_t channel, DType dtype, ThreadPool& pool) const;

  Description labels_;
  std::optional<DType> intensities_;
  Entry entry_;
  std::vector<std::vector<std::uint64_t>> records_;
  /// For each channel, the records in the order of the table.
  std::vector<Rows> rows_;
  std::vector<std::int64_t> rows_per_volume_;
};

}  // namespace tamis::objects
