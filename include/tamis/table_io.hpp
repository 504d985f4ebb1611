// Reading and writing tables. Link `tamis::io`.
#pragma once

#include <filesystem>

#include "tamis/table.hpp"

namespace tamis {

/// As CSV, TSV or JSON, by the extension. It appears under that name only when it is whole.
void write_table(const std::filesystem::path& path, const Table& table, bool overwrite = false);

/// CSV, TSV or JSON, by its content, with the names of the columns. Each holds doubles if it can, and otherwise text.
/// An empty cell is NaN.
Table read_table(const std::filesystem::path& path);

/// Throws what `write_table` would for that name, so that a mistake costs no work.
void check_table_path(const std::filesystem::path& path, bool overwrite = false);

}  // namespace tamis
