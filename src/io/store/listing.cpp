#include "io/store/listing.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace tamis::io {

namespace {

/// Sorts as people do. Letters lose their case, and each number becomes a 0, its count of digits, and those digits.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    if (digits == 0) {
      key += static_cast<char>(std::tolower(static_cast<unsigned char>(name.front())));
    } else {
      const std::size_t zeros = std::min(name.find_first_not_of('0'), digits);
      key.append({'0', static_cast<char>(digits - zeros)}).append(name.substr(zeros, digits - zeros));
    }
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

bool has_wildcard(std::string_view key) { return key.find_first_of("*?[") != std::string_view::npos; }

std::vector<Location> matching(const Location& pattern);

/// A store is one image, and is not searched. Links may lead to a folder many times over.
void add_tree(const Location& folder, std::set<Location>& visited, std::vector<Location>& found) {
  if (!folder.is_folder() || !visited.insert(folder.resolved()).second) return;
  found.push_back(folder);
  for (const Location& entry : list_entries(folder)) {
    if (!has_extension(entry.key(), ".zarr") && !has_extension(entry.key(), ".n5")) add_tree(entry, visited, found);
  }
}

/// Here `**` stands for any number of folders.
std::vector<Location> matching_folders(const Location& pattern) {
  if (pattern.filename() != "**" || !is_pattern(pattern)) return matching(pattern);
  std::set<Location> visited;
  std::vector<Location> found;
  for (const Location& top : matching_folders(pattern.parent())) add_tree(top, visited, found);
  return found;
}

/// A folder that exists is meant literally, even with brackets in its name.
std::vector<Location> matching(const Location& pattern) {
  if (!is_pattern(pattern)) return pattern.is_missing() ? std::vector<Location>{} : std::vector{pattern};
  const std::string last = pattern.filename();
  std::vector<Location> found;
  for (const Location& folder : matching_folders(pattern.parent())) {
    if (!folder.is_folder()) continue;
    if (last.empty()) {
      found.push_back(folder);
    } else if (!has_wildcard(last)) {
      if (!(folder / last).is_missing()) found.push_back(folder / last);
    } else {
      for (const std::string& name : folder.names()) {
        if (fnmatch(last.c_str(), name.c_str(), FNM_PERIOD) == 0) found.push_back(folder / name);
      }
    }
  }
  return found;
}

std::vector<Location> in_folder(const Location& folder) {
  std::vector<Location> found;
  for (const std::string& name : folder.names()) found.push_back(folder / name);
  return found;
}

}  // namespace

bool is_pattern(const Location& location) { return has_wildcard(location.key()) && location.is_missing(); }

std::vector<Location> list_entries(const Location& folder_or_pattern) {
  std::vector<std::pair<std::string, Location>> keyed;
  for (Location& each : is_pattern(folder_or_pattern) ? matching(folder_or_pattern) : in_folder(folder_or_pattern)) {
    if (each.filename().starts_with('.')) continue;
    std::string order = natural_key(each.key());
    keyed.emplace_back(std::move(order), std::move(each));
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<Location> entries;
  entries.reserve(keyed.size());
  for (auto& entry : keyed) entries.push_back(std::move(entry.second));
  return entries;
}

}  // namespace tamis::io
