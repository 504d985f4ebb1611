// Sums for each label, run by run. Each thread keeps a ledger of its own.
#include <algorithm>
#include <limits>

#include "cpu/objects/marks.hpp"
#include "cpu/objects/toolkit.hpp"
#include "plan/objects/ledger.hpp"

namespace tamis::cpu {

namespace {

using objects::Entry;

void keep_larger(std::uint64_t& word, std::uint64_t value) { word = std::max(word, value); }

void add_geometry(std::uint64_t* record, const std::uint64_t (&start)[3], std::uint64_t length) {
  record[Entry::count] += length;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    record[Entry::coordinate_sums + axis] += start[axis] * length + (axis == 2 ? length * (length - 1) / 2 : 0);
    keep_larger(record[Entry::inverted_begins + axis], ~start[axis]);
    keep_larger(record[Entry::ends + axis], start[axis] + (axis == 2 ? length : 1));
  }
}

using AddValues = void (*)(std::uint64_t* record, const Entry& entry, const std::byte* values, std::int64_t stride,
                           int length);

template <class Bits>
void add_short_values(std::uint64_t* record, const Entry& entry, const std::byte* values, std::int64_t stride,
                      int length) {
  const auto flip = static_cast<int>(entry.code.flip);
  int least = std::numeric_limits<Bits>::max();
  int greatest = 0;
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (int i = 0; i < length; ++i) {
    const int key = reinterpret_cast<const Bits*>(values)[i * stride] ^ flip;
    const std::int64_t value = key - flip;
    least = std::min(least, key);
    greatest = std::max(greatest, key);
    sum += value;
    squares += value * value;
  }
  keep_larger(record[Entry::inverted_least], ~static_cast<std::uint64_t>(least));
  keep_larger(record[Entry::greatest], greatest);
  record[Entry::numbers] += length;
  objects::digits_of(record)[0] += sum;
  objects::digits_of(record)[entry.format.sum_digits] += squares;
}

template <class Bits>
void add_any_values(std::uint64_t* record, const Entry& entry, const std::byte* values, std::int64_t stride,
                    int length) {
  RunningSums sums(entry.format, OwnDigits{objects::digits_of(record)});
  for (int i = 0; i < length; ++i) {
    const Bits bits = reinterpret_cast<const Bits*>(values)[i * stride];
    const Bits key = entry.code.key(bits);
    if (key > entry.code.last) continue;
    keep_larger(record[Entry::inverted_least], ~std::uint64_t{key});
    keep_larger(record[Entry::greatest], key);
    ++record[Entry::numbers];
    if (entry.code.finite.contains(key)) sums.add(entry.format.term(bits));
  }
  sums.flush();
}

AddValues value_adder(const Entry& entry, int bytes) {
  if (entry.is_short) return bytes == 1 ? add_short_values<std::uint8_t> : add_short_values<std::uint16_t>;
  if (bytes == 2) return add_any_values<std::uint16_t>;
  return bytes == 4 ? add_any_values<std::uint32_t> : add_any_values<std::uint64_t>;
}

}  // namespace

void ObjectKernels::measure(const Window& labels, const Window* values, objects::Ledger& ledger,
                            const Workspace& workspace) const {
  const objects::Grid block(labels);
  const objects::Grid intensities = objects::grid_of(values);
  const objects::Foreground foreground(labels.dtype);
  const MarkWord marker = word_marker(labels.dtype);
  const AddValues add_values = value_adder(ledger.entry(), intensities.bytes);
  const std::uint32_t row_words = ceil_div(block.lengths[2], 64U);
  const std::uint32_t words = block.lengths[0] * block.lengths[1] * row_words;
  ThreadPool& pool = workspace.queue().pool;
  std::vector ledgers(shares_of(words, pool, 1), objects::Ledger(ledger.entry()));

  share_words(words, std::ssize(ledgers), pool, [&](std::int64_t share, std::uint32_t begin, std::uint32_t end) {
    objects::Ledger& own = ledgers[share];
    std::uint64_t* record = nullptr;
    walk_words(begin, end, block.lengths[1], row_words, [&](std::uint32_t, objects::Point at) {
      const std::uint32_t row = block.index({at.z, at.y, 0});
      const WordMarks marks = marker(block.data + std::int64_t{row} * block.bytes, block.lengths[2], at.x, foreground);
      objects::for_each_run(marks, [&](int from, int to) {
        const std::uint32_t x = at.x * 64 + from;
        const std::uint64_t label = block.bits(row + x);
        if (record == nullptr || record[Entry::label] != label) record = own.record(label);
        const auto place = [&](int axis, std::uint64_t local) { return block.start[axis] + local; };
        add_geometry(record, {place(0, at.z), place(1, at.y), place(2, x)}, to - from);
        if (values == nullptr) return;
        const std::int64_t first = intensities.index({at.z, at.y, x});
        add_values(record, own.entry(), intensities.data + first * intensities.bytes, intensities.strides[2],
                   to - from);
      });
    });
  });
  for (objects::Ledger& own : ledgers) ledger.merge(std::move(own).records());
}

}  // namespace tamis::cpu
