// `tamis OPERATION ...`

#include <algorithm>
#include <functional>
#include <span>

#include "commands.hpp"
#include "core/fail.hpp"
#include "interrupt.hpp"
#include "io/store/output.hpp"
#include "joined_table.hpp"
#include "output.hpp"
#include "resume.hpp"
#include "side_by_side.hpp"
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
  std::size_t skipped = 0;
};

/// So many jobs are taken at a time. What there is to say about them comes afterwards, in their order.
constexpr std::size_t jobs_in_round = 4096;

/// `take` gets each job that succeeds, in order.
Outcome run_each(std::span<const Job> jobs, Worker& worker, const syntax::ParsedPipeline& words,
                 const Settings& settings, const std::function<void(const Job&, const Report&)>& take = {}) {
  Outcome outcome;
  // Jobs go one by one for as long as a GPU takes them.
  bool is_on_cpu = false;
  for (std::size_t i = 0; i < jobs.size();) {
    const auto round = jobs.subspan(i, is_on_cpu ? std::min(jobs_in_round, jobs.size() - i) : 1);
    const std::string range = text(i + 1, '-', i + round.size(), '/', jobs.size());
    for (std::optional<Done>& done : run_side_by_side(round, words, settings, worker.context(), range)) {
      check_interrupt();
      const Job& job = jobs[i++];
      try {
        if (!done)
          done = worker.run(
              job, text(i, '/', jobs.size(), ' ', std::filesystem::path(job.shown_input()).filename().string()));
        worker.accept(job, *done);
        if (take) take(job, done->report);
        is_on_cpu = !done->report.device.is_cuda();
        done.reset();
        ++outcome.done;
      } catch (const std::exception& error) {
        ++outcome.failed;
        if (complain(error, job.shown_input()) == mistake_status) ++outcome.mistaken;
      }
    }
  }
  worker.write_findings();
  return outcome;
}

int conclude(const Outcome& outcome, std::string_view place, const Settings& settings) {
  const auto [done, failed, mistaken, skipped] = outcome;
  const std::size_t all = done + failed + skipped;
  if (failed > 0 || !settings.quiet) {
    say(text("tamis: ", done, " of ", all, " written to ", place, skipped > 0 ? text(", ", skipped, " skipped") : "",
             failed > 0 ? text(", ", failed, " failed") : "", '\n'));
  }
  // Arguments that suit some inputs are no mistake.
  if (mistaken == all) return mistake_status;
  return failed > 0 ? failure_status : 0;
}

/// `tamis stats a.tif b.tif both.csv`
int tabulate_together(const syntax::ParsedPipeline& words, const Words& files, const Settings& settings) {
  check_table_path(files.back(), settings.write.overwrite);
  std::vector<Job> jobs;
  for (const std::filesystem::path input : std::span(files).first(files.size() - 1)) {
    for (const auto& each : settings.each ? matches(input) : std::vector{input}) jobs.push_back({each, {}});
  }
  Worker worker(words, settings, {});
  Table joined;
  const Outcome outcome = run_each(jobs, worker, words, settings, [&](const Job& job, const Report& report) {
    append_rows(joined, job.shown_input(), report.table.value_or(Table()));
  });
  if (outcome.done > 0) write_table(files.back(), joined, settings.write.overwrite);
  return conclude(outcome, files.back(), settings);
}

int run_into_folder(const syntax::ParsedPipeline& words, const Words& files, const std::string& folder,
                    const Settings& settings) {
  if (files.empty()) fail<ArgumentError>("the inputs are missing: tamis OPERATION INPUT... --output-dir DIR");
  if (settings.skip_existing && !words.finding_files().empty()) {
    fail<ArgumentError>(
        "with --skip-existing, --table would lack the rows of the skipped inputs; give --overwrite to run them all "
        "again");
  }
  io::check_local_output(folder);
  std::vector<Job> jobs = batch_jobs(files, folder, settings.format, words.gives_table());
  Worker worker(words, settings, {});
  const std::vector<Job> skipped = settings.skip_existing ? take_finished(jobs) : std::vector<Job>{};
  if (!settings.quiet && !words.gives_table()) tell_of_strangers(skipped, worker.credit(), worker.context());
  Outcome outcome = run_each(jobs, worker, words, settings);
  outcome.skipped = skipped.size();
  return conclude(outcome, folder, settings);
}

}  // namespace

int process(const syntax::ParsedPipeline& words, const Words& files, const Settings& settings) {
  const WriteOptions& write = settings.write;
  const bool is_chunked = !write.chunks.empty() || !write.shards.empty() || write.ome_version;
  if (words.gives_table() && (write.compression || write.levels || write.quality || is_chunked)) {
    fail<ArgumentError>(
        "the result is a table, which takes no --compression, --levels, --quality or option of OME-Zarr");
  }
  if (settings.output_dir) return run_into_folder(words, files, *settings.output_dir, settings);
  if (settings.format) fail<ArgumentError>("--format goes with --output-dir; a single output has its own extension");
  if (settings.skip_existing) fail<ArgumentError>("--skip-existing goes with --output-dir");
  if (settings.each && !words.gives_table()) {
    fail<ArgumentError>("--each is for a chain that ends in a table; give --output-dir for an image from each input");
  }
  if (words.gives_table() && files.size() > (settings.each ? 1U : 2U)) return tabulate_together(words, files, settings);
  const Job job = single_job(files);
  Worker worker(words, settings, job.input);
  worker.accept(job, worker.run(job, job.output.filename()));
  worker.write_findings();
  return 0;
}

}  // namespace tamis::cli
