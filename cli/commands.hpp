// The commands. Each gives the exit status, or throws.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "settings.hpp"
#include "text/parsed_pipeline.hpp"

namespace tamis::cli {

/// Runs a chain on `INPUT OUTPUT`, or on the inputs of a batch.
int process(const syntax::ParsedPipeline& words, const Words& files, const Settings& settings);
inline constexpr std::array process_groups{Group::running, Group::reading, Group::writing, Group::batches};

int info(const Words& files, const Settings& settings);
int preview(const Words& files, const Settings& settings);
int devices(const Words& operands, const Settings& settings);
int completion(const Words& operands, const Settings& settings);

/// A command that is not an operation.
struct Tool {
  std::string_view name;
  /// How help shows what follows the name.
  std::string_view operands;
  std::string_view summary;
  std::vector<Group> groups;
  /// Each is what follows `tamis NAME`.
  Words examples;
  /// Null for `run`, whose file has settings too.
  int (*run)(const Words& operands, const Settings& settings);
};

const std::vector<Tool>& tools();

/// Null when there is no such tool.
const Tool* find_tool(std::string_view name);

/// The names of the operations and the tools.
Words command_names();

[[noreturn]] void refuse_command(std::string_view name);

}  // namespace tamis::cli
