#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "chain_file.hpp"
#include "commands.hpp"
#include "completion.hpp"
#include "core/fail.hpp"
#include "help.hpp"
#include "interrupt.hpp"
#include "output.hpp"

namespace tamis::cli {

namespace {

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h"; }

/// The command that was named last before the request for help; empty for none.
std::string_view help_topic(const Words& words) {
  if (words.front() == "help" || asks_for_help(words.front())) {
    return words.size() > 1 && !asks_for_help(words[1]) ? words[1] : "";
  }
  std::string_view topic = words.front();
  for (std::size_t i = 1; !asks_for_help(words[i]); ++i) {
    if (words[i - 1] == "then") topic = words[i];
  }
  return topic;
}

/// `tamis run FILE ...`. The options on the command line replace those in the file.
int run_file(const Words& operands, const CommandLine& line) {
  if (operands.empty()) fail<ArgumentError>("the file with the chain is missing: tamis run FILE INPUT OUTPUT");
  std::vector<std::string> words;
  std::optional<CommandLine> kept;
  std::optional<syntax::ParsedPipeline> chain;
  try {
    words = read_chain(operands[0]);
    kept.emplace(Words(words.begin(), words.end()));
    chain.emplace(kept->rest, option_names(process_groups));
  } catch (const ArgumentError& error) {
    fail<ArgumentError>(operands[0], ": ", error);
  }
  Words files = chain->operands();
  files.insert(files.end(), kept->literal.begin(), kept->literal.end());
  if (!files.empty() && operands.size() > 1) {
    fail<ArgumentError>(
        operands[0], ": '", files[0],
        "' belongs to no option, so it would be an input; give the files either there or on the command line");
  }
  files.insert(files.end(), operands.begin() + 1, operands.end());
  std::erase_if(kept->given, [&](const syntax::Given& each) {
    return std::ranges::count(line.given, each.usage, &syntax::Given::usage) > 0;
  });
  kept->given.insert(kept->given.end(), line.given.begin(), line.given.end());
  return process(*chain, files, kept->settings("run", process_groups));
}

int run_tool(const Tool& tool, const CommandLine& line) {
  Words operands(line.rest.begin() + 1, line.rest.end());
  if (const auto option = std::ranges::find_if(operands, syntax::looks_like_option); option != operands.end()) {
    const std::string_view name = syntax::option_name(*option);
    fail<ArgumentError>(tool.name, " has no option ", name, syntax::suggestion(name, option_names(tool.groups)));
  }
  operands.insert(operands.end(), line.literal.begin(), line.literal.end());
  if (tool.run == nullptr) return run_file(operands, line);
  return tool.run(operands, line.settings(tool.name, tool.groups));
}

int run_chain(const CommandLine& line) {
  const syntax::ParsedPipeline chain(line.rest, option_names(process_groups));
  Words files = chain.operands();
  files.insert(files.end(), line.literal.begin(), line.literal.end());
  return process(chain, files, line.settings(line.rest.front(), process_groups));
}

/// Second inputs stay open, and a time-lapse to join may have more files than the usual soft limit of 1024.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int run(const Words& words) {
  if (words.size() == 2 && words[0] == completion_request) return print(completions(words[1]));
  const CommandLine line(words);
  if (line.rest.empty()) {
    say(overview());
    return mistake_status;
  }
  const std::string_view name = line.rest.front();
  if (std::ranges::count(line.rest, "--version") > 0) return print(text("tamis ", version(), '\n'));
  if (name == "help" || std::ranges::any_of(line.rest, asks_for_help)) {
    const std::string_view topic = help_topic(line.rest);
    return print(topic.empty() ? overview() : help(topic));
  }
  if (const Tool* tool = find_tool(name)) return run_tool(*tool, line);
  if (syntax::find_operation(name) == nullptr) refuse_command(name);
  return run_chain(line);
}

}  // namespace

}  // namespace tamis::cli

int main(int count, char** arguments) {
  using namespace tamis::cli;
  // A limit on file size then gives an error, and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  allow_many_open_files();
  int status = failure_status;
  try {
    status = run(Words(arguments + std::min(count, 1), arguments + count));
  } catch (const Interrupted&) {
    say("tamis: interrupted\n");
  } catch (const std::exception& error) {
    status = complain(error);
  }
  end_if_interrupted();
  return status;
}
