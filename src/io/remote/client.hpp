// Requests to one server: many at once, over connections that they share, and repeated where that may help.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <mutex>
#include <string>

#include "io/remote/server.hpp"

namespace tamis::io::remote {

struct Request {
  /// Encoded, from its first slash on, and without a query.
  std::string path;
  /// Such as "100-199", or "-16" for the end. Empty for the whole.
  std::string range;
  std::int64_t most_bytes = 0;
  /// The body will stay in memory, and so counts towards `Client::max_kept_bytes`.
  bool is_kept = false;
};

struct Response {
  /// Why there is no answer to go by. It holds no credential, and nothing that the server chose but a host's name.
  std::string failure;
  long status = 0;
  /// Of an error, only the start.
  std::string body;
  std::string content_range;
  /// Where S3 says that the bucket is.
  std::string region;
  int tries = 0;
};

/// Any number of threads may use it at once.
class Client {
 public:
  static constexpr std::int64_t max_kept_bytes = 64 << 20;

  explicit Client(Server server);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  [[nodiscard]] const Server& server() const { return server_; }
  [[nodiscard]] std::future<Response> get(Request request);

 private:
  class Session;

  Server server_;
  std::mutex mutex_;
  std::unique_ptr<Session> session_;
};

}  // namespace tamis::io::remote
