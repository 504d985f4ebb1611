// The first 1024 bytes of an MRC file.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/metadata/placement.hpp"
#include "io/samples/sample_codes.hpp"

namespace tamis::io {

class MrcHeader {
 public:
  /// Offsets. Those in the plural are followed by two more of their kind.
  enum Field : std::uint16_t {
    lengths = 0,
    mode = 12,
    starts = 16,
    samplings = 28,
    cell_lengths = 40,
    cell_angles = 52,
    axis_numbers = 64,
    space_group = 88,
    extended_bytes = 92,
    priism_stamp = 96,
    extended_type = 104,
    version = 108,
    /// Two short numbers that say how the extended header is laid out.
    extended_layout = 128,
    imod_stamp = 152,
    imod_flags = 156,
    /// A short number that is 0 unless the sections are tilted views, and then their angles, up to `origins`.
    tilt_type = 160,
    priism_times = 180,
    priism_channels = 196,
    origins = 196,
    signature = 208,
    machine_stamp = 212,
    label_count = 220,
    first_label = 224,
  };

  static constexpr std::int64_t size = 1024;
  static constexpr std::int32_t most_labels = 10;
  static constexpr std::size_t label_bytes = 80;
  static constexpr int rgb_mode = 16;
  static constexpr int half_byte_mode = 101;
  /// Added to the space group when the sections are several volumes in a row.
  static constexpr int volume_stack = 400;
  static constexpr int first_standard_version = 20140;

  /// All zeros, and little-endian.
  MrcHeader() : bytes_(size, '\0') {}
  /// `bytes` are at least `size`.
  explicit MrcHeader(std::string_view bytes);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] std::string_view bytes(Field field, std::size_t count) const;
  [[nodiscard]] std::endian order() const { return order_; }
  [[nodiscard]] std::int16_t short_integer(Field field) const;
  [[nodiscard]] std::int32_t integer(Field field, std::size_t i = 0) const;
  [[nodiscard]] double real(Field field, std::size_t i) const;
  /// The lines of text that are in use, without the blanks at their ends.
  [[nodiscard]] std::vector<std::string> labels() const;
  /// Whether it declares MRC2014.
  [[nodiscard]] bool is_standard() const;

  void set_bytes(Field field, std::string_view bytes) { bytes_.replace(field, bytes.size(), bytes); }
  void set_integer(Field field, std::int32_t value, std::size_t i = 0);
  void set_real(Field field, double value, std::size_t i);
  /// Does nothing once all ten are in use.
  void add_label(std::string_view words);

 private:
  std::string bytes_;
  std::endian order_ = std::endian::little;
};

inline constexpr auto mrc_modes = std::to_array<SampleCode<int>>({{0, DType::int8},
                                                                  {1, DType::int16},
                                                                  {2, DType::float32},
                                                                  {4, DType::complex64},
                                                                  {6, DType::uint16},
                                                                  {12, DType::float16},
                                                                  {MrcHeader::rgb_mode, DType::uint8}});

}  // namespace tamis::io
