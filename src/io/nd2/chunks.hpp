// An ND2 file is a run of named chunks, with a map of them at its end.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/arithmetic.hpp"
#include "io/store/input_file.hpp"
#include "tamis/shape.hpp"

namespace tamis::io::nd2 {

inline constexpr std::string_view chunk_magic = "\xda\xce\xbe\x0a";

class Chunks {
 public:
  /// For any chunk that is no frame.
  static constexpr std::int64_t max_bytes = 256 * mib;

  explicit Chunks(const Location& location);

  [[nodiscard]] const InputFile& file() const { return file_; }
  /// Where the chunks of the frames are, by the frames' numbers.
  [[nodiscard]] const std::map<std::int64_t, std::int64_t>& frames() const { return frames_; }
  [[nodiscard]] Interval locate_samples(std::int64_t frame) const;
  /// Empty if there is no such chunk.
  [[nodiscard]] std::string content(const std::string& name) const;

 private:
  [[nodiscard]] Interval locate(std::int64_t position, std::string_view name) const;
  [[nodiscard]] std::string read(std::int64_t position, std::string_view name) const;

  InputFile file_;
  std::map<std::int64_t, std::int64_t> frames_;
  std::map<std::string, std::int64_t> others_;
};

}  // namespace tamis::io::nd2
