// `--skip-existing`
#pragma once

#include <string_view>
#include <vector>

#include "batch.hpp"

namespace tamis::cli {

/// Takes out the jobs whose outputs exist. An input is not its own result, though.
std::vector<Job> take_finished(std::vector<Job>& jobs);

/// Says which of their outputs cannot be opened, or state that something other than `credit` made them.
void tell_of_strangers(const std::vector<Job>& finished, std::string_view credit, const Context& context);

}  // namespace tamis::cli
