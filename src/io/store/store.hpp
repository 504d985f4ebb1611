// Where the bytes of an input come from. Formats read through this alone, so any store can hold any of them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tamis::io {

/// The content of one key. Any number of threads may read it at once.
class Bytes {
 public:
  virtual ~Bytes() = default;
  [[nodiscard]] virtual std::int64_t size() const = 0;
  /// Reads until `count` or the end, and returns how many it got.
  virtual std::int64_t read(std::int64_t offset, void* into, std::int64_t count) const = 0;
};

/// Bytes by key. A key is names with slashes between them, and a folder is what the keys below it begin with.
/// The top folder is ".". Keys come from headers too, so any may hold "." and "..".
///
/// Any number of threads may use a store at once. What fails throws a FileError that names the key.
class Store {
 public:
  /// Only what is surely absent is `missing`, since a missing chunk counts as one that was never written.
  /// What cannot be reached, or is neither a file nor a folder, is `other`, and opening it says why.
  enum class Kind { missing, file, folder, other };
  /// Returns whether to go on.
  using Visit = std::function<bool(std::string_view name)>;
  /// What a reader is about to take from a file.
  struct Portion {
    /// A negative one counts from the end. Without one, it is the whole file, which should have `bytes` at most.
    std::optional<std::int64_t> offset;
    std::int64_t bytes = 0;
  };

  virtual ~Store() = default;

  [[nodiscard]] virtual std::unique_ptr<const Bytes> open(const std::string& key) const = 0;
  [[nodiscard]] virtual Kind kind(const std::string& key) const = 0;
  /// Visits the names of the files and folders directly in a folder, in any order.
  virtual void list(const std::string& folder, const Visit& visit) const = 0;
  /// What messages call the key.
  [[nodiscard]] virtual std::string name(const std::string& key) const = 0;
  /// The one key that all spellings of this one lead to. Only a store with links has to say more than `normal_key`.
  [[nodiscard]] virtual std::string resolved(const std::string& key) const;

  /// Whether each question waits for a server, so that many should be asked at once. Such a store lists no folder, and
  /// knows none but the one that the user named.
  [[nodiscard]] virtual bool is_remote() const { return false; }
  /// As `open`, but null for a missing file. A remote store fetches the `portion` by the same request, and no more.
  [[nodiscard]] virtual std::unique_ptr<const Bytes> find(const std::string& key, const Portion& portion) const;
  /// Says that a small file will soon be asked about. It returns at once.
  virtual void prefetch(const std::string& /*key*/) const {}
};

/// How many requests a remote store has on their way at a time.
inline constexpr int requests_at_once = 32;

/// Without ".", doubled or final slashes, or any ".." that its own names can take back.
std::string normal_key(const std::string& key);

}  // namespace tamis::io
