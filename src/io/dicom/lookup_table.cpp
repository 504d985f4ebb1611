#include "io/dicom/lookup_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

namespace tamis::io::dicom {

namespace {

using Words = std::vector<std::uint16_t>;

struct Descriptor {
  std::size_t count;
  std::int64_t first;
  bool has_bytes;
};

[[noreturn]] void refuse_table(const Location& location, const Tag& tag) {
  const bool is_palette = tag.element < tag::modality_lut_sequence.element;
  fail_file(location, "its DICOM attribute ", tag.name, " is missing or damaged",
            is_palette ? Message("; ", "palette"_option("indices"), " reads the indices") : Message());
}

Descriptor descriptor_of(const Item& item, const Tag& tag, bool is_signed, const Location& location) {
  const Words words = item.words(tag);
  if (words.size() != 3 || words[2] < 8 || words[2] > 16) refuse_table(location, tag);
  return {words[0] == 0 ? 1U << 16 : words[0], is_signed ? static_cast<std::int16_t>(words[1]) : words[1],
          words[2] == 8};
}

Words bytes_of(const Words& words) {
  Words bytes;
  for (const std::uint16_t word : words)
    bytes.insert(bytes.end(), {std::uint16_t(word & 0xff), std::uint16_t(word >> 8)});
  return bytes;
}

/// Entries of 8 bits should be two to a word, but some writers give each its own.
Words plain_entries(const Words& words, const Descriptor& descriptor) {
  return descriptor.has_bytes && words.size() < descriptor.count ? bytes_of(words) : words;
}

/// Appends `count` segments from `at` on, or as many as there are. A segment is a kind, a length, and then: that many
/// entries; the entry that a straight line leads to; or the offset of that many segments to repeat. False if damaged.
bool expand_segments(const Words& codes, std::size_t at, std::size_t count, const Descriptor& descriptor,
                     bool may_repeat, Words& entries) {
  for (; count > 0 && at + 2 < codes.size() && entries.size() < descriptor.count; --count) {
    const std::size_t length = codes[at + 1];
    const std::size_t kind = codes[at];
    const std::size_t operands = kind == 0 ? length : kind == 1 ? 1 : descriptor.has_bytes ? 4 : 2;
    at += 2 + operands;
    if (at > codes.size() || kind > 2 || length == 0 || (kind != 0 && entries.empty())) return false;
    const std::span operand(codes.data() + at - operands, operands);
    if (kind == 0) {
      entries.insert(entries.end(), operand.begin(), operand.end());
    } else if (kind == 1) {
      const double from = entries.back();
      for (std::size_t i = 1; i <= length; ++i) {
        entries.push_back(static_cast<std::uint16_t>(
            std::nearbyint(from + (operand[0] - from) * static_cast<double>(i) / static_cast<double>(length))));
      }
    } else {
      std::size_t offset = 0;
      for (std::size_t i = 0; i < operands; ++i) offset |= std::size_t{operand[i]} << (32 / operands * i);
      if (!may_repeat ||
          !expand_segments(codes, descriptor.has_bytes ? offset : offset / 2, length, descriptor, false, entries))
        return false;
    }
  }
  return true;
}

template <class Stored, std::size_t size>
void look_up(const ConstView& stored, std::int64_t first, const std::vector<std::byte>& entries, std::byte* into) {
  const std::int64_t last = std::ssize(entries) / size - 1;
  const std::byte* const table = entries.data();
  for (const Stored number : std::span(static_cast<const Stored*>(stored.data), stored.shape().count())) {
    std::memcpy(into, table + size * std::clamp<std::int64_t>(number - first, 0, last), size);
    into += size;
  }
}

}  // namespace

LookupTable LookupTable::palette(const Item& root, bool is_signed, const Location& location) {
  // The standard has the descriptors of green and blue repeat this one.
  const Descriptor descriptor = descriptor_of(root, tag::red_palette_descriptor, is_signed, location);
  constexpr std::array plain{tag::red_palette_data, tag::green_palette_data, tag::blue_palette_data};
  constexpr std::array segmented{tag::segmented_red_palette_data, tag::segmented_green_palette_data,
                                 tag::segmented_blue_palette_data};
  std::array<Words, 3> colors;
  for (std::size_t c = 0; c < colors.size(); ++c) {
    if (root.has(plain[c])) {
      colors[c] = plain_entries(root.words(plain[c]), descriptor);
    } else {
      const Words words = root.words(segmented[c]);
      if (!expand_segments(descriptor.has_bytes ? bytes_of(words) : words, 0, descriptor.count, descriptor, true,
                           colors[c]))
        refuse_table(location, segmented[c]);
    }
    if (colors[c].size() < descriptor.count) refuse_table(location, plain[c]);
  }
  // Entries of 16 bits should span them, but some writers use only the low 8.
  const int shift = std::ranges::any_of(colors, [](const Words& each) { return std::ranges::max(each) > 255; }) ? 8 : 0;
  LookupTable table;
  table.first_ = descriptor.first;
  for (std::size_t i = 0; i < 3 * descriptor.count; ++i)
    table.entries_.push_back(static_cast<std::byte>(colors[i % 3][i / 3] >> shift));
  return table;
}

LookupTable LookupTable::modality(const Item& item, bool is_signed, const Location& location) {
  const Descriptor descriptor = descriptor_of(item, tag::lut_descriptor, is_signed, location);
  const Words values = plain_entries(item.words(tag::lut_data), descriptor);
  if (values.size() < descriptor.count) refuse_table(location, tag::lut_data);
  const auto bytes = std::as_bytes(std::span(values).first(descriptor.count));
  LookupTable table;
  table.dtype_ = DType::uint16;
  table.first_ = descriptor.first;
  table.entries_.assign(bytes.begin(), bytes.end());
  return table;
}

void LookupTable::apply(const ConstView& stored, std::byte* into) const {
  const auto look_up_as = [&]<class Stored>(Stored) {
    (channels() == 3 ? look_up<Stored, 3> : look_up<Stored, 2>)(stored, first_, entries_, into);
  };
  switch (stored.dtype()) {
    case DType::uint8: return look_up_as(std::uint8_t{});
    case DType::int8: return look_up_as(std::int8_t{});
    case DType::uint16: return look_up_as(std::uint16_t{});
    default: return look_up_as(std::int16_t{});
  }
}

}  // namespace tamis::io::dicom
