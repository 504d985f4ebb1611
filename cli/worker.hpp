// Runs one pipeline on one file after another.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "batch.hpp"
#include "settings.hpp"
#include "tamis/plan.hpp"
#include "text/parsed_pipeline.hpp"

namespace tamis::cli {

class Worker {
 public:
  /// `input` is the only one, or empty for a batch. Both references must outlive this.
  Worker(const syntax::ParsedPipeline& words, const Settings& settings, std::filesystem::path input);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// It writes the job's output, if that has a name, and returns the table of a pipeline that gives one.
  std::optional<Table> run(const Job& job, const std::string& label);

  /// Writes each `--table`, with the rows of all the jobs that have succeeded.
  void write_findings() const;

 private:
  struct Findings {
    syntax::FindingFile wanted;
    Table rows{};
  };

  void collect_findings(const Job& job, const Report& report);
  [[nodiscard]] ReadOptions options_for(const std::filesystem::path& file) const;
  Destination saving_to(const std::filesystem::path& file);
  Report stream(const Plan& plan, Source& source, const std::filesystem::path& output, const Context& context) const;
  void tell(std::string_view kind, const std::vector<std::string>& messages);

  const Settings& settings_;
  Context context_;
  std::filesystem::path input_;
  std::vector<std::filesystem::path> saved_;
  std::vector<Findings> findings_;
  std::set<std::string> told_;
  Pipeline pipeline_;
};

}  // namespace tamis::cli
