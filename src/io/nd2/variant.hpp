// Nikon's trees of named values. Version 2 of ND2 stores them as XML, and version 3 in a binary form.
#pragma once

#include <cstdint>
#include <optional>
#include <pugixml.hpp>
#include <string>

#include "io/nd2/chunks.hpp"

namespace tamis::io::nd2 {

/// In the form of the XML, where a leaf has the attribute `value`.
class Variant {
 public:
  static constexpr int max_depth = 100;
  static constexpr std::int64_t max_values = 1'000'000;

  /// `name` is that of the chunk in version 3. The tree is empty if there is none.
  Variant(const Chunks& chunks, std::string name);

  [[nodiscard]] pugi::xml_node root() const { return root_; }

 private:
  pugi::xml_document document_;
  pugi::xml_node root_;
};

/// These take a child by its name.
std::optional<double> number_in(const pugi::xml_node& parent, const char* name);
std::string text_in(const pugi::xml_node& parent, const char* name);
/// 0 if it is absent, or is no whole number of 32 bits.
std::int64_t count_in(const pugi::xml_node& parent, const char* name);

}  // namespace tamis::io::nd2
