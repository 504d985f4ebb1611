// One request, through its tries and redirections.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "io/remote/client.hpp"
#include "io/remote/curl.hpp"

namespace tamis::io::remote {

class Transfer {
 public:
  /// `kept_bytes` counts for all the transfers of a client. It and `server` must outlive this.
  Transfer(const Server& server, Request request, std::int64_t& kept_bytes);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  [[nodiscard]] std::future<Response> future() { return promise_.get_future(); }
  /// The handle for the next try.
  CURL* begin();
  /// After a try: how long to wait for the next, or nothing if the future has its response.
  std::optional<std::chrono::milliseconds> end(CURLcode result);

 private:
  static std::size_t on_header(char* line, std::size_t size, std::size_t count, void* transfer) noexcept;
  static std::size_t on_body(char* bytes, std::size_t size, std::size_t count, void* transfer) noexcept;
  /// False to hear no more.
  bool take_body(std::string_view bytes);
  /// False if it may not be followed, and the response then says why.
  bool follow_redirection();
  [[nodiscard]] std::chrono::milliseconds pause() const;

  const Server& server_;
  Request request_;
  std::int64_t& kept_bytes_;
  std::string url_;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl().slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{nullptr, curl().easy_cleanup};
  Response response_;
  std::promise<Response> promise_;
  bool has_heard_enough_ = false;
  int failures_ = 0;
  int timeouts_ = 0;
  int redirections_ = 0;
};

}  // namespace tamis::io::remote
