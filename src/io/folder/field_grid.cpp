#include "io/folder/field_grid.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <string>

#include "io/metadata/words.hpp"

namespace tamis::io {

namespace {

/// Words come after numbers, and zeros before a number do not count.
using FieldValue = std::pair<std::uint64_t, std::string>;
/// What an axis goes through, each as a name spells it.
using FieldValues = std::map<FieldValue, std::string>;

FieldValue field_value(const std::string& word) {
  const auto number = parse_number<std::uint64_t>(word);
  return number ? FieldValue{*number, ""} : FieldValue{std::numeric_limits<std::uint64_t>::max(), word};
}

/// The smallest difference between the numbers, or 0 unless all the others are multiples of it.
std::uint64_t step_of(const FieldValues& values) {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t common = 0;
  for (auto before = values.begin(), after = std::next(before); after != values.end(); ++before, ++after) {
    const std::uint64_t difference = after->first.first - before->first.first;
    least = std::min(least, difference);
    common = std::gcd(common, difference);
  }
  return values.size() == 1 ? 1 : common == least ? least : 0;
}

/// Adds the first number that a count skips, so that its files are missed.
void add_skipped(std::uint64_t step, FieldValues& values) {
  const auto skips = [&](const auto& before, const auto& after) {
    return after.first.first - before.first.first != step;
  };
  const auto last = std::ranges::adjacent_find(values, skips);
  if (last == values.end()) return;
  std::string word = text(last->first.first + step);
  word.insert(0, last->second.size() - std::min(last->second.size(), word.size()), '0');
  values.emplace(field_value(word), word);
}

}  // namespace

Arrangement by_fields(const Location& name, const NameTemplate& fields, const std::vector<NameTemplate::Match>& files) {
  Arrangement grid{fields.axes(), {}, {}};
  std::vector<FieldValues> values(grid.axes.size());
  std::map<std::vector<FieldValue>, const Location*> at;
  for (const auto& [file, words] : files) {
    std::vector<FieldValue> place;
    for (std::size_t i = 0; i < grid.axes.size(); ++i) {
      const std::string& word = words.at(grid.axes[i]);
      values[i].emplace(place.emplace_back(field_value(word)), word);
    }
    if (const auto [other, is_new] = at.emplace(place, &file); !is_new) {
      fail_file(name, other->second->name(), " and ", file.name(),
                " have the same place; give a field to what else differs, or spell that out");
    }
  }
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    const std::uint64_t step = step_of(values[i]);
    if (grid.axes[i] == 'c') {
      // Words name their channels, and so do numbers that are no count, such as wavelengths.
      if (step != 1 || !values[i].rbegin()->first.second.empty()) {
        for (const auto& value : values[i]) grid.channel_names.push_back(value.second);
      }
    } else if (step == 0) {
      grid.notes.emplace_back("the numbers in its names go up unevenly; the files are stacked in their order");
    } else {
      add_skipped(step, values[i]);
    }
    grid.lengths.push_back(std::ssize(values[i]));
  }

  std::vector<FieldValue> place(values.size());
  NameTemplate::Words words;
  const std::function<void(std::size_t)> fill = [&](std::size_t i) {
    if (i < values.size()) {
      for (const auto& [value, word] : values[i]) {
        place[i] = value;
        words[grid.axes[i]] = word;
        fill(i + 1);
      }
    } else if (const auto file = at.find(place); file != at.end()) {
      grid.files.push_back(*file->second);
    } else {
      fail_file(name, (fields.folder() / fields.spelled(words)).name(), " is missing among its ", files.size(),
                " files; add it, or choose fewer files");
    }
  };
  fill(0);
  return grid;
}

Arrangement section_of(const Arrangement& grid, std::size_t axis, std::int64_t place) {
  Arrangement section{grid.axes, grid.lengths, {}, grid.channel_names};
  section.axes.erase(axis, 1);
  section.lengths.erase(section.lengths.begin() + axis);
  const std::int64_t run =
      std::accumulate(grid.lengths.begin() + axis + 1, grid.lengths.end(), std::int64_t{1}, std::multiplies{});
  for (std::int64_t first = place * run; first < std::ssize(grid.files); first += run * grid.lengths[axis]) {
    section.files.insert(section.files.end(), grid.files.begin() + first, grid.files.begin() + first + run);
  }
  return section;
}

}  // namespace tamis::io
