#include "core/made_by.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "tamis/context.hpp"

namespace tamis {

namespace {

constexpr std::string_view made_by_start = "Tamis ";

/// No header has to escape it.
bool is_plain_sign(char sign) { return sign >= ' ' && sign <= '~' && sign != '\\'; }

std::string cut_to(std::string words, std::size_t most) {
  constexpr std::string_view ending = " ...)";
  if (words.size() > most) words.replace(words.rfind(' ', most - ending.size()), std::string::npos, ending);
  return words;
}

}  // namespace

std::string made_by_words(std::string_view chain) {
  std::string words = text(made_by_start, version(), " (", chain, ')');
  std::ranges::replace_if(
      words, [](char sign) { return !is_plain_sign(sign); }, '?');
  return cut_to(std::move(words), longest_made_by);
}

bool is_made_by(std::string_view words) {
  return words.starts_with(made_by_start) && words.find_first_of("0123456789") == made_by_start.size() &&
         words.ends_with(')') && words.size() <= longest_made_by && std::ranges::all_of(words, is_plain_sign);
}

Record made_by_record(std::string_view words) {
  return {"Tamis", "made by", std::string(words), {true, true, true, true, true}};
}

std::string made_by(const Description& image, std::size_t most) {
  const Record kind = made_by_record("");
  const Record* const record = image.records.find(kind.format, kind.key);
  return record != nullptr && is_made_by(record->value) ? cut_to(record->value, most) : "";
}

Description with_made_by(Description image, std::string_view words) {
  if (words.empty()) return image;
  Record latest = made_by_record(words);
  std::vector<Record> records(image.records.all().begin(), image.records.all().end());
  std::erase_if(records, [&](const Record& each) { return each.format == latest.format && each.key == latest.key; });
  records.push_back(std::move(latest));
  image.records = Records(std::move(records));
  return image;
}

}  // namespace tamis
