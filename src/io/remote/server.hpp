// The one server that a URL leads to, and how to talk to it. The user says all of it: by the URL, or the environment.
#pragma once

#include <string>
#include <vector>

#include "io/store/url.hpp"

namespace tamis::io::remote {

struct Server {
  /// It reads the environment, and contacts nothing.
  explicit Server(const Url& url);

  [[nodiscard]] bool has_credentials() const { return !user.empty() || !password.empty() || !query.empty(); }

  /// Such as "https://example.org:8443". Every request goes there.
  std::string origin;
  /// What comes between that and the URL's path, which is a bucket's name or nothing.
  std::string prefix;
  /// It goes with every request.
  std::string query;
  /// For S3, the name of the key and its secret.
  std::string user;
  std::string password;
  /// libcurl's words for the signature that S3 wants. Empty for none.
  std::string signature;
  std::vector<std::string> headers;
  /// A file of the authorities to trust in place of the system's.
  std::string authorities;
  /// For how long it may be silent, and how often a request is repeated.
  long timeout_seconds = 30;
  long retries = 5;
};

}  // namespace tamis::io::remote
