#include "resume.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include "core/fail.hpp"
#include "core/made_by.hpp"
#include "core/resources.hpp"
#include "io/metadata/words.hpp"
#include "output.hpp"

namespace tamis::cli {

namespace {

/// Why an output is not what this run would write. Empty if it may be.
std::string doubt_about(const std::filesystem::path& output, std::string_view credit, const Context& context) {
  try {
    const std::string stated = made_by(open(output, {}, context)->description());
    // A format may have cut it short.
    const bool is_cut = stated.ends_with(" ...)") && credit.starts_with(stated.substr(0, stated.rfind(' ')));
    return stated.empty() || stated == credit || is_cut ? "" : "was made by " + stated;
  } catch (const Error&) {
    return "cannot be read";
  }
}

}  // namespace

std::vector<Job> take_finished(std::vector<Job>& jobs) {
  const auto finished = std::stable_partition(
      jobs.begin(), jobs.end(), [](const Job& job) { return !has_output(job) || is_its_own_output(job); });
  std::vector<Job> taken(finished, jobs.end());
  jobs.erase(finished, jobs.end());
  return taken;
}

void tell_of_strangers(const std::vector<Job>& finished, std::string_view credit, const Context& context) {
  std::vector<std::string> doubts(finished.size());
  thread_pool(context).for_each(std::ssize(finished), [&](std::int64_t i) {
    const std::string doubt = doubt_about(finished[i].output, credit, context);
    if (!doubt.empty()) doubts[i] = text(finished[i].output.string(), ' ', doubt);
  });
  std::erase(doubts, "");
  if (doubts.empty()) return;
  say(text("tamis: note: of the outputs that are skipped, ", io::first_few(doubts),
           "; delete them to have them made again\n"));
}

}  // namespace tamis::cli
