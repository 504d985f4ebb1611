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

/// One job for each input, or for each match of a pattern. Two with the same output are refused.
std::vector<Job> batch_jobs(const Words& inputs, const std::filesystem::path& output_dir,
                            const std::optional<std::string>& format, bool gives_tables);

}  // namespace tamis::cli
