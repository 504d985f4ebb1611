// The file formats are a module of their own, tamis._formats, because the shared libraries that they
// need take longer to load than all the rest. It offers this table in a capsule.
#pragma once

#include "io/whole.hpp"
#include "tamis/io.hpp"
#include "tamis/table_io.hpp"
#include "tamis/transform_io.hpp"

namespace tamis::python {

struct Formats {
  /// An operation has that name too.
  std::unique_ptr<Source> (*open)(const std::filesystem::path&, const ReadOptions&, const Context&);
  decltype(&tamis::create) create;
  decltype(&tamis::list_series) list_series;
  decltype(&tamis::io::read_whole) read_whole;
  decltype(&tamis::write) write;
  decltype(&tamis::check_table_path) check_table_path;
  decltype(&tamis::write_table) write_table;
  decltype(&tamis::read_table) read_table;
  decltype(&tamis::read_matrix) read_matrix;
  decltype(&tamis::read_transform) read_transform;
};

inline constexpr const char* formats_module = "tamis._formats";
inline constexpr const char* formats_capsule = "tamis._formats.table";

}  // namespace tamis::python
