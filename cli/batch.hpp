// Which file becomes which.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/store/url.hpp"
#include "settings.hpp"

namespace tamis::cli {

struct Job {
  /// Without the credentials that a URL may have.
  [[nodiscard]] std::string shown_input() const { return io::without_credentials(input.native()); }

  std::filesystem::path input;
  std::filesystem::path output;
};

/// Outputs appear only when they are whole, so such a job has been done.
bool has_output(const Job& job);
bool is_its_own_output(const Job& job);

/// The files that match, in natural order. A name that matches nothing stays as it is, and fails as a job of its own.
std::vector<std::filesystem::path> matches(const std::filesystem::path& pattern);

/// A job for each input and each match of a pattern, into `output_dir`. The matches keep their folders from the first
/// wildcard on. If two outputs would then be one, all keep theirs from the folder that they share. It refuses outputs
/// that are one even so.
std::vector<Job> batch_jobs(const Words& inputs, const std::filesystem::path& output_dir,
                            const std::optional<std::string>& format, bool gives_tables);

}  // namespace tamis::cli
