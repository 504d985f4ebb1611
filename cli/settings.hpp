// The options that apply to the whole command, wherever they stand.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/context.hpp"
#include "tamis/io.hpp"
#include "text/option.hpp"

namespace tamis::cli {

using syntax::Words;

struct Settings {
  ContextOptions context;
  ReadOptions read;
  WriteOptions write;
  std::optional<std::string> output_dir;
  std::optional<std::string> format;
  std::optional<std::string> overlay;
  std::optional<std::string> points;
  bool skip_existing = false;
  bool each = false;
  bool quiet = false;
  bool verbose = false;
  bool json = false;
  bool stats = false;
};

/// Each command takes the options of some groups.
enum class Group { running, reading, writing, batches, json, stats, marks };

struct OptionGroup {
  std::string_view heading;
  std::vector<syntax::Setting<Settings>> options;
};

const OptionGroup& options_of(Group group);

/// Null for an option that belongs to no group.
const syntax::Usage* find_setting(std::string_view name);

Words option_names(std::span<const Group> groups);

/// A command line with the options of all groups taken out.
struct CommandLine {
  explicit CommandLine(std::span<const std::string_view> words);

  /// Refuses the options that are outside `groups`, naming `command`.
  [[nodiscard]] Settings settings(std::string_view command, std::span<const Group> groups) const;

  std::vector<syntax::Given> given;
  /// The command's name comes first.
  Words rest;
  /// What follows `--`: files, whatever they look like.
  Words literal;
};

}  // namespace tamis::cli
