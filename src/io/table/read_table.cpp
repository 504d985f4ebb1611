// Reading tables, as Tamis writes them and as spreadsheets and pandas save them.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/metadata/encoding.hpp"
#include "io/metadata/json.hpp"
#include "io/metadata/words.hpp"
#include "io/store/input_file.hpp"
#include "io/store/local.hpp"
#include "tamis/table_io.hpp"

namespace tamis {

namespace {

constexpr std::int64_t most_table_bytes = 256 * mib;

using TextCells = std::vector<std::string>;

/// Takes a row off the front of `content`. In quotes, a cell may hold separators, line ends and doubled quotes.
TextCells take_row(std::string_view& content, char separator) {
  TextCells cells(1);
  bool is_quoted = false;
  while (!content.empty()) {
    const char letter = content.front();
    content.remove_prefix(1);
    if (letter == '"' && is_quoted && content.starts_with('"')) {
      cells.back() += letter;
      content.remove_prefix(1);
    } else if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (letter == '\n' || letter == '\r')) {
      break;
    } else if (!is_quoted && letter == separator) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  return cells;
}

/// Numbers if every cell is one or is empty, which gives NaN; otherwise text.
Column column_of(std::string name, TextCells cells, bool has_decimal_commas) {
  std::vector<double> numbers;
  for (std::string cell : cells) {
    if (has_decimal_commas) std::ranges::replace(cell, ',', '.');
    const std::optional<double> number =
        cell.empty() ? std::numeric_limits<double>::quiet_NaN() : io::parse_number<double>(cell);
    if (!number) return {std::move(name), std::move(cells)};
    numbers.push_back(*number);
  }
  return {std::move(name), std::move(numbers)};
}

Table separated_table(const io::Location& location, std::string_view content) {
  const std::string_view head = content.substr(0, content.find_first_of("\r\n"));
  const std::size_t first = head.find_first_of(",;\t");
  const char separator = first == std::string_view::npos ? '\t' : head[first];
  const TextCells names = take_row(content, separator);
  std::vector<TextCells> columns(names.size());
  while (!content.empty()) {
    TextCells row = take_row(content, separator);
    if (std::ranges::all_of(row, &std::string::empty)) continue;
    if (row.size() != names.size()) {
      io::fail_file(location, "row ", columns.front().size() + 1, " has ", row.size(),
                    " cells, but the first line, which must name the columns, has ", names.size());
    }
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].push_back(std::move(row[i]));
  }
  Table table;
  for (std::size_t i = 0; i < names.size(); ++i) {
    table.columns.push_back(column_of(names[i], std::move(columns[i]), separator == ';'));
  }
  return table;
}

Table json_table(const io::Location& location, std::string_view content) {
  const io::Json document(location, content);
  Table table;
  for (const std::string& name : document.keys()) {
    TextCells cells;
    for (const io::Json& item : document[name.c_str()].items()) {
      cells.push_back(item.is_number() ? io::number_text(item.number()) : item.string());
    }
    if (!table.columns.empty() && std::ssize(cells) != table.rows())
      io::fail_file(location, "its columns differ in length");
    table.columns.push_back(column_of(name, std::move(cells), false));
  }
  return table;
}

}  // namespace

Table read_table(const std::filesystem::path& path) {
  const io::Location location = io::local(path);
  const io::InputFile file(location);
  if (file.size() > most_table_bytes) io::fail_file(location, "it is past the limit of 256 MiB for a table");
  const std::string content = io::decoded_text(file.read_text(0, file.size()));
  const std::size_t first = content.find_first_not_of(" \r\n");
  if (first == std::string::npos || content.find('\0') != std::string::npos) {
    io::fail_file(location, "it is no table; save one as CSV, TSV or JSON, with the names of its columns");
  }
  return content[first] == '{' ? json_table(location, content)
                               : separated_table(location, std::string_view(content).substr(first));
}

}  // namespace tamis
