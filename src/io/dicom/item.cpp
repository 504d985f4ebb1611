#include "io/dicom/item.hpp"

#include <dcmtk/dcmdata/dcelem.h>
#include <dcmtk/dcmdata/dcitem.h>
#include <dcmtk/dcmdata/dcspchrs.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/arithmetic.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io::dicom {

using namespace std::string_view_literals;

DcmTagKey key_of(const Tag& tag) { return {tag.group, tag.element}; }

DcmElement* Item::find(const Tag& tag) const {
  const DcmTagKey key = key_of(tag);
  DcmElement* element = nullptr;
  if (index_.empty()) return item_ != nullptr && item_->findAndGetElement(key, element).good() ? element : nullptr;
  const auto found =
      std::partition_point(index_.begin(), index_.end(), [&](const DcmElement* each) { return each->getTag() < key; });
  return found != index_.end() && (*found)->getTag() == key ? *found : nullptr;
}

bool Item::has(const Tag& tag) const {
  DcmElement* const element = find(tag);
  return element != nullptr && !element->isEmpty();
}

std::string Item::string(const Tag& tag) const {
  constexpr Uint32 max_bytes = 8 * mib;
  DcmElement* const element = find(tag);
  if (element == nullptr) return {};
  if (element->getLengthField() > max_bytes) fail_file(*location_, "its DICOM attribute ", tag.name, " is damaged");
  OFString value;
  element->getOFStringArray(value, OFFalse);
  return std::string(trimmed(std::string_view(value.c_str(), value.length()), " \0"sv));
}

std::vector<double> Item::hints(const Tag& tag) const {
  const std::string stated = string(tag);
  std::vector<double> result;
  for (const std::string_view part : split(stated, "\\ ")) {
    const auto number = parse_number<double>(part);
    if (!number || !std::isfinite(*number)) return {};
    result.push_back(*number);
  }
  return result;
}

std::optional<double> Item::hint(const Tag& tag) const {
  const auto values = hints(tag);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::vector<double> Item::numbers(const Tag& tag, std::size_t count) const {
  std::vector<double> result = hints(tag);
  if (result.size() >= count) return result;
  const std::string stated = string(tag);
  if (split(stated, "\\ ").empty()) return {};
  fail_file(*location_, "its DICOM attribute ", tag.name, " is ", quoted_excerpt(stated), "; it must be ",
            count == 1 ? "a number" : text(count, " numbers"));
}

std::vector<std::uint16_t> Item::words(const Tag& tag) const {
  DcmElement* const element = find(tag);
  if (element == nullptr || !element->isLeaf() || element->getLengthField() > mib) return {};
  std::vector<std::uint16_t> result(element->getLengthField() / 2);
  if (result.empty() || element->getPartialValue(result.data(), 0, 2 * result.size()).bad()) return {};
  return result;
}

bool Item::points_to(const Tag& pointer, const Tag& target) const {
  return string(pointer).find(key_of(target).toString().c_str()) != std::string::npos;
}

std::string Item::in_utf8(std::string words) const {
  if (words.empty()) return words;
  DcmSpecificCharacterSet converter;
  OFString converted;
  if (converter.selectCharacterSet(*item_).good() &&
      converter.convertString(words.data(), words.size(), converted).good()) {
    return {converted.c_str(), converted.length()};
  }
  std::ranges::replace_if(
      words, [](unsigned char byte) { return byte > '~' || byte < ' '; }, '?');
  return words;
}

std::optional<double> Item::number(const Tag& tag) const {
  const auto values = numbers(tag, 1);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::vector<Item> Item::items(const Tag& tag) const {
  std::vector<Item> result;
  DcmElement* const sequence = find(tag);
  if (sequence == nullptr || sequence->ident() != EVR_SQ) return result;
  for (DcmObject* item = nullptr; (item = sequence->nextInContainer(item)) != nullptr;) {
    result.emplace_back(static_cast<DcmItem*>(item), location_);
  }
  return result;
}

Item Item::first_item(const Tag& tag) const {
  DcmElement* const sequence = find(tag);
  if (sequence == nullptr || sequence->ident() != EVR_SQ) return {};
  return {static_cast<DcmItem*>(sequence->nextInContainer(nullptr)), location_};
}

}  // namespace tamis::io::dicom
