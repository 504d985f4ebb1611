#include "io/nd2/variant.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>

#include "io/metadata/encoding.hpp"
#include "io/metadata/words.hpp"
#include "io/metadata/xml.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/codec.hpp"

namespace tamis::io::nd2 {

namespace {

/// Each value begins with one of these, the length of its name, and that name in UTF-16.
enum class Kind : std::uint8_t { flag = 1, i32, u32, i64, u64, real, pointer, words, bytes, level = 11, deflated = 76 };

/// Most of a tree is the text and the tables of devices, which are not worth converting.
constexpr std::array<std::string_view, 5> wanted_arrays{"sDescription", "dPosName", "pPosName", "pItemValid",
                                                        "pPeriodValid"};

class BinaryReader {
 public:
  explicit BinaryReader(const Location& location) : location_(location) {}

  void read_tree(std::string_view bytes, pugi::xml_node parent) {
    if (static_cast<Kind>(bytes[0]) != Kind::deflated) return read_value(bytes, parent, 0);
    take(bytes, 12);
    uLongf size = std::min(std::ssize(bytes) * best_deflate_ratio, Chunks::max_bytes);
    const Buffer inflated = make_buffer(size);
    if (uncompress(reinterpret_cast<Bytef*>(inflated.get()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                   bytes.size()) != Z_OK) {
      refuse();
    }
    bytes = {reinterpret_cast<const char*>(inflated.get()), size};
    read_value(bytes, parent, 0);
  }

 private:
  [[noreturn]] void refuse() const { fail_file(location_, "its ND2 metadata is truncated or damaged"); }

  std::string_view take(std::string_view& bytes, std::uint64_t count) const {
    if (count > bytes.size()) refuse();
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  template <class Number>
  Number take_number(std::string_view& bytes) const {
    return load<Number>(take(bytes, sizeof(Number)).data(), std::endian::little);
  }

  void read_value(std::string_view& bytes, pugi::xml_node parent, int depth) {
    if (depth > Variant::max_depth || ++values_ > Variant::max_values)
      fail_file(location_, "its ND2 metadata has too many values, or is nested too deeply");
    const std::size_t size_before = bytes.size();
    const auto kind = take_number<Kind>(bytes);
    // The names are identifiers, in ASCII.
    std::string name(take_number<std::uint8_t>(bytes), '\0');
    for (char& letter : name) letter = static_cast<char>(take_number<std::uint16_t>(bytes));
    pugi::xml_node node = parent.append_child(name.c_str());
    const bool is_wanted = std::ranges::find(wanted_arrays, name.c_str()) != wanted_arrays.end();
    const auto set = [&](double number) { node.append_attribute("value") = number_text(number).c_str(); };
    switch (kind) {
      case Kind::flag: return set(take_number<std::uint8_t>(bytes));
      case Kind::i32: return set(take_number<std::int32_t>(bytes));
      case Kind::u32: return set(take_number<std::uint32_t>(bytes));
      case Kind::i64: return set(static_cast<double>(take_number<std::int64_t>(bytes)));
      case Kind::u64:
      case Kind::pointer: return set(static_cast<double>(take_number<std::uint64_t>(bytes)));
      case Kind::real: return set(take_number<double>(bytes));
      case Kind::words: {
        const std::string_view start = bytes;
        std::size_t length = 0;
        while (take_number<std::uint16_t>(bytes) != 0) length += 2;
        if (is_wanted && length > 0)
          node.append_attribute("value") = decoded(start.substr(0, length), "UTF-16LE").c_str();
        return;
      }
      case Kind::bytes: {
        const std::string_view flags = take(bytes, take_number<std::uint64_t>(bytes));
        if (!is_wanted) return;
        if ((values_ += std::ssize(flags)) > Variant::max_values) refuse();
        for (const char flag : flags) node.append_child("item").append_attribute("value") = flag != 0;
        return;
      }
      case Kind::level: {
        // Its length counts from its first byte, and leaves out the table of offsets that follows.
        const std::uint64_t count = take_number<std::uint32_t>(bytes);
        const auto length = take_number<std::uint64_t>(bytes);
        std::string_view inside = take(bytes, length - (size_before - bytes.size()));
        take(bytes, 8 * count);
        for (std::uint64_t i = 0; i < count && !inside.empty(); ++i) read_value(inside, node, depth + 1);
        return;
      }
      default: refuse();
    }
  }

  const Location& location_;
  std::int64_t values_ = 0;
};

}  // namespace

Variant::Variant(const Chunks& chunks, std::string name) {
  std::string bytes = chunks.content(name);
  if (bytes.empty()) bytes = chunks.content(name.erase(name.find("LV"), 2));
  if (bytes.empty()) return;
  if (!bytes.starts_with('<')) {
    BinaryReader(chunks.file().location()).read_tree(bytes, document_);
    root_ = document_.first_child();
  } else if (document_.load_buffer(bytes.data(), bytes.size())) {
    root_ = document_.document_element().first_child();
  } else {
    fail_file(chunks.file().location(), "its ND2 metadata is truncated or damaged");
  }
}

std::optional<double> number_in(const pugi::xml_node& parent, const char* name) {
  return finite_number(text_in(parent, name));
}

std::string text_in(const pugi::xml_node& parent, const char* name) {
  return parent.child(name).attribute("value").value();
}

std::int64_t count_in(const pugi::xml_node& parent, const char* name) {
  const double number = number_in(parent, name).value_or(0);
  return number >= 0 && number < 0x1p32 && number == std::trunc(number) ? static_cast<std::int64_t>(number) : 0;
}

}  // namespace tamis::io::nd2
