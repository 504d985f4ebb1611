#include "plan/objects/ledger.hpp"

#include <algorithm>
#include <bit>

#include "core/samples.hpp"

namespace tamis::objects {

Entry::Entry(DType intensities)
    : is_short(is_integer(intensities) && size_of(intensities) <= 2),
      code(key_code(intensities)),
      format(sum_format(intensities)) {
  words = digits + format.digits();
}

std::size_t& Ledger::slot_of(std::uint64_t label) {
  std::size_t slot = label * 0x9e3779b97f4a7c15 >> (std::countl_zero(slots_.size()) + 1);
  while (slots_[slot] != 0 && records_[slots_[slot] - entry_.words] != label) slot = (slot + 1) & (slots_.size() - 1);
  return slots_[slot];
}

std::uint64_t* Ledger::record(std::uint64_t label) {
  const auto words = static_cast<std::size_t>(entry_.words);
  if (records_.size() >= capacity_) {
    slots_.assign(std::bit_ceil(3 * (records_.size() / words) + 64), 0);
    capacity_ = slots_.size() / 2 * words;
    for (std::size_t at = 0; at < records_.size(); at += words) slot_of(records_[at]) = at + words;
  }
  std::size_t& end = slot_of(label);
  if (end == 0) {
    end = records_.size() + words;
    records_.resize(end);
    records_[end - words] = label;
  }
  return &records_[end - words];
}

void Ledger::merge(std::vector<std::uint64_t> records) {
  if (records_.empty()) {
    records_ = std::move(records);
    return;
  }
  for (std::size_t at = 0; at < records.size(); at += entry_.words) {
    std::uint64_t* const own = record(records[at]);
    if (entry_.words > Entry::digits) carry_digits(digits_of(own), entry_.format);
    for (int field = Entry::count; field < entry_.words; ++field) {
      const bool is_extreme = field >= Entry::inverted_begins && field < Entry::numbers;
      own[field] = is_extreme ? std::max(own[field], records[at + field]) : own[field] + records[at + field];
    }
  }
}

}  // namespace tamis::objects
