// Names that are URLs.
#pragma once

#include <string>
#include <string_view>

namespace tamis::io {

/// Whether it begins with https://, http:// or s3://, in any letter case.
bool is_url(std::string_view name);

/// The parts of `scheme://user_info@authority/path?query`, as they are written.
struct Url {
  explicit Url(std::string_view whole);

  /// Such as "https://example.org:8443".
  [[nodiscard]] std::string origin() const { return scheme + "://" + authority; }

  /// In lower case.
  std::string scheme;
  std::string user_info;
  std::string authority;
  /// With its first slash. It may be empty.
  std::string path;
  std::string query;
};

/// A name as it may be shown or stored: a URL loses its user, its password and its query, which may be a token.
std::string without_credentials(std::string_view name);

/// With %XX for all but letters, digits, `-._~` and the signs that are `kept`.
std::string url_encoded(std::string_view words, std::string_view kept);

}  // namespace tamis::io
