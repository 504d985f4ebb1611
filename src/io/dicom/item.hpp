// The values of DICOM attributes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/dicom/tags.hpp"
#include "io/store/input_file.hpp"

class DcmElement;
class DcmItem;
class DcmTagKey;

namespace tamis::io::dicom {

DcmTagKey key_of(const Tag& tag);

/// The attributes of a file, or of one item in a sequence. It is valid as long as its Dataset, but
/// not across `check_frames`.
class Item {
 public:
  Item() = default;
  /// DCMTK walks through the attributes to find one. `index` has them all in rising order, where they are many.
  Item(DcmItem* item, const Location* location, std::span<DcmElement* const> index = {})
      : item_(item), location_(location), index_(index) {}

  [[nodiscard]] bool has(const Tag& tag) const;
  /// Empty if it is absent. Several values have backslashes between them.
  [[nodiscard]] std::string string(const Tag& tag) const;
  /// None if it is absent or empty, and otherwise at least `count`, all finite.
  [[nodiscard]] std::vector<double> numbers(const Tag& tag, std::size_t count) const;
  [[nodiscard]] std::optional<double> number(const Tag& tag) const;
  /// The same for an attribute that does not decide what the samples are: a malformed one counts as absent.
  [[nodiscard]] std::vector<double> hints(const Tag& tag) const;
  [[nodiscard]] std::optional<double> hint(const Tag& tag) const;
  /// The 16-bit words of a binary attribute, such as a lookup table. None if it is absent or longer than any table.
  [[nodiscard]] std::vector<std::uint16_t> words(const Tag& tag) const;
  /// Whether the values of `pointer` include `target`.
  [[nodiscard]] bool points_to(const Tag& pointer, const Tag& target) const;
  /// From the character set that this item declares. Bytes that do not conform to it become question marks.
  [[nodiscard]] std::string in_utf8(std::string words) const;
  [[nodiscard]] std::vector<Item> items(const Tag& tag) const;
  /// One without attributes if there is none.
  [[nodiscard]] Item first_item(const Tag& tag) const;

 private:
  /// Null if it is absent.
  [[nodiscard]] DcmElement* find(const Tag& tag) const;

  DcmItem* item_ = nullptr;
  const Location* location_ = nullptr;
  std::span<DcmElement* const> index_;
};

}  // namespace tamis::io::dicom
