// Matrices as text and NPY, and ITK's transforms as text and in version 4 of MATLAB's format.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/matrix.hpp"
#include "io/metadata/encoding.hpp"
#include "io/metadata/words.hpp"
#include "io/store/input_file.hpp"
#include "io/store/local.hpp"
#include "io/transform/itk.hpp"
#include "tamis/io.hpp"
#include "tamis/transform_io.hpp"

namespace tamis {

namespace {

constexpr std::int64_t most_transform_bytes = 64 * kib;
constexpr std::string_view itk_signature = "#Insight Transform File";

std::string small_file(const io::Location& location) {
  const io::InputFile file(location);
  if (file.size() > most_transform_bytes) {
    io::fail_file(location,
                  "it is too large for a matrix or a linear transform; a field of displacements goes with warp");
  }
  return file.read_text(0, file.size());
}

std::vector<double> numbers_in(const io::Location& location, std::string_view words, std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string_view word : io::split(words, separators)) {
    const std::optional<double> number = io::parse_number<double>(word);
    if (!number) io::fail_file(location, "it holds ", io::quoted_excerpt(word), " in place of a number");
    numbers.push_back(number.value_or(0));
  }
  return numbers;
}

std::vector<io::ItkTransform> itk_text(const io::Location& location, std::string_view content) {
  std::vector<io::ItkTransform> listed;
  for (const std::string_view line : io::split(content, "\r\n")) {
    const std::vector<std::string_view> words = io::split(line, " \t:");
    if (words.empty() || words[0].starts_with('#')) continue;
    if (words[0] == "Transform" && words.size() == 2) {
      listed.push_back({std::string(words[1])});
    } else if (!listed.empty() && (words[0] == "Parameters" || words[0] == "FixedParameters")) {
      (words[0] == "Parameters" ? listed.back().parameters : listed.back().fixed) =
          numbers_in(location, line.substr(line.find(words[0]) + words[0].size()), " \t:");
    } else {
      io::fail_file(location, "the line ", io::quoted_excerpt(line), " is no part of a linear transform");
    }
  }
  return listed;
}

/// The header of a variable, on a little-endian machine.
struct MatlabVariable {
  /// 0 for doubles, and 10 for floats.
  std::int32_t type;
  std::int32_t rows;
  std::int32_t columns;
  std::int32_t is_complex;
  std::int32_t name_bytes;
};

std::optional<MatlabVariable> variable_at(std::string_view bytes) {
  MatlabVariable variable{};
  if (bytes.size() < sizeof variable) return std::nullopt;
  std::memcpy(&variable, bytes.data(), sizeof variable);
  const bool is_vector = (variable.type == 0 || variable.type == 10) && variable.rows >= 0 && variable.columns == 1 &&
                         variable.is_complex == 0 && variable.name_bytes > 0;
  return is_vector ? std::optional(variable) : std::nullopt;
}

/// Each transform is a variable of its name, and then one called "fixed".
std::vector<io::ItkTransform> itk_matlab(const io::Location& location, std::string_view bytes) {
  std::vector<io::ItkTransform> listed;
  while (!bytes.empty()) {
    const MatlabVariable variable = variable_at(bytes).value_or(MatlabVariable{});
    const std::size_t size = variable.type == 0 ? sizeof(double) : sizeof(float);
    const std::size_t first = sizeof variable + variable.name_bytes;
    const std::size_t end = first + size * variable.rows;
    if (variable.name_bytes == 0 || end > bytes.size()) io::fail_file(location, "the file is damaged or cut short");
    const std::string name(bytes.substr(sizeof variable, variable.name_bytes - 1));
    if (name != "fixed" || listed.empty()) listed.push_back({name});
    std::vector<double>& numbers = name == "fixed" ? listed.back().fixed : listed.back().parameters;
    const auto read = [&](auto number) {
      for (std::size_t at = first; at < end; at += size) {
        std::memcpy(&number, bytes.data() + at, sizeof number);
        numbers.push_back(number);
      }
    };
    variable.type == 0 ? read(0.0) : read(0.0F);
    bytes.remove_prefix(end);
  }
  return listed;
}

}  // namespace

Matrix read_matrix(const std::filesystem::path& path) {
  const io::Location location = io::local(path);
  const std::string bytes = small_file(location);
  if (bytes.starts_with("\x93NUMPY")) return matrix_of(read(path));
  const std::string content = io::decoded_text(bytes);
  if (content.starts_with(itk_signature) || variable_at(bytes)) {
    io::fail_file(location, "it is a transform of ITK, in physical space; give it as ", "transform"_option);
  }
  Matrix rows;
  for (const std::string_view line : io::split(content, "\r\n")) {
    // A spreadsheet that parts its cells with semicolons writes decimal commas.
    std::string words(line.substr(0, line.find('#')));
    const bool has_semicolons =
        std::ranges::count(words, ';') > 1 || (words.find(';') < words.find_last_of("0123456789"));
    if (has_semicolons && words.find('.') == std::string::npos) std::ranges::replace(words, ',', '.');
    std::vector<double> row = numbers_in(location, words, " \t,;[]\"");
    if (!row.empty()) rows.push_back(std::move(row));
  }
  if (rows.empty()) io::fail_file(location, "it holds no numbers");
  return rows;
}

LinearTransform read_transform(const std::filesystem::path& path) {
  const io::Location location = io::local(path);
  const std::string bytes = small_file(location);
  if (bytes.empty()) io::fail_file(location, "it is empty");
  if (variable_at(bytes)) return io::linear_transform(location, itk_matlab(location, bytes));
  const std::string content = io::decoded_text(bytes);
  if (content.starts_with(itk_signature)) return io::linear_transform(location, itk_text(location, content));
  if (bytes.starts_with("\x89HDF")) io::fail_file(location, "it is HDF5; save the transform as .tfm or .mat");
  io::fail_file(location,
                "it is no transform of ITK or ANTs; FSL's and NiftyReg's have other coordinates and must be "
                "converted, and a plain matrix in samples is given as ",
                "matrix"_option);
}

}  // namespace tamis
