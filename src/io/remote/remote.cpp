#include "io/remote/remote.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <pugixml.hpp>
#include <utility>

#include "io/metadata/json.hpp"
#include "io/metadata/words.hpp"
#include "io/remote/client.hpp"
#include "io/store/local.hpp"

namespace tamis::io {

namespace remote {

namespace {

constexpr std::size_t max_documents = 200'000;

/// The part of a file that has been fetched.
class FetchedBytes final : public Bytes {
 public:
  FetchedBytes(std::string name, std::int64_t size, std::int64_t offset, std::string part)
      : name_(std::move(name)), size_(size), offset_(offset), part_(std::move(part)) {}

  [[nodiscard]] std::int64_t size() const override { return size_; }

  std::int64_t read(std::int64_t offset, void* into, std::int64_t count) const override {
    if (offset >= size_) return 0;
    count = std::min(count, size_ - offset);
    if (offset < offset_ || offset + count > offset_ + std::ssize(part_)) {
      fail<FileError>(name_, ": the server sent other bytes than those that were asked for");
    }
    return static_cast<std::int64_t>(part_.copy(static_cast<char*>(into), count, offset - offset_));
  }

 private:
  std::string name_;
  std::int64_t size_;
  std::int64_t offset_;
  std::string part_;
};

bool has_status(const Response& response, long status) { return response.failure.empty() && response.status == status; }

/// An error's page may repeat the credentials, so only S3's word for the error is taken from it.
std::string refusal_of(const Response& response, const Server& server) {
  std::string words = text("the server answered ", response.status);
  pugi::xml_document page;
  page.load_buffer(response.body.data(), response.body.size());
  const std::string_view code = page.child("Error").child_value("Code");
  const auto is_letter = [](char sign) { return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z'); };
  if (!code.empty() && code.size() < 40 && std::ranges::all_of(code, is_letter)) words += text(" (", code, ')');
  if (!response.region.empty() && (response.status == 301 || response.status == 400)) {
    return text(words, "; set AWS_REGION to the bucket's, which is ", quoted_excerpt(response.region));
  }
  if (response.status != 401 && response.status != 403) return words;
  if (!server.signature.empty()) return words + "; check the keys, or set AWS_NO_SIGN_REQUEST=1 for a public bucket";
  return words + (server.has_credentials() ? "; check the credentials" : "; it may need credentials");
}

class RemoteStore final : public Store {
 public:
  /// `top` is the path of its top folder, and `named` the key of the folder that the user gave.
  RemoteStore(const Url& url, const std::string& top, std::string named)
      : client_(Server(url)),
        // The path of a web address is encoded already, but for what a browser would encode.
        path_(client_.server().prefix + url_encoded(top, url.scheme == "s3" ? "/" : "/%!$&'()*+,;=:@")),
        name_(url.origin() + top),
        named_(std::move(named)) {}

  [[nodiscard]] bool is_remote() const override { return true; }

  [[nodiscard]] std::string name(const std::string& key) const override {
    return key == "." ? name_ : text(name_, '/', key);
  }

  void list(const std::string& folder, const Visit& /*visit*/) const override {
    fail<FileError>(name(folder), ": a server's folders cannot be listed");
  }

  void prefetch(const std::string& key) const override { document(key); }

  [[nodiscard]] Kind kind(const std::string& key) const override {
    if (key == "." || key == named_) return Kind::folder;
    const Response& response = document(key).get();
    if (has_status(response, 200)) return Kind::file;
    if (has_status(response, 404)) return Kind::missing;
    // A bucket that may not be listed forbids whatever it lacks, such as the documents of the other version of Zarr.
    if (has_status(response, 403) && has_status(document(".in-no-store").get(), 403)) return Kind::other;
    fail_fetching(key, response);
  }

  [[nodiscard]] std::unique_ptr<const Bytes> open(const std::string& key) const override {
    const Response& response = document(key).get();
    if (!has_status(response, 200)) fail_fetching(key, response);
    return std::make_unique<FetchedBytes>(name(key), std::ssize(response.body), 0, response.body);
  }

  [[nodiscard]] std::unique_ptr<const Bytes> find(const std::string& key, const Portion& portion) const override {
    Request request{path_of(key), "", portion.bytes};
    if (const auto offset = portion.offset) {
      request.range = *offset < 0 ? text(*offset) : text(*offset, '-', *offset + portion.bytes - 1);
    }
    Response response = client_.get(std::move(request)).get();
    if (has_status(response, 404)) return nullptr;
    if (portion.offset) return part_of(key, std::move(response));
    if (!has_status(response, 200)) fail_fetching(key, response);
    const std::int64_t size = std::ssize(response.body);
    return std::make_unique<FetchedBytes>(name(key), size, 0, std::move(response.body));
  }

 private:
  [[nodiscard]] std::string path_of(const std::string& key) const {
    const std::string normal = normal_key(key);
    if (key.starts_with('/') || normal == ".." || normal.starts_with("../")) {
      fail<FileError>(name_, ": ", quoted_excerpt(key), " would lie outside the store");
    }
    return text(path_, '/', url_encoded(normal, "/"));
  }

  /// Each is fetched once.
  std::shared_future<Response> document(const std::string& key) const {
    const std::string path = path_of(key);
    const std::lock_guard lock(mutex_);
    if (const auto known = documents_.find(path); known != documents_.end()) return known->second;
    if (documents_.size() == max_documents) {
      fail<FileError>(name_, ": it takes more than the limit of ", max_documents, " requests to find its images");
    }
    return documents_.emplace(path, client_.get({path, "", Json::max_bytes, true})).first->second;
  }

  /// The header reads "bytes FIRST-LAST/SIZE".
  [[nodiscard]] std::unique_ptr<const Bytes> part_of(const std::string& key, Response response) const {
    if (has_status(response, 200)) {
      fail<FileError>(
          name(key),
          ": the server does not serve ranges of a file, which shards need; copy the store, or use another server");
    }
    if (has_status(response, 416)) fail<FileError>(name(key), ": the file is truncated or damaged");
    if (!has_status(response, 206)) fail_fetching(key, response);
    const std::vector<std::string_view> words = split(response.content_range, " -/");
    const auto number = [&](std::size_t i) {
      return words.size() == 4 ? parse_number<std::int64_t>(words[i]).value_or(-1) : -1;
    };
    if (number(1) < 0 || number(2) < 0 || number(3) <= number(2) ||
        number(2) - number(1) + 1 != std::ssize(response.body)) {
      fail<FileError>(name(key), ": the server does not say truly which bytes it sent");
    }
    return std::make_unique<FetchedBytes>(name(key), number(3), number(1), std::move(response.body));
  }

  [[noreturn]] void fail_fetching(const std::string& key, const Response& response) const {
    fail<FileError>(name(key), ": cannot fetch it", response.tries > 1 ? text(" in ", response.tries, " tries") : "",
                    ": ", response.failure.empty() ? refusal_of(response, client_.server()) : response.failure);
  }

  mutable Client client_;
  std::string path_;
  std::string name_;
  std::string named_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_future<Response>> documents_;
};

/// A level or a label image is described by the groups above it. So the store begins with the first folder that is
/// named like one, and nothing above that is ever asked for.
Location locate_url(const Url& url) {
  const std::string path = url.path.substr(0, url.path.find_last_not_of('/') + 1);
  const std::string lower = lower_case(path);
  const std::size_t end = std::min(lower.find('/', std::min(lower.find(".zarr/"), lower.find(".n5/"))), path.size());
  const std::string below = '.' + path.substr(end);
  const std::string key = normal_key(url.scheme == "s3" ? below : percent_decoded(below));
  return {std::make_shared<const RemoteStore>(url, path.substr(0, end), key), key};
}

}  // namespace

}  // namespace remote

Location locate(const std::filesystem::path& name) {
  return is_url(name.native()) ? remote::locate_url(Url(name.native())) : local(name);
}

}  // namespace tamis::io
