// A DICOM file as DCMTK parses it. DCMTK's headers are included by dataset.cpp, item.cpp and the stream alone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "io/dicom/frame_format.hpp"
#include "io/dicom/item.hpp"
#include "io/store/input_file.hpp"

namespace tamis::io::dicom {

struct DecodedFrame {
  /// Whether colours are luma and chroma, and not RGB.
  bool is_luma = false;
  /// Whether the channels come one after another.
  bool is_planar = false;
  /// What JPEG 2000 says of its samples, which the attributes may contradict.
  std::optional<int> bits{};
  bool is_signed = false;
  bool is_lossy = false;
};

/// Used by one thread at a time. Long values, and so the pixels, stay in the file until they are asked for.
class Dataset {
 public:
  explicit Dataset(Location location);
  ~Dataset();

  [[nodiscard]] const Location& location() const;
  [[nodiscard]] Item root() const;
  /// Whether it has pixels, or says that it is of a kind that must have them.
  [[nodiscard]] bool is_image() const;
  /// Refuses a compression that cannot be decoded.
  [[nodiscard]] bool is_compressed() const;
  [[nodiscard]] bool is_jpeg_2000() const;
  /// Refuses pixel data that cannot be these frames.
  /// Returns the memory that decoding takes, beyond a frame.
  std::int64_t check_frames(std::int64_t count, const FrameFormat& format);
  /// After `check_frames`: decodes a frame, in the machine's byte order, into `format.bytes() + 1` bytes.
  /// Packed bits take a byte each.
  DecodedFrame decode(std::int64_t number, void* into, int threads);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tamis::io::dicom
