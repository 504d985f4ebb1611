// Tables that say what stored numbers stand for: colours, or values in a modality's units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "io/dicom/item.hpp"
#include "tamis/view.hpp"

namespace tamis::io::dicom {

class LookupTable {
 public:
  /// To three uint8. `is_signed` is about the stored numbers.
  static LookupTable palette(const Item& root, bool is_signed, const Location& location);
  /// To uint16. `item` is that of the Modality LUT Sequence.
  static LookupTable modality(const Item& item, bool is_signed, const Location& location);

  [[nodiscard]] std::int64_t channels() const { return dtype_ == DType::uint8 ? 3 : 1; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  /// `stored` is dense, and has integers of up to 16 bits. Those beyond the table get its first or its last entry.
  void apply(const ConstView& stored, std::byte* into) const;

 private:
  DType dtype_ = DType::uint8;
  /// The number that the first entry is for.
  std::int64_t first_ = 0;
  std::vector<std::byte> entries_;
};

}  // namespace tamis::io::dicom
