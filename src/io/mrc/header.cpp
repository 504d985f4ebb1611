#include "io/mrc/header.hpp"

#include <algorithm>

#include "core/ascii.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io {

MrcHeader::MrcHeader(std::string_view bytes) : bytes_(bytes.substr(0, size)) {
  // Old files have no machine stamp, and some have a wrong one, so small numbers are asked first.
  const auto looks_right = [&](std::endian order) {
    return load<std::uint32_t>(&bytes_[mode], order) < 256 && load<std::uint32_t>(&bytes_[axis_numbers], order) < 256;
  };
  if (looks_right(std::endian::big) && (!looks_right(std::endian::little) || bytes_[machine_stamp] == 0x11)) {
    order_ = std::endian::big;
  }
}

std::string_view MrcHeader::bytes(Field field, std::size_t count) const {
  return std::string_view(bytes_).substr(field, count);
}

std::int16_t MrcHeader::short_integer(Field field) const { return load<std::int16_t>(&bytes_[field], order_); }

std::int32_t MrcHeader::integer(Field field, std::size_t i) const {
  return load<std::int32_t>(&bytes_[field + 4 * i], order_);
}

double MrcHeader::real(Field field, std::size_t i) const {
  return intended_value(load<float>(&bytes_[field + 4 * i], order_));
}

std::vector<std::string> MrcHeader::labels() const {
  std::vector<std::string> lines;
  for (std::int32_t i = 0; i < std::min(integer(label_count), most_labels); ++i) {
    std::string_view line = std::string_view(bytes_).substr(first_label + i * label_bytes, label_bytes);
    line = line.substr(0, line.find('\0'));
    if (!trimmed(line).empty()) lines.emplace_back(line.substr(0, line.find_last_not_of(blanks) + 1));
  }
  return lines;
}

bool MrcHeader::is_standard() const {
  // The year and a digit. Older files may have anything there.
  return integer(version) >= first_standard_version && integer(version) < 30000;
}

void MrcHeader::set_integer(Field field, std::int32_t value, std::size_t i) {
  store(&bytes_[field + 4 * i], value, order_);
}

void MrcHeader::set_real(Field field, double value, std::size_t i) {
  store(&bytes_[field + 4 * i], static_cast<float>(value), order_);
}

void MrcHeader::add_label(std::string_view words) {
  const std::int32_t count = integer(label_count);
  if (count >= most_labels) return;
  std::string line(words);
  line.resize(label_bytes, ' ');
  bytes_.replace(first_label + count * label_bytes, label_bytes, line);
  set_integer(label_count, count + 1);
}

}  // namespace tamis::io
