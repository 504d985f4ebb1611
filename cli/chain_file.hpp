// A chain that is kept in a text file, for `tamis run`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tamis::cli {

/// The words of its text, with `then` before each line that begins an operation. Quotes, `#`, `~/` and a backslash at
/// the end of a line work as in a shell; nothing else does.
std::vector<std::string> chain_words(std::string_view content);

std::vector<std::string> read_chain(std::string_view file);

}  // namespace tamis::cli
