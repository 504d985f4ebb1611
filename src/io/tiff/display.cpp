#include "io/tiff/display.hpp"

#include <algorithm>
#include <utility>

namespace tamis::io::tiff {

namespace {

constexpr std::size_t table_length = 256;

}  // namespace

Display display_of_table(std::vector<Rgb> table) {
  if (table.empty()) return {};
  Display display{.color = table.back()};
  if (table == table_of(display)) return display;
  // One colour cannot stand in for a table that ends dark, as an inverted one does.
  if (table.front() != Rgb{} || table.back() == Rgb{}) display.color.reset();
  display.table = std::move(table);
  return display;
}

std::vector<Rgb> table_of(const Display& display) {
  const Rgb color = display.color.value_or(Rgb{255, 255, 255});
  std::vector<Rgb> table(table_length);
  for (std::size_t i = 0; i < table_length; ++i) {
    if (display.table.empty()) {
      std::ranges::transform(color, table[i].begin(), [&](std::size_t most) { return most * i / (table_length - 1); });
    } else if (display.table.size() > table_length) {
      table[i] = display.table[i * (display.table.size() - 1) / (table_length - 1)];
    } else {
      // A shorter one is a palette, whose entries keep their indices.
      table[i] = display.table[std::min(i, display.table.size() - 1)];
    }
  }
  return table;
}

}  // namespace tamis::io::tiff
