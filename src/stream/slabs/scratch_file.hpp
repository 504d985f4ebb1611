// Bytes in a temporary file, packed where they have long runs.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/thread_pool.hpp"

namespace tamis {

/// Masks, labels and distances are mostly runs, so packing them saves most of the traffic to the disk and most of the
/// system's cache. Pages take their room in the order in which they come, without gaps: some file systems need minutes
/// to free a file that is full of holes. The file has no name, so nothing is left behind, however the process ends.
class ScratchFile {
 public:
  static constexpr std::int64_t page_bytes = 1 << 16;

  /// It claims the disk space at once, and starts as zeros. It packs nothing if its table of pages would take more than
  /// `table_bytes`. The pool must outlive it.
  ScratchFile(std::int64_t bytes, std::int64_t table_bytes, ThreadPool& pool);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// TMPDIR, or else /var/tmp, since /tmp often lies in memory.
  static std::string folder();

  void read(std::int64_t offset, std::span<std::byte> into);
  void write(std::int64_t offset, std::span<const std::byte> from);

 private:
  /// Where a page lies. Its room is 0 until it is written, and then a power of two that only grows. It is packed unless
  /// that is a whole page.
  struct Page {
    std::int64_t place = 0;
    std::int64_t room = 0;
  };

  /// Calls `visit(offset, bytes)` for stretches of the range on all threads. No two share a page.
  template <class Byte, class Visit>
  void share(std::int64_t offset, std::span<Byte> bytes, const Visit& visit);
  void read_stretch(std::int64_t offset, std::span<std::byte> into);
  void write_stretch(std::int64_t offset, std::span<const std::byte> from);
  void read_packed(const Page& page, std::byte* into) const;
  /// For a page that is used in small parts.
  void make_plain(Page& page);
  void read_plain(std::int64_t place, std::span<std::byte> into) const;
  void write_plain(std::int64_t place, std::span<const std::byte> from) const;
  [[noreturn]] void fail_with(int error) const;

  std::int64_t bytes_;
  ThreadPool& pool_;
  int file_ = -1;
  /// Without them, every byte lies at its own offset.
  std::vector<Page> pages_;
  std::atomic<std::int64_t> end_ = 0;
};

}  // namespace tamis
