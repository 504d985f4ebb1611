#include "io/store/input_file.hpp"

#include <algorithm>

namespace tamis::io {

std::optional<InputFile> InputFile::find(Location location, const Store::Portion& portion) {
  auto bytes = location.store().find(location.key(), portion);
  if (!bytes) return std::nullopt;
  return InputFile(std::move(location), std::move(bytes));
}

void InputFile::fail_truncated(std::int64_t offset, std::int64_t bytes) const {
  fail_file(location_, "the file is truncated or damaged: it has ", size(), " bytes, but should hold ", bytes,
            " from byte ", offset, " on");
}

void InputFile::require(std::int64_t offset, std::int64_t bytes) const {
  if (offset < 0 || bytes < 0 || bytes > size() - offset) fail_truncated(offset, bytes);
}

void InputFile::read(std::int64_t offset, void* into, std::int64_t bytes) const {
  if (read_some(offset, into, bytes) < bytes) fail_truncated(offset, bytes);
}

std::int64_t InputFile::read_some(std::int64_t offset, void* into, std::int64_t bytes) const {
  if (bytes <= 0) return 0;
  if (offset < 0) fail_truncated(offset, bytes);
  return bytes_->read(offset, into, bytes);
}

std::string InputFile::read_text(std::int64_t offset, std::int64_t bytes) const {
  std::string result(std::max<std::int64_t>(std::min(bytes, size() - offset), 0), '\0');
  result.resize(read_some(offset, result.data(), std::ssize(result)));
  return result;
}

}  // namespace tamis::io
