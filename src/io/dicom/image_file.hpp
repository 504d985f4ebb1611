// One DICOM file as frames of stored samples.
#pragma once

#include <cstddef>
#include <optional>

#include "io/dicom/dataset.hpp"
#include "io/dicom/header.hpp"
#include "io/dicom/lookup_table.hpp"

namespace tamis::io::dicom {

/// Used by one thread at a time.
class ImageFile {
 public:
  static constexpr std::int64_t max_frame_bytes = std::int64_t{1} << 30;
  static constexpr std::int64_t max_frames = 250'000;

  /// Refuses pixels that cannot be decoded, without decoding any.
  ImageFile(Dataset& dataset, Palette palette);

  [[nodiscard]] const Encoding& encoding() const { return encoding_; }
  /// The room that `decode` needs.
  [[nodiscard]] std::int64_t buffer_bytes() const;
  /// A frame in `buffer`, with the axes yxc. Colours are RGB, bits that are not part of the value are gone, and
  /// a lookup table is applied. Only JPEG 2000 has a use for more than one thread.
  ConstView decode(std::int64_t number, std::byte* buffer, int threads);

 private:
  void read_pixel_format(bool is_compressed);
  void read_table(Palette palette);
  /// With the byte more that DCMTK needs, and so that what follows is aligned.
  [[nodiscard]] std::int64_t stored_bytes() const { return format_.bytes() / 2 * 2 + 2; }

  Dataset& dataset_;
  Encoding encoding_;
  FrameFormat format_;
  DType stored_type_ = DType::uint8;
  int stored_bits_ = 8;
  int high_bit_ = 0;
  std::optional<LookupTable> table_;
};

}  // namespace tamis::io::dicom
