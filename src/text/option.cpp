#include "text/option.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace tamis::syntax {

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '.' && (word[1] < '0' || word[1] > '9');
}

void take_option(const Usage& usage, std::span<const std::string_view>& words, std::vector<Given>& given) {
  const bool joined = words.front().size() > usage.name.size();
  std::string_view value = joined ? words.front().substr(usage.name.size() + 1) : "";
  words = words.subspan(1);
  if (usage.value.empty()) {
    if (joined) fail<ArgumentError>(usage.name, " takes no value");
  } else {
    if (!joined && !words.empty() && !words.front().starts_with("--") && words.front() != "then") {
      value = words.front();
      words = words.subspan(1);
    }
    if (value.empty()) fail<ArgumentError>(usage.name, " needs a value: ", usage.name, ' ', usage.value);
  }
  const auto earlier = std::ranges::find(given, &usage, &Given::usage);
  const bool is_repeated = earlier != given.end();
  if (usage.takes_several) {
    Words& more = is_repeated ? earlier->more : given.emplace_back(Given{&usage, value}).more;
    if (is_repeated) more.push_back(value);
    for (; !words.empty() && !looks_like_option(words.front()) && words.front() != "then"; words = words.subspan(1)) {
      more.push_back(words.front());
    }
  } else if (!is_repeated) {
    given.push_back({&usage, value});
  } else if (earlier->word != value) {
    fail<ArgumentError>(usage.name, " is given twice, as ", earlier->word, " and as ", value, "; give it once");
  }
}

void naming_option(const Given& given, const std::function<void()>& set) {
  try {
    set();
  } catch (const ArgumentError& error) {
    fail<ArgumentError>(given.usage->name, ' ', given.word, ": ", error);
  }
}

}  // namespace tamis::syntax
