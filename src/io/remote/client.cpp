#include "io/remote/client.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include "core/fail.hpp"
#include "io/remote/transfer.hpp"
#include "io/store/store.hpp"

namespace tamis::io::remote {

/// A thread that drives all the transfers, so that they share their connections and certificates.
class Client::Session {
 public:
  explicit Session(const Server& server) : server_(server) {
    if (!multi_) fail<MemoryError>("there is no memory for libcurl");
    curl().multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, long{requests_at_once});
    thread_ = std::thread([this] { run(); });
  }

  ~Session() {
    {
      const std::lock_guard lock(mutex_);
      is_stopping_ = true;
    }
    curl().multi_wakeup(multi_.get());
    thread_.join();
  }

  [[nodiscard]] bool is_in_this_process() const { return process_ == getpid(); }

  std::future<Response> get(Request request) {
    auto transfer = std::make_unique<Transfer>(server_, std::move(request), kept_bytes_);
    std::future<Response> response = transfer->future();
    wait_with(std::move(transfer), {});
    curl().multi_wakeup(multi_.get());
    return response;
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::milliseconds;

  void wait_with(std::unique_ptr<Transfer> transfer, Milliseconds pause) {
    const std::lock_guard lock(mutex_);
    waiting_.emplace(Clock::now() + pause, std::move(transfer));
  }

  void run() {
    // A connection that breaks must not end the process, and other signals are not for this thread.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    while (const auto idle = begin_due()) {
      int running = 0;
      curl().multi_perform(multi_.get(), &running);
      if (!end_finished()) curl().multi_poll(multi_.get(), nullptr, 0, static_cast<int>(idle->count()), nullptr);
    }
    for (const auto& [handle, transfer] : active_) curl().multi_remove_handle(multi_.get(), handle);
    active_.clear();
    waiting_.clear();
  }

  /// Returns for how long there will be no more to begin, or nothing if the session is over.
  std::optional<Milliseconds> begin_due() {
    constexpr Milliseconds longest(1000);
    const std::lock_guard lock(mutex_);
    if (is_stopping_) return std::nullopt;
    while (!waiting_.empty() && std::ssize(active_) < requests_at_once) {
      const auto rest = std::chrono::ceil<Milliseconds>(waiting_.begin()->first - Clock::now());
      if (rest.count() > 0) return std::min(rest, longest);
      std::unique_ptr<Transfer> transfer = std::move(waiting_.extract(waiting_.begin()).mapped());
      CURL* const handle = transfer->begin();
      if (curl().multi_add_handle(multi_.get(), handle) == CURLM_OK) {
        active_.emplace(handle, std::move(transfer));
      } else {
        transfer->end(CURLE_OUT_OF_MEMORY);
      }
    }
    return longest;
  }

  /// Returns whether there were any.
  bool end_finished() {
    const std::size_t before = active_.size();
    int left = 0;
    while (const CURLMsg* const message = curl().multi_info_read(multi_.get(), &left)) {
      CURL* const handle = message->easy_handle;
      const CURLcode result = message->data.result;
      curl().multi_remove_handle(multi_.get(), handle);
      std::unique_ptr<Transfer> transfer = std::move(active_.extract(handle).mapped());
      if (const auto pause = transfer->end(result)) wait_with(std::move(transfer), *pause);
    }
    return active_.size() < before;
  }

  const Server& server_;
  pid_t process_ = getpid();
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl().multi_init(), curl().multi_cleanup};
  /// Only the thread uses these two.
  std::map<CURL*, std::unique_ptr<Transfer>> active_;
  std::int64_t kept_bytes_ = 0;

  std::mutex mutex_;
  /// By the time from which each may begin.
  std::multimap<Clock::time_point, std::unique_ptr<Transfer>> waiting_;
  bool is_stopping_ = false;
  std::thread thread_;
};

Client::Client(Server server) : server_(std::move(server)), session_(std::make_unique<Session>(server_)) {}

// A session inherited through fork is abandoned, here and in `get`: its thread is gone, and its connections are the
// parent's.
Client::~Client() {
  if (session_ && !session_->is_in_this_process()) std::ignore = session_.release();
}

std::future<Response> Client::get(Request request) {
  const std::lock_guard lock(mutex_);
  if (session_ && !session_->is_in_this_process()) std::ignore = session_.release();
  if (!session_) session_ = std::make_unique<Session>(server_);
  return session_->get(std::move(request));
}

}  // namespace tamis::io::remote
