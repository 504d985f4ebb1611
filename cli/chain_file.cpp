#include "chain_file.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "io/metadata/encoding.hpp"
#include "io/metadata/words.hpp"
#include "io/store/input_file.hpp"
#include "io/store/local.hpp"
#include "io/store/url.hpp"
#include "text/operations.hpp"

namespace tamis::cli {

namespace {

constexpr std::int64_t largest_chain_bytes = 64 * kib;

/// Takes a word off the front of `line`.
std::string take_word(std::string_view& line) {
  for (const std::string_view sign : {"\u2013", "\u2014", "\u2018", "\u201C"}) {
    if (line.starts_with(sign))
      fail<ArgumentError>("a word processor has put in ", sign, "; type plain dashes and quotes");
  }
  std::string word;
  if (const char* const home = std::getenv("HOME"); home != nullptr && line.starts_with("~/")) {
    word = home;
    line.remove_prefix(1);
  }
  while (!line.empty() && blanks.find(line[0]) == std::string_view::npos) {
    const bool is_quoted = line[0] == '"' || line[0] == '\'';
    const std::size_t end = is_quoted ? line.find(line[0], 1) : 0;
    if (end == std::string_view::npos) fail<ArgumentError>("a quote is not closed");
    word += is_quoted ? line.substr(1, end - 1) : line.substr(0, 1);
    line.remove_prefix(end + 1);
  }
  if (io::is_url(word) || io::is_url(word.substr(word.find('=') + 1))) {
    fail<ArgumentError>("no file makes Tamis contact a server; give a URL on the command line");
  }
  return word;
}

class ChainReader {
 public:
  void read(std::string_view line) {
    bool is_first = !goes_on_;
    goes_on_ = false;
    for (line = trimmed(line); !line.empty() && line[0] != '#'; line = trimmed(line)) {
      goes_on_ = line == "\\";
      if (goes_on_) return;
      std::string word = take_word(line);
      if (words_.empty() && word == "tamis") continue;
      if (is_first && word != "then" && !syntax::looks_like_option(word)) begin_operation(word);
      has_operation_ = has_operation_ || syntax::find_operation(word) != nullptr;
      words_.push_back(std::move(word));
      is_first = false;
    }
  }

  std::vector<std::string> words() && { return std::move(words_); }

 private:
  void begin_operation(const std::string& name) {
    if (syntax::find_operation(name) == nullptr) {
      const std::string nearest = syntax::suggestion(name, syntax::operation_names());
      fail<ArgumentError>(
          io::quoted_excerpt(name), " is not an operation",
          nearest.empty() ? "; a line begins with one, with an option, or with # for a comment" : nearest);
    }
    if (has_operation_ && words_.back() != "then") words_.emplace_back("then");
  }

  std::vector<std::string> words_;
  bool has_operation_ = false;
  /// The line before ended in a backslash.
  bool goes_on_ = false;
};

}  // namespace

std::vector<std::string> chain_words(std::string_view content) {
  ChainReader reader;
  for (int number = 1; !content.empty(); ++number) {
    const std::size_t end = std::min(content.find_first_of("\r\n"), content.size());
    try {
      reader.read(content.substr(0, end));
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("line ", number, ": ", error);
    }
    content.remove_prefix(std::min(end + (content.substr(end).starts_with("\r\n") ? 2 : 1), content.size()));
  }
  return std::move(reader).words();
}

std::vector<std::string> read_chain(std::string_view file) {
  const io::InputFile input(io::local(file));
  const std::string content = io::decoded_text(input.read_text(0, largest_chain_bytes));
  if (content.find('\0') != std::string::npos) {
    fail<ArgumentError>("it is not text; the file with the chain comes first: tamis run FILE INPUT OUTPUT");
  }
  if (input.size() > largest_chain_bytes)
    fail<ArgumentError>("a chain may have at most ", readable_bytes(largest_chain_bytes));
  return chain_words(content);
}

}  // namespace tamis::cli
