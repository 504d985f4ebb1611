#include "io/remote/transfer.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <string_view>
#include <utility>

#include "core/fail.hpp"
#include "io/metadata/words.hpp"
#include "tamis/context.hpp"

namespace tamis::io::remote {

namespace {

constexpr int max_redirections = 5;
/// Each of these has taken the whole time-out.
constexpr int max_timeouts = 2;
/// A server that sends less than this in a second counts as silent.
constexpr long least_bytes_per_second = 64;
/// A longer page of an error is not waited for.
constexpr std::size_t error_page_bytes = 16 << 10;

bool may_pass(CURLcode result, long status) {
  constexpr std::array results{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR,
                               CURLE_OPERATION_TIMEDOUT,   CURLE_PARTIAL_FILE,    CURLE_GOT_NOTHING,
                               CURLE_SEND_ERROR,           CURLE_RECV_ERROR,      CURLE_HTTP2,
                               CURLE_HTTP2_STREAM};
  constexpr std::array<long, 6> statuses{408, 429, 500, 502, 503, 504};
  return result == CURLE_OK ? std::ranges::count(statuses, status) > 0 : std::ranges::count(results, result) > 0;
}

template <class Value>
Value info_of(CURL* handle, CURLINFO key) {
  Value value{};
  curl().easy_getinfo(handle, key, &value);
  return value;
}

/// libcurl's longer messages may quote a URL, so only its fixed ones are used.
std::string words_for(CURLcode result, const Server& server) {
  if (result == CURLE_OPERATION_TIMEDOUT) {
    return text("it timed out after ", server.timeout_seconds, " s, which TAMIS_HTTP_TIMEOUT sets");
  }
  if (result == CURLE_PEER_FAILED_VERIFICATION) {
    return "the server's certificate is not trusted; CURL_CA_BUNDLE may name a file with its authority";
  }
  return curl().easy_strerror(result);
}

}  // namespace

Transfer::Transfer(const Server& server, Request request, std::int64_t& kept_bytes)
    : server_(server),
      request_(std::move(request)),
      kept_bytes_(kept_bytes),
      url_(text(server.origin, request_.path, server.query.empty() ? "" : "?", server.query)) {
  for (const std::string& header : server.headers) {
    headers_.reset(curl().slist_append(headers_.release(), header.c_str()));
  }
}

CURL* Transfer::begin() {
  response_ = {};
  has_heard_enough_ = false;
  handle_.reset(curl().easy_init());
  const auto set = [&](CURLoption option, auto value) { curl().easy_setopt(handle_.get(), option, value); };
  set(CURLOPT_URL, url_.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, text("tamis/", version()).c_str());
  set(CURLOPT_HTTPHEADER, headers_.get());
  if (!request_.range.empty()) set(CURLOPT_RANGE, request_.range.c_str());
  if (!server_.user.empty() || !server_.password.empty()) {
    set(CURLOPT_USERNAME, server_.user.c_str());
    set(CURLOPT_PASSWORD, server_.password.c_str());
  }
  if (!server_.signature.empty()) set(CURLOPT_AWS_SIGV4, server_.signature.c_str());
  if (!server_.authorities.empty()) set(CURLOPT_CAINFO, server_.authorities.c_str());
  // Beside a folder of authorities, their file would be parsed again for each connection, which takes 30 ms or so.
  if (!server_.authorities.empty() || info_of<const char*>(handle_.get(), CURLINFO_CAINFO) != nullptr) {
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, server_.timeout_seconds);
  set(CURLOPT_LOW_SPEED_TIME, server_.timeout_seconds);
  set(CURLOPT_LOW_SPEED_LIMIT, least_bytes_per_second);
  set(CURLOPT_BUFFERSIZE, 128L << 10);
  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &on_body);
  set(CURLOPT_WRITEDATA, this);
  return handle_.get();
}

std::size_t Transfer::on_header(char* line, std::size_t /*size*/, std::size_t count, void* transfer) noexcept {
  Response& response = static_cast<Transfer*>(transfer)->response_;
  const std::string_view header(line, count);
  const std::size_t colon = header.find(':');
  try {
    const std::string name = lower_case(header.substr(0, colon));
    if (name == "content-range") response.content_range = trimmed(header.substr(colon + 1));
    if (name == "x-amz-bucket-region") response.region = trimmed(header.substr(colon + 1));
    return count;
  } catch (const std::exception&) {
    return 0;
  }
}

std::size_t Transfer::on_body(char* bytes, std::size_t /*size*/, std::size_t count, void* transfer) noexcept {
  auto& self = *static_cast<Transfer*>(transfer);
  try {
    self.has_heard_enough_ = !self.take_body({bytes, count});
    return self.has_heard_enough_ ? 0 : count;
  } catch (const std::exception&) {
    return 0;
  }
}

bool Transfer::take_body(std::string_view bytes) {
  std::string& body = response_.body;
  if (info_of<long>(handle_.get(), CURLINFO_RESPONSE_CODE) != (request_.range.empty() ? 200 : 206)) {
    body += bytes.substr(0, error_page_bytes - body.size());
    return body.size() < error_page_bytes;
  }
  const std::int64_t size = std::max<std::int64_t>(
      info_of<curl_off_t>(handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T), std::ssize(body) + std::ssize(bytes));
  if (size > request_.most_bytes) {
    response_.failure = text("it is longer than the limit of ", readable_bytes(request_.most_bytes));
  } else if (request_.is_kept && (kept_bytes_ += std::ssize(bytes)) > Client::max_kept_bytes) {
    response_.failure = text("the store's documents are past the limit of ", readable_bytes(Client::max_kept_bytes));
  } else {
    if (body.empty()) body.reserve(size);
    body += bytes;
  }
  return response_.failure.empty();
}

bool Transfer::follow_redirection() {
  const char* const stated = info_of<const char*>(handle_.get(), CURLINFO_REDIRECT_URL);
  if (stated == nullptr) return false;
  if (!lower_case(stated).starts_with("http") || !is_url(stated)) {
    response_.failure = "the server redirects to another protocol, which Tamis does not follow";
    return false;
  }
  const Url target(stated);
  if (lower_case(target.origin()) != lower_case(server_.origin)) {
    response_.failure = text("the server redirects to ", quoted_excerpt(target.origin()),
                             ", and Tamis contacts only the host that it is given; give the store's URL there");
  } else if (server_.has_credentials()) {
    // Asking without them is no way out, since a server may then answer 404, which would pass for an empty chunk.
    response_.failure = "the server redirects, and no credential follows a redirection; give the store's final URL";
  } else if (++redirections_ > max_redirections) {
    response_.failure = text("the server redirects more than ", max_redirections, " times");
  }
  url_ = text(server_.origin, target.path, target.query.empty() ? "" : "?", target.query);
  return response_.failure.empty();
}

/// It doubles each time, and differs between requests, so that those that failed together do not return together.
std::chrono::milliseconds Transfer::pause() const {
  const std::int64_t usual = std::int64_t{100} << (failures_ - 1);
  const auto spread = static_cast<std::int64_t>(std::hash<std::string>{}(url_ + request_.range) % (usual / 2));
  const std::int64_t asked = std::min<std::int64_t>(info_of<curl_off_t>(handle_.get(), CURLINFO_RETRY_AFTER), 3600);
  return std::chrono::milliseconds(std::min(std::max(usual + spread, 1000 * asked), 1000 * server_.timeout_seconds));
}

std::optional<std::chrono::milliseconds> Transfer::end(CURLcode result) {
  if (has_heard_enough_) result = CURLE_OK;
  response_.status = info_of<long>(handle_.get(), CURLINFO_RESPONSE_CODE);
  if (result == CURLE_OK && response_.status / 100 == 3 && follow_redirection()) return std::chrono::milliseconds(0);
  if (result == CURLE_OPERATION_TIMEDOUT) ++timeouts_;
  response_.tries = ++failures_;
  if (may_pass(result, response_.status) && failures_ <= server_.retries && timeouts_ < max_timeouts) return pause();
  if (result != CURLE_OK) response_.failure = words_for(result, server_);
  promise_.set_value(std::move(response_));
  return std::nullopt;
}

}  // namespace tamis::io::remote
