#include "capi/words.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/adapters.hpp"
#include "api/view_checks.hpp"
#include "core/matrix.hpp"
#include "text/parsed_pipeline.hpp"

namespace tamis::capi {

namespace {

const tamis_names::Entry& entry_of(const tamis_names* names, std::string_view name) {
  if (names != nullptr) {
    if (const auto found = names->entries.find(name); found != names->entries.end()) return found->second;
  }
  fail<ArgumentError>("no array has that name; tamis_names_add gives one");
}

Array copy_of(const tamis_names::Entry& entry) {
  if (entry.lent) return copy(*entry.lent, Device::cpu());
  if (!entry.samples) fail<ArgumentError>("that array was added without samples");
  return *entry.samples;
}

/// The columns are the last of z, y and x.
Table table_of_places(const Matrix& rows) {
  const std::size_t width = rows.front().size();
  if (width > 3)
    fail<ArgumentError>("that array has ", width, " columns; give those of z, y and x, or the last of them");
  Table table;
  for (std::size_t i = 0; i < width; ++i) {
    std::vector<double> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [&](const std::vector<double>& row) { return row[i]; });
    table.columns.push_back({std::string(1, "zyx"[3 - width + i]), std::move(numbers)});
  }
  return table;
}

Destination destination_of(const tamis_names::Entry& entry) {
  if (!entry.lent) fail<ArgumentError>("that array is a copy; tamis_names_lend gives memory to write to");
  return [view = *entry.lent](const Description& image) {
    check_output(view, image.shape, image.dtype);
    return std::make_unique<ViewImage>(view, Context());
  };
}

}  // namespace

Request parse_request(const char* operations, const tamis_names* names) {
  syntax::Words words = syntax::split_at_spaces(&required(operations, "operations"));
  const bool are_labels = std::erase(words, "--labels") > 0;
  const bool are_not = std::erase(words, "--no-labels") > 0;
  if (are_labels && are_not) fail<ArgumentError>("--labels and --no-labels contradict each other");
  const syntax::ParsedPipeline parsed(words);
  if (!parsed.operands().empty()) {
    fail<ArgumentError>("'", parsed.operands().front(), "' is no option; operations are joined by 'then'");
  }
  if (!parsed.finding_files().empty()) {
    fail<ArgumentError>("only the command writes a table to a file; tamis_plan_tabulate returns it");
  }
  const auto second_input = [&](std::string_view name) {
    const tamis_names::Entry& entry = entry_of(names, name);
    return entry.lent ? SecondInput(*entry.lent) : SecondInput(copy_of(entry));
  };
  const auto matrix = [&](std::string_view name) { return matrix_of(copy_of(entry_of(names, name))); };
  return {parsed.pipeline({.matrix = matrix,
                           .transform = [&](std::string_view name) { return LinearTransform{matrix(name)}; },
                           .table = [&](std::string_view name) { return table_of_places(matrix(name)); },
                           .read = [&](std::string_view name) { return copy_of(entry_of(names, name)); },
                           .describe = [&](std::string_view name) { return entry_of(names, name).description; },
                           .open = second_input,
                           .create = [&](std::string_view name) { return destination_of(entry_of(names, name)); }}),
          are_labels ? Content::labels
          : are_not  ? Content::intensities
                     : Content::unstated};
}

}  // namespace tamis::capi
