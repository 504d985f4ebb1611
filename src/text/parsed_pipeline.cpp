#include "text/parsed_pipeline.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace tamis::syntax {

namespace {

const Usage* find_option(const OperationSyntax& operation, std::string_view name) {
  const auto found = std::ranges::find(operation.options, name, &Usage::name);
  return found == operation.options.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_option(const OperationSyntax& operation, std::string_view name, const Words& other_options) {
  Words own;
  for (const Usage& option : operation.options) own.push_back(option.name);
  Words valid = own;
  valid.insert(valid.end(), other_options.begin(), other_options.end());
  Words owners;
  for (const OperationSyntax& other : operations()) {
    if (find_option(other, name) != nullptr) owners.push_back(other.declaration.name);
  }
  const std::string nearest = suggestion(name, owners.empty() ? valid : own);
  const std::string problem = text(operation.declaration.name, " has no option ", name);
  if (!nearest.empty() || own.empty()) fail<ArgumentError>(problem, nearest);
  if (owners.size() == 1) {
    fail<ArgumentError>(problem, "; ", owners[0], " has, so put 'then ", owners[0], "' before it");
  }
  fail<ArgumentError>(problem, "; it takes ", listed(own, "and"));
}

const OperationSyntax& take_operation(std::span<const std::string_view>& words) {
  if (words.empty()) fail<ArgumentError>("an operation is missing; give one of ", listed(operation_names()));
  const OperationSyntax* operation = find_operation(words.front());
  if (operation == nullptr) refuse_name(words.front(), operation_names(), operation_names());
  words = words.subspan(1);
  return *operation;
}

}  // namespace

ParsedPipeline::ParsedPipeline(std::span<const std::string_view> words, const Words& other_options) {
  steps_.push_back({&take_operation(words), {}});
  while (!words.empty()) {
    const std::string_view word = words.front();
    if (looks_like_option(word)) {
      Step& step = steps_.back();
      const Usage* usage = find_option(*step.syntax, option_name(word));
      if (usage == nullptr) refuse_option(*step.syntax, option_name(word), other_options);
      take_option(*usage, words, step.given);
      continue;
    }
    words = words.subspan(1);
    if (word == "then") {
      steps_.push_back({&take_operation(words), {}});
    } else if (Step& step = steps_.back(); steps_.size() > 1 && step.syntax->operand != nullptr && step.given.empty()) {
      step.given.push_back({step.syntax->operand, word});
    } else {
      operands_.push_back(word);
    }
  }
  // A trial with stand-ins finds every malformed value before a real array is read.
  (void)pipeline({.matrix = [](std::string_view) { return Matrix(); },
                  .transform = [](std::string_view) { return LinearTransform(); },
                  .table = [](std::string_view) { return Table(); },
                  .read = [](std::string_view) { return Array(Description{}); },
                  .describe = [](std::string_view) { return Description{}; },
                  .open = [](std::string_view) { return SecondInput(); },
                  .create = [](std::string_view) { return Destination(); }});
}

bool ParsedPipeline::gives_table() const { return steps_.back().syntax->declaration.gives_table; }

std::vector<FindingFile> ParsedPipeline::finding_files() const {
  std::vector<FindingFile> files;
  for (auto step = steps_.begin(); step != steps_.end(); ++step) {
    const auto given = std::ranges::find(step->given, step->syntax->table, &Given::usage);
    if (given == step->given.end()) continue;
    const auto earlier = std::ranges::count(steps_.begin(), step, step->syntax, &Step::syntax);
    files.push_back({step->syntax->declaration.name, static_cast<std::size_t>(earlier), given->word});
  }
  return files;
}

Pipeline ParsedPipeline::pipeline(const Arrays& arrays) const {
  Pipeline pipeline;
  for (const Step& step : steps_) {
    Operation& operation = pipeline.emplace_back(step.syntax->declaration.defaults);
    for (const Given& given : step.given) {
      if (given.usage != step.syntax->table) step.syntax->set(operation, given, arrays);
    }
  }
  return pipeline;
}

}  // namespace tamis::syntax
