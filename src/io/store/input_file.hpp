// A file of any store, open for reading, whose errors name it and their cause.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "io/store/location.hpp"

namespace tamis::io {

/// Every read names its own offset, so any number of threads may use one file at once.
class InputFile {
 public:
  explicit InputFile(Location location)
      : location_(std::move(location)), bytes_(location_.store().open(location_.key())) {}
  /// Empty if the file is missing. Only the `portion` may be read.
  static std::optional<InputFile> find(Location location, const Store::Portion& portion);

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] std::int64_t size() const { return bytes_->size(); }

  /// Throws unless the file holds these bytes. Call it before allocating what a header asks for.
  void require(std::int64_t offset, std::int64_t bytes) const;
  /// Reads exactly `bytes`.
  void read(std::int64_t offset, void* into, std::int64_t bytes) const;
  /// Reads until `bytes` or the end of the file, and returns how many it got.
  std::int64_t read_some(std::int64_t offset, void* into, std::int64_t bytes) const;
  /// The same as a string.
  [[nodiscard]] std::string read_text(std::int64_t offset, std::int64_t bytes) const;

 private:
  InputFile(Location location, std::unique_ptr<const Bytes> bytes)
      : location_(std::move(location)), bytes_(std::move(bytes)) {}

  [[noreturn]] void fail_truncated(std::int64_t offset, std::int64_t bytes) const;

  Location location_;
  std::unique_ptr<const Bytes> bytes_;
};

}  // namespace tamis::io
