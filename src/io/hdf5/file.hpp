// The groups and attributes of an HDF5 file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/library.hpp"

namespace tamis::io::hdf5 {

/// Any number of threads may use it at once. Paths need no slash at their start.
class File {
 public:
  static constexpr std::int64_t max_links = 1'000'000;
  static constexpr std::int64_t max_attribute_bytes = 1 << 20;

  explicit File(Location location);
  ~File();

  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] hid_t id() const { return file_; }

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] bool is_dataset(const std::string& path) const;
  /// What is directly in a group, in alphabetical order.
  [[nodiscard]] std::vector<std::string> names(const std::string& group) const;
  /// The paths of all that the file itself holds, at any depth.
  [[nodiscard]] std::vector<std::string> paths() const;

  /// These give nothing for an attribute that is absent, of another type, or past the limit.
  [[nodiscard]] std::vector<std::string> strings(const std::string& path, const std::string& attribute) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& path, const std::string& attribute) const;
  /// The strings, joined. Imaris has one for each letter.
  [[nodiscard]] std::string string(const std::string& path, const std::string& attribute) const;

 private:
  Location location_;
  Handle file_;
};

}  // namespace tamis::io::hdf5
