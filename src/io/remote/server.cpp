#include "io/remote/server.hpp"

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

#include "core/fail.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io::remote {

namespace {

/// The first of these that is set.
std::string variable(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    if (value != nullptr && !trimmed(value).empty()) return std::string(trimmed(value));
  }
  return {};
}

long number_variable(const char* name, long least, long most, long usual) {
  const std::string word = variable({name});
  const std::int64_t number = word.empty() ? usual : parse_number<std::int64_t>(word).value_or(least - 1);
  if (number < least || number > most) {
    fail<ArgumentError>(name, " is ", quoted_excerpt(word), "; it must be a whole number from ", least, " to ", most);
  }
  return number;
}

/// It becomes a part of a host's name, and so must not be able to end that.
bool is_plain_name(std::string_view name) { return !name.empty() && url_encoded(name, "") == name; }

void find_bucket(const std::string& bucket, const std::string& region, Server& server) {
  if (const std::string stated = variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}); !stated.empty()) {
    if (!is_url(stated) || Url(stated).scheme == "s3") {
      fail<ArgumentError>("AWS_ENDPOINT_URL must begin with https:// or http://");
    }
    const Url endpoint(stated);
    const std::string_view folder = trimmed(endpoint.path, "/");
    server.origin = endpoint.origin();
    server.prefix = text(folder.empty() ? "" : "/", folder, '/', bucket);
    return;
  }
  const std::string host =
      text("s3.", region, region.empty() ? "" : ".", "amazonaws.com", region.starts_with("cn-") ? ".cn" : "");
  // Amazon's certificate covers only one more part of a name.
  const bool fits_host = bucket.find_first_of("._") == std::string::npos && lower_case(bucket) == bucket;
  server.origin = fits_host ? text("https://", bucket, '.', host) : "https://" + host;
  if (!fits_host) server.prefix = '/' + bucket;
}

void take_keys(const std::string& region, Server& server) {
  const std::string is_unsigned = lower_case(variable({"AWS_NO_SIGN_REQUEST"}));
  if (is_unsigned == "1" || is_unsigned == "yes" || is_unsigned == "true") return;
  server.user = variable({"AWS_ACCESS_KEY_ID"});
  server.password = variable({"AWS_SECRET_ACCESS_KEY"});
  if (server.user.empty() != server.password.empty()) {
    fail<ArgumentError>("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both, or neither");
  }
  if (server.user.empty()) return;
  server.signature = text("aws:amz:", region.empty() ? "us-east-1" : region, ":s3");
  // The SHA-256 of a request's body, which is empty.
  server.headers.emplace_back("x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  if (const std::string token = variable({"AWS_SESSION_TOKEN"}); !token.empty()) {
    server.headers.push_back("x-amz-security-token: " + token);
  }
}

}  // namespace

Server::Server(const Url& url) : authorities(variable({"CURL_CA_BUNDLE", "SSL_CERT_FILE"})) {
  timeout_seconds = number_variable("TAMIS_HTTP_TIMEOUT", 1, 3600, timeout_seconds);
  retries = number_variable("TAMIS_HTTP_RETRIES", 0, 20, retries);
  if (url.scheme != "s3") {
    if (url.authority.empty()) fail<ArgumentError>(url.origin(), url.path, ": the URL names no host");
    origin = url.origin();
    query = url.query;
    const std::size_t colon = url.user_info.find(':');
    user = percent_decoded(url.user_info.substr(0, colon));
    if (colon != std::string::npos) password = percent_decoded(url.user_info.substr(colon + 1));
    return;
  }
  if (!url.user_info.empty() || !is_plain_name(url.authority)) {
    fail<ArgumentError>(url.origin(), url.path,
                        ": only a bucket's name may follow s3://; keys go in AWS_ACCESS_KEY_ID and "
                        "AWS_SECRET_ACCESS_KEY, and another host in AWS_ENDPOINT_URL");
  }
  const std::string region = variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (!region.empty() && !is_plain_name(region)) {
    fail<ArgumentError>("AWS_REGION is ", quoted_excerpt(region), "; it must be a name such as eu-west-1");
  }
  if (const std::string own = variable({"AWS_CA_BUNDLE"}); !own.empty()) authorities = own;
  find_bucket(url.authority, region, *this);
  take_keys(region, *this);
}

}  // namespace tamis::io::remote
