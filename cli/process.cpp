// `tamis OPERATION ...`

#include <functional>

#include "commands.hpp"
#include "core/fail.hpp"
#include "interrupt.hpp"
#include "joined_table.hpp"
#include "output.hpp"
#include "tamis/table_io.hpp"
#include "worker.hpp"

namespace tamis::cli {

namespace {

Job single_job(const Words& files) {
  if (files.size() < 2) {
    fail<ArgumentError>(files.empty() ? "the input and the output are" : "the output is",
                        " missing: tamis OPERATION INPUT OUTPUT [options]");
  }
  if (files.size() > 2) {
    const std::string_view extra = files[2];
    if (syntax::find_operation(extra) != nullptr) fail<ArgumentError>("put 'then' before ", extra);
    const std::string nearest = syntax::suggestion(extra, Words{"then"});
    fail<ArgumentError>("'", extra, "' is one word too many",
                        nearest.empty() ? "; give one input and one output, or --output-dir for a batch, "
                                          "or a quoted pattern to read slices as one volume"
                                        : nearest);
  }
  return {files[0], files[1]};
}

struct Outcome {
  std::size_t done = 0;
  std::size_t failed = 0;
  std::size_t mistaken = 0;
};

Outcome run_each(const std::vector<Job>& jobs, const std::function<void(const Job&, const std::string& label)>& run) {
  Outcome outcome;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    check_interrupt();
    try {
      run(jobs[i],
          text(i + 1, '/', jobs.size(), ' ', std::filesystem::path(jobs[i].shown_input()).filename().string()));
      ++outcome.done;
    } catch (const std::exception& error) {
      ++outcome.failed;
      if (complain(error, jobs[i].shown_input()) == mistake_status) ++outcome.mistaken;
    }
  }
  return outcome;
}

int conclude(const Outcome& outcome, std::string_view place, const Settings& settings) {
  const auto [done, failed, mistaken] = outcome;
  if (failed > 0 || !settings.quiet) {
    say(text("tamis: ", done, " of ", done + failed, " written to ", place,
             failed > 0 ? text(", ", failed, " failed") : "", '\n'));
  }
  // Arguments that suit some inputs are no mistake.
  if (mistaken == done + failed) return mistake_status;
  return failed > 0 ? failure_status : 0;
}

/// `tamis stats a.tif b.tif both.csv`
int tabulate_together(const syntax::ParsedPipeline& words, const Words& files, const Settings& settings) {
  check_table_path(files.back(), settings.write.overwrite);
  std::vector<Job> jobs;
  for (const std::string_view input : std::span(files).first(files.size() - 1)) jobs.push_back({input, {}});
  Worker worker(words, settings, {});
  Table joined;
  const Outcome outcome = run_each(jobs, [&](const Job& job, const std::string& label) {
    append_rows(joined, job.shown_input(), worker.run(job, label).value_or(Table()));
  });
  worker.write_findings();
  if (outcome.done > 0) write_table(files.back(), joined, settings.write.overwrite);
  return conclude(outcome, files.back(), settings);
}

}  // namespace

int process(const syntax::ParsedPipeline& words, const Words& files, const Settings& settings) {
  const WriteOptions& write = settings.write;
  const bool is_chunked = !write.chunks.empty() || !write.shards.empty() || write.ome_version;
  if (words.gives_table() && (write.compression || write.levels || write.quality || is_chunked)) {
    fail<ArgumentError>(
        "the result is a table, which takes no --compression, --levels, --quality or option of OME-Zarr");
  }
  if (!settings.output_dir) {
    if (settings.format) fail<ArgumentError>("--format goes with --output-dir; a single output has its own extension");
    if (words.gives_table() && files.size() > 2) return tabulate_together(words, files, settings);
    const Job job = single_job(files);
    Worker worker(words, settings, job.input);
    worker.run(job, job.output.filename());
    worker.write_findings();
    return 0;
  }
  if (files.empty()) fail<ArgumentError>("the inputs are missing: tamis OPERATION INPUT... --output-dir DIR");
  const std::vector<Job> jobs = batch_jobs(files, *settings.output_dir, settings.format, words.gives_table());
  Worker worker(words, settings, {});
  const Outcome outcome = run_each(jobs, [&](const Job& job, const std::string& label) { worker.run(job, label); });
  worker.write_findings();
  return conclude(outcome, *settings.output_dir, settings);
}

}  // namespace tamis::cli
