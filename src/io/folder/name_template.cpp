#include "io/folder/name_template.hpp"

#include <regex.h>

#include <algorithm>
#include <memory>

#include "io/metadata/words.hpp"
#include "io/store/listing.hpp"

namespace tamis::io {

namespace {

/// The width in "", "3", "03" or, if it `may_end_in_d`, "03d".
std::optional<std::size_t> width_in(std::string_view words, bool may_end_in_d) {
  if (may_end_in_d && words.ends_with('d')) words.remove_suffix(1);
  if (words.empty()) return 0;
  const auto width = parse_number<std::uint64_t>(words);
  return width && *width < 20 ? width : std::nullopt;
}

bool is_letter_after_percent(std::string_view rest) {
  return !rest.empty() && lower_case(rest)[0] >= 'a' && lower_case(rest)[0] <= 'z';
}

}  // namespace

/// A percent sign counts only in %d and %03d, so 50%done and a%20dog are plain names.
std::vector<NameTemplate::Part> NameTemplate::parts_of(std::string_view name) {
  std::vector<Part> parts;
  while (!name.empty()) {
    const std::size_t end = name.find(name[0] == '{' ? '}' : 'd');
    const std::string inside = end == std::string_view::npos || end == 0 ? "?" : lower_case(name.substr(1, end - 1));
    std::optional<std::size_t> digits;
    if (name[0] == '{' && inside.find_first_of("tcz") == 0 && (inside.size() == 1 || inside[1] == ':')) {
      digits = width_in(inside.substr(std::min<std::size_t>(inside.size(), 2)), true);
    } else if (name[0] == '%' && (inside.empty() ? !is_letter_after_percent(name.substr(2)) : inside[0] == '0')) {
      digits = width_in(inside, false);
    }
    if (digits) {
      parts.push_back({name[0] == '{' ? inside[0] : counter, *digits});
    } else {
      if (parts.empty() || parts.back().axis != 0) parts.emplace_back();
      parts.back().text += name[0];
    }
    name.remove_prefix(digits ? end + 1 : 1);
  }
  return parts;
}

std::optional<NameTemplate> NameTemplate::of(const Location& name) {
  if (name.key().find_first_of("{%") == std::string::npos) return std::nullopt;
  std::optional<NameTemplate> found;
  std::string rest;
  for (Location at = name; at != at.parent() && at.is_missing(); at = at.parent()) {
    rest = text(at.filename(), rest.empty() ? "" : "/", rest);
    if (std::ranges::any_of(parts_of(at.filename()), &Part::axis)) found = NameTemplate(name, at.parent(), rest);
  }
  return found;
}

NameTemplate::NameTemplate(const Location& name, Location folder, std::string_view rest)
    : folder_(std::move(folder)), parts_(parts_of(rest)) {
  for (const char axis : {'t', 'c', 'z', counter}) {
    if (std::ranges::count(parts_, axis, &Part::axis) > 0) axes_ += axis;
  }
  if (std::ranges::count(parts_, counter, &Part::axis) + std::ssize(axes_) > 2 && axes_.ends_with(counter)) {
    fail<ArgumentError>(
        name.name(),
        ": beside another field, %d does not say what it counts; write {t}, {c} or {z}, or with zeros {z:03}");
  }
}

std::string NameTemplate::spelled(const Words& words) const {
  std::string name;
  for (const Part& part : parts_) {
    const std::string& word = part.axis != 0 ? words.at(part.axis) : part.text;
    name.append(part.digits - std::min(part.digits, word.size()), '0').append(word);
  }
  return name;
}

/// Each field is a group, and so is each star.
std::string NameTemplate::expression() const {
  std::string result = "(^|/)";
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (part.axis == 'c' && part.digits == 0) {
      result += "([^/_.]+)";
    } else if (part.axis != 0) {
      result += text("([0-9]{", std::max<std::size_t>(part.digits, 1), ",})");
    }
    for (std::size_t k = 0; k < part.text.size(); ++k) {
      const char sign = part.text[k];
      if (sign == '*') {
        // It must leave a field all its digits.
        result += k + 1 == part.text.size() && i + 1 < parts_.size() ? "([^/]*[^/0-9])?" : "([^/]*)";
      } else if (sign == '?') {
        result += "[^/]";
      } else {
        result.append(std::string_view(R"(.[\(){+|^$)").find(sign) != std::string_view::npos ? "\\" : "")
            .append(1, sign);
      }
    }
  }
  return result + '$';
}

std::vector<NameTemplate::Match> NameTemplate::matches() const {
  std::string pattern;
  std::string groups = "  ";
  for (const Part& part : parts_) {
    pattern += part.axis != 0 ? "*" : part.text;
    groups += part.axis != 0 ? std::string(1, part.axis) : std::string(std::ranges::count(part.text, '*'), ' ');
  }
  std::ranges::replace_if(
      pattern, [](char sign) { return sign == '[' || sign == '\\'; }, '?');
  regex_t compiled{};
  if (regcomp(&compiled, expression().c_str(), REG_EXTENDED) != 0) fail_file(folder_, "the pattern cannot be matched");
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);

  std::vector<Match> found;
  std::vector<regmatch_t> spans(groups.size());
  for (const Location& file : list_entries(folder_ / pattern)) {
    if (regexec(&compiled, file.key().c_str(), spans.size(), spans.data(), 0) != 0) continue;
    Words words;
    bool fits = true;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (groups[i] == ' ') continue;
      const std::string word = file.key().substr(spans[i].rm_so, spans[i].rm_eo - spans[i].rm_so);
      // An axis that has two fields is at one place in both.
      const std::string& first = words.emplace(groups[i], word).first->second;
      const auto number = parse_number<std::uint64_t>(word);
      fits = fits && (first == word || (number && number == parse_number<std::uint64_t>(first)));
    }
    if (fits) found.emplace_back(file, std::move(words));
  }
  return found;
}

}  // namespace tamis::io
