#include "io/store/url.hpp"

#include <algorithm>

#include "core/ascii.hpp"

namespace tamis::io {

namespace {

/// Where the user and the password end, or 0. A password with a slash in it shows as a port that is no number.
std::size_t end_of_user_info(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  const std::size_t start = authority.rfind('@') + 1;
  const std::size_t colon = authority.find(':', start);
  const bool is_cut_short =
      colon != std::string_view::npos && authority[start] != '[' &&
      (colon + 1 == authority.size() || authority.find_first_not_of("0123456789", colon + 1) != std::string_view::npos);
  return is_cut_short ? rest.rfind('@') + 1 : start;
}

}  // namespace

bool is_url(std::string_view name) {
  const std::string start = lower_case(name.substr(0, 8));
  return start.starts_with("https://") || start.starts_with("http://") || start.starts_with("s3://");
}

Url::Url(std::string_view whole) : scheme(lower_case(whole.substr(0, whole.find(':')))) {
  std::string_view rest = whole.substr(scheme.size() + 3);
  if (const std::size_t end = end_of_user_info(rest); end > 0) {
    user_info = rest.substr(0, end - 1);
    rest.remove_prefix(end);
  }
  // All that follows a bucket is the key.
  if (scheme != "s3") {
    rest = rest.substr(0, rest.find('#'));
    if (const std::size_t mark = rest.find('?'); mark != std::string_view::npos) query = rest.substr(mark + 1);
    rest = rest.substr(0, rest.find('?'));
  }
  authority = rest.substr(0, rest.find('/'));
  path = rest.substr(authority.size());
}

std::string without_credentials(std::string_view name) {
  if (!is_url(name)) return std::string(name);
  const Url url(name);
  return url.origin() + url.path;
}

std::string url_encoded(std::string_view words, std::string_view kept) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
  std::string result;
  for (const char sign : words) {
    const auto code = static_cast<unsigned char>(sign);
    if (plain.find(sign) != std::string_view::npos || kept.find(sign) != std::string_view::npos) {
      result += sign;
    } else {
      result += {'%', hex[code / 16], hex[code % 16]};
    }
  }
  return result;
}

}  // namespace tamis::io
