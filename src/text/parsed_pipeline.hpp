// `OPERATION [options] [then OPERATION [options]]...`
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "text/operations.hpp"

namespace tamis::syntax {

/// A `--table FILE`.
struct FindingFile {
  std::string_view operation;
  /// How many operations of that name come before.
  std::size_t earlier;
  std::string_view file;
};

/// It refers to the text of the words, which must outlive it.
class ParsedPipeline {
 public:
  /// Checks every name and the syntax of every value. `other_options` are suggested for a misspelt option too.
  explicit ParsedPipeline(std::span<const std::string_view> words, const Words& other_options = {});

  /// The words that are neither operations nor options, such as the command's files.
  [[nodiscard]] const Words& operands() const { return operands_; }

  [[nodiscard]] bool gives_table() const;
  [[nodiscard]] std::vector<FindingFile> finding_files() const;
  [[nodiscard]] Pipeline pipeline(const Arrays& arrays) const;

 private:
  struct Step {
    const OperationSyntax* syntax;
    std::vector<Given> given;
  };

  std::vector<Step> steps_;
  Words operands_;
};

}  // namespace tamis::syntax
