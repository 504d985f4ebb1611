#include "commands.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace tamis::cli {

const std::vector<Tool>& tools() {
  static const std::vector<Tool> table{
      {"run",
       "FILE INPUT OUTPUT",
       "Run the chain that a text file holds, with an operation and its options on each line",
       {process_groups.begin(), process_groups.end()},
       {"chain.txt stack.tif clean.tif", "chain.txt 'stack*.tif' --output-dir clean"},
       nullptr},
      {"info",
       "INPUT...",
       "Show the shape, type and geometry of an image",
       {Group::json, Group::stats, Group::reading, Group::running},
       {"stack.tif", "--json --stats stack.tif"},
       info},
      {"preview",
       "INPUT OUTPUT.png",
       "Draw a contrast-stretched picture, of three slices for a volume",
       {Group::marks, Group::reading, Group::running},
       {"stack.tif look.png"},
       preview},
      {"devices", "", "List the CPU and the GPUs", {Group::json, Group::running}, {"--json"}, devices},
      {"completion", "bash|zsh", "Print a script that makes the shell complete commands", {}, {"bash"}, completion},
  };
  return table;
}

const Tool* find_tool(std::string_view name) {
  const auto found = std::ranges::find(tools(), name, &Tool::name);
  return found == tools().end() ? nullptr : &*found;
}

Words command_names() {
  Words names = syntax::operation_names();
  for (const Tool& tool : tools()) names.push_back(tool.name);
  return names;
}

void refuse_command(std::string_view name) {
  Words valid = command_names();
  valid.insert(valid.end(), {"--help", "--version"});
  const std::string nearest = syntax::suggestion(name, valid);
  fail<ArgumentError>("'", name, "' is not an operation", nearest.empty() ? "; 'tamis --help' lists them" : nearest);
}

}  // namespace tamis::cli
