#include "worker.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/fail.hpp"
#include "core/judge.hpp"
#include "core/made_by.hpp"
#include "interrupt.hpp"
#include "io/folder/name_template.hpp"
#include "io/store/local.hpp"
#include "io/whole.hpp"
#include "joined_table.hpp"
#include "output.hpp"
#include "plan/given_array.hpp"
#include "progress.hpp"
#include "tamis/table_io.hpp"
#include "tamis/transform_io.hpp"
#include "text/credit.hpp"

namespace tamis::cli {

namespace fs = std::filesystem;

namespace {

bool is_same_place(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(a) / "", ignored) == fs::weakly_canonical(fs::absolute(b) / "", ignored);
}

std::string found(const Finding& finding) {
  std::string lines;
  for (std::int64_t row = 0; row < finding.table.rows(); ++row) {
    lines += text("found    by ", finding.operation, ':');
    for (const Column& column : finding.table.columns) {
      lines += std::visit([&](const auto& values) { return text(' ', column.name, '=', values[row]); }, column.values);
    }
    lines += '\n';
  }
  return lines;
}

std::string account(const Job& job, const Plan& plan, const Report& report, double seconds) {
  const auto file = [](const fs::path& path, const Description& image) {
    return text(path.string(), ": ", readable_shape(image.shape), ' ', name_of(image.dtype), ", ",
                readable_bytes(image.bytes()), '\n');
  };
  std::string lines =
      text("input    ", file(job.shown_input(), plan.input()), "output   ",
           report.table ? text("a table of ", report.table->rows(), " rows\n") : file(job.output, plan.output()),
           "device   ", device_name(report.device), '\n');
  std::string_view key = "plan     ";
  for (const std::string_view line : syntax::split(report.summary, '\n')) {
    if (!line.empty()) lines += text(std::exchange(key, "         "), line, '\n');
  }
  for (const Finding& finding : report.findings) lines += found(finding);
  const auto rate = static_cast<std::int64_t>(static_cast<double>(plan.input().bytes()) / seconds);
  return text(lines, "time     ", readable_time(seconds), ", ", readable_bytes(rate), "/s (reading ",
              readable_time(report.read_seconds), ", computing ", readable_time(report.compute_seconds), ", writing ",
              readable_time(report.write_seconds), ")\n");
}

std::vector<std::string> remarks(std::string_view kind, const std::vector<std::string>& messages) {
  std::vector<std::string> lines;
  lines.reserve(messages.size());
  for (const std::string& message : messages) lines.push_back(text("tamis: ", kind, ": ", message, '\n'));
  return lines;
}

void add_remarks(Done& done, std::string_view kind, const std::vector<std::string>& messages) {
  for (std::string& line : remarks(kind, messages)) done.remarks.push_back(std::move(line));
}

void make_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail<FileError>("cannot make the folder ", folder, ": ", error.message());
}

}  // namespace

Worker::Worker(const syntax::ParsedPipeline& words, const Settings& settings, fs::path input)
    : settings_(settings), context_(settings.context), input_(std::move(input)) {
  const auto open_second = [&](std::string_view file) {
    std::unique_ptr<Source> source = open(file, options_for(file), context_);
    tell(remarks("note", source->notes()));
    return SecondInput(std::move(source));
  };
  const auto read_given = [&](std::string_view file) {
    const std::unique_ptr<Source> source = open(file, {}, context_);
    require_room_for_given(std::string(file), source->description(), context_);
    return io::read_whole(*source, context_);
  };
  pipeline_ = words.pipeline(
      {.matrix = read_matrix,
       .transform = read_transform,
       .table = read_table,
       .read = read_given,
       .describe = [&](std::string_view file) { return open(file, options_for(file), context_)->description(); },
       .open = open_second,
       .create = [&](std::string_view file) { return saving_to(file); }});
  pipeline_ = syntax::crediting_saves(std::move(pipeline_));
  credit_ = syntax::credit_for(pipeline_);
  for (const syntax::FindingFile& wanted : words.finding_files()) {
    check_table_path(wanted.file, settings_.write.overwrite);
    if (std::ranges::any_of(saved_, [&](const fs::path& other) { return is_same_place(wanted.file, other); })) {
      fail<ArgumentError>("the chain writes ", wanted.file, " twice; give each table a name of its own");
    }
    saved_.emplace_back(wanted.file);
    findings_.push_back({wanted});
  }
}

/// The input is read as it is the first time. An NPY file names no axes, so it shares the input's `--axes`.
ReadOptions Worker::options_for(const fs::path& file) const {
  if (!input_.empty() && is_same_place(file, input_)) return settings_.read;
  const std::optional<std::string>& axes = settings_.read.axes;
  if (!axes || lower_case(file.extension().string()) != ".npy") return {};
  return open(file, {}, context_)->description().shape.rank() == axes->size() ? ReadOptions{.axes = axes}
                                                                              : ReadOptions{};
}

Destination Worker::saving_to(const fs::path& file) {
  if (input_.empty())
    fail<ArgumentError>("each input of a batch would be saved under this one name; run them one by one");
  if (std::ranges::any_of(saved_, [&](const fs::path& other) { return is_same_place(file, other); })) {
    fail<ArgumentError>("the chain saves there twice; give each image a name of its own");
  }
  saved_.push_back(file);
  return [this, file](const Description& image) {
    return create(file, image, {.overwrite = settings_.write.overwrite}, context_);
  };
}

std::unique_ptr<Source> Worker::open_input(const Job& job) const {
  if (std::ranges::any_of(saved_, [&](const fs::path& other) { return is_same_place(job.output, other); })) {
    fail<ArgumentError>(job.output.string(),
                        " is both the output and where the chain saves; give each a name of its own");
  }
  if (settings_.output_dir && !settings_.write.overwrite && has_output(job)) {
    fail<FileError>(job.output.string(), ": it exists already; ",
                    is_its_own_output(job) ? "give another --output-dir" : "--skip-existing resumes a batch",
                    ", or --overwrite replaces it");
  }
  return open(job.input, settings_.read, context_);
}

Plan Worker::plan_for(Source& source, const Context& context) const {
  const Pipeline pipeline = resolved(source, pipeline_, context);
  // A pyramid's sink would see that it was given a mask only after writing its first level.
  return {settings_.write.levels.value_or(1) != 1 ? judged(source) : source.description(), pipeline};
}

void Worker::finish(const Job& job, const Plan& plan, Source& source, const Context& context, Done& done) const {
  if (settings_.output_dir) make_folder(job.output.parent_path());
  if (settings_.output_dir && !plan.gives_table() && io::NameTemplate::of(io::local(job.output)) &&
      fs::exists(job.input)) {
    fail<FileError>(job.shown_input(), ": as the name of an output, that would stand for many files; rename it");
  }
  const auto start = std::chrono::steady_clock::now();
  done.report = stream(plan, source, job.output, context);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  // In a batch, each input's notes are its own.
  for (std::string& note : done.report.notes) note.insert(0, input_.empty() ? job.shown_input() + ": " : "");
  add_remarks(done, "note", done.report.notes);
  if (settings_.verbose) done.account = account(job, plan, done.report, taken.count());
}

Done Worker::run(const Job& job, const std::string& label) {
  const std::unique_ptr<Source> source = open_input(job);
  tell(remarks("note", source->notes()));
  const Plan plan = plan_for(*source, ProgressBar(label, source->description().bytes(), settings_).watching(context_));
  tell(remarks("hint", plan.hints()));
  defer_signals();
  Done done;
  finish(job, plan, *source, ProgressBar(label, plan.input().bytes(), settings_).watching(context_), done);
  return done;
}

std::optional<Done> Worker::run_if_small(const Job& job, std::int64_t most_bytes) {
  const std::unique_ptr<Source> source = open_input(job);
  if (source->description().bytes() > most_bytes) return std::nullopt;
  const Context context = context_.with_progress([](double) { check_interrupt(); });
  const Plan plan = plan_for(*source, context);
  if (plan.output().bytes() > most_bytes) return std::nullopt;
  Done done;
  add_remarks(done, "note", source->notes());
  add_remarks(done, "hint", plan.hints());
  finish(job, plan, *source, context, done);
  return done;
}

void Worker::accept(const Job& job, const Done& done) {
  tell(done.remarks);
  if (settings_.verbose) say(done.account);
  collect_findings(job, done.report);
}

void Worker::collect_findings(const Job& job, const Report& report) {
  for (auto& [wanted, rows] : findings_) {
    std::size_t number = 0;
    for (const Finding& finding : report.findings) {
      if (finding.operation != wanted.operation || number++ != wanted.earlier) continue;
      if (input_.empty()) {
        append_rows(rows, job.shown_input(), finding.table);
      } else {
        rows = finding.table;
      }
    }
  }
}

void Worker::write_findings() const {
  for (const auto& [wanted, rows] : findings_) {
    if (!rows.columns.empty()) write_table(wanted.file, rows, settings_.write.overwrite);
  }
}

Report Worker::stream(const Plan& plan, Source& source, const fs::path& output, const Context& context) const {
  if (!plan.gives_table()) {
    return plan.run(source, *create(output, with_made_by(plan.output(), credit_), settings_.write, context), context);
  }
  if (!output.empty()) check_table_path(output, settings_.write.overwrite);
  Report report = plan.tabulate(source, context);
  if (!output.empty() && report.table) write_table(output, *report.table, settings_.write.overwrite);
  return report;
}

/// A batch hears each message once.
void Worker::tell(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    if (!settings_.quiet && told_.insert(line).second) say(line);
  }
}

}  // namespace tamis::cli
