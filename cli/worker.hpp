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

/// A job whose output has been written, with what there is to say about it.
struct Done {
  /// Notes and hints.
  std::vector<std::string> remarks;
  /// For `--verbose`.
  std::string account;
  Report report;
};

class Worker {
 public:
  /// `input` is the only one, or empty for a batch. Both references must outlive this.
  Worker(const syntax::ParsedPipeline& words, const Settings& settings, std::filesystem::path input);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// It writes the job's output, if that has a name.
  Done run(const Job& job, const std::string& label);
  /// The same in silence, unless the image has more than `most_bytes` at its start or its end.
  std::optional<Done> run_if_small(const Job& job, std::int64_t most_bytes);

  /// Says what is still to be said of a job that any worker has run, and keeps its findings.
  void accept(const Job& job, const Done& done);

  [[nodiscard]] const Context& context() const { return context_; }
  /// What its outputs say made them.
  [[nodiscard]] const std::string& credit() const { return credit_; }

  /// Writes each `--table`, with the rows of all the jobs that have succeeded.
  void write_findings() const;

 private:
  struct Findings {
    syntax::FindingFile wanted;
    Table rows{};
  };

  [[nodiscard]] std::unique_ptr<Source> open_input(const Job& job) const;
  [[nodiscard]] Plan plan_for(Source& source, const Context& context) const;
  void finish(const Job& job, const Plan& plan, Source& source, const Context& context, Done& done) const;
  void collect_findings(const Job& job, const Report& report);
  [[nodiscard]] ReadOptions options_for(const std::filesystem::path& file) const;
  Destination saving_to(const std::filesystem::path& file);
  Report stream(const Plan& plan, Source& source, const std::filesystem::path& output, const Context& context) const;
  void tell(const std::vector<std::string>& lines);

  const Settings& settings_;
  Context context_;
  std::filesystem::path input_;
  std::vector<std::filesystem::path> saved_;
  std::vector<Findings> findings_;
  std::set<std::string> told_;
  Pipeline pipeline_;
  std::string credit_;
};

}  // namespace tamis::cli
