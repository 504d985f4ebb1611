#include "stream/slabs/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace tamis {

namespace {

using PageWord = std::uint64_t;

constexpr std::int64_t word_bytes = sizeof(PageWord);
constexpr std::int64_t page_words = ScratchFile::page_bytes / word_bytes;
/// A page that would take more stays plain.
constexpr std::int64_t most_packed = ScratchFile::page_bytes / 2;
constexpr std::int64_t stretch_pages = 4;

using PlainPage = std::array<std::byte, ScratchFile::page_bytes>;

/// In a packed page, each is followed by its distinct words, of which the last is repeated.
struct WordRun {
  std::uint16_t distinct;
  std::uint16_t repeats;
};

PageWord word_at(const std::byte* page, std::int64_t index) {
  PageWord word = 0;
  std::memcpy(&word, page + index * word_bytes, sizeof word);
  return word;
}

/// Returns the bytes that it takes, or those of a whole page if they would be more than `most_packed`.
std::int64_t pack_page(const std::byte* page, std::byte* packed) {
  std::int64_t used = 0;
  for (std::int64_t begin = 0, end = 0; begin < page_words; begin = end) {
    std::int64_t last = begin;
    while (last + 1 < page_words && word_at(page, last + 1) != word_at(page, last)) ++last;
    const PageWord repeated = word_at(page, last);
    for (end = last + 1; end < page_words && word_at(page, end) == repeated;) ++end;
    const WordRun run{static_cast<std::uint16_t>(last + 1 - begin), static_cast<std::uint16_t>(end - last - 1)};
    const std::int64_t bytes = std::int64_t{sizeof run} + run.distinct * word_bytes;
    if (used + bytes > most_packed) return ScratchFile::page_bytes;
    std::memcpy(&packed[used], &run, sizeof run);
    std::memcpy(&packed[used + sizeof run], page + begin * word_bytes, run.distinct * word_bytes);
    used += bytes;
  }
  return used;
}

void unpack_page(const std::byte* packed, std::byte* page) {
  for (const std::byte* const end = page + ScratchFile::page_bytes; page < end;) {
    WordRun run{};
    std::memcpy(&run, packed, sizeof run);
    packed += sizeof run;
    const PageWord repeated = word_at(packed, run.distinct - 1);
    page = std::copy_n(packed, run.distinct * word_bytes, page);
    packed += run.distinct * word_bytes;
    for (int i = 0; i < run.repeats; ++i, page += word_bytes) std::memcpy(page, &repeated, sizeof repeated);
  }
}

/// What a range has of the page that it starts in.
std::int64_t in_first_page(std::int64_t offset, std::int64_t bytes) {
  return std::min(bytes, ScratchFile::page_bytes - offset % ScratchFile::page_bytes);
}

/// Repeats `pread` or `pwrite` until all is moved, and returns 0 or the error.
template <class Call, class Byte>
int move_all(const Call& call, int file, std::int64_t offset, std::span<Byte> bytes) {
  for (std::int64_t done = 0; done < std::ssize(bytes);) {
    const ssize_t moved = call(file, bytes.data() + done, bytes.size() - done, offset + done);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return moved < 0 ? errno : EIO;
    done += moved;
  }
  return 0;
}

/// Bytes on their way to or from the file. Those that follow each other there and in memory go in one call.
template <class Byte, class Move>
class JoinedMoves {
 public:
  explicit JoinedMoves(Move move) : move_(move) {}

  void add(std::int64_t place, std::span<Byte> bytes) {
    if (place == place_ + std::ssize(bytes_) && bytes.data() == bytes_.data() + bytes_.size()) {
      bytes_ = {bytes_.data(), bytes_.size() + bytes.size()};
      return;
    }
    finish();
    place_ = place;
    bytes_ = bytes;
  }

  void finish() const { move_(place_, bytes_); }

 private:
  Move move_;
  std::int64_t place_ = 0;
  std::span<Byte> bytes_;
};

}  // namespace

ScratchFile::ScratchFile(std::int64_t bytes, std::int64_t table_bytes, ThreadPool& pool) : bytes_(bytes), pool_(pool) {
  if (const std::int64_t pages = ceil_div(bytes, page_bytes); pages <= table_bytes / std::int64_t{sizeof(Page)}) {
    pages_.resize(pages);
  }
  std::string name = folder() + "/tamis-spool-XXXXXX";
  file_ = mkostemp(name.data(), O_CLOEXEC);
  if (file_ < 0) fail_with(errno);
  unlink(name.c_str());
  if (fallocate(file_, 0, 0, bytes) != 0 &&
      (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || ftruncate(file_, bytes) != 0)) {
    const int error = errno;
    close(file_);
    fail_with(error);
  }
}

ScratchFile::~ScratchFile() { close(file_); }

std::string ScratchFile::folder() {
  const char* const chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

template <class Byte, class Visit>
void ScratchFile::share(std::int64_t offset, std::span<Byte> bytes, const Visit& visit) {
  constexpr std::int64_t stretch = stretch_pages * page_bytes;
  const std::int64_t skipped = offset % page_bytes;
  if (skipped + std::ssize(bytes) <= stretch) return visit(offset, bytes);
  pool_.for_each(ceil_div(skipped + std::ssize(bytes), stretch), [&](std::int64_t task) {
    const std::int64_t begin = std::max<std::int64_t>(task * stretch - skipped, 0);
    const std::int64_t end = std::min((task + 1) * stretch - skipped, std::ssize(bytes));
    visit(offset + begin, bytes.subspan(begin, end - begin));
  });
}

void ScratchFile::read(std::int64_t offset, std::span<std::byte> into) {
  if (pages_.empty()) return read_plain(offset, into);
  share(offset, into, [&](std::int64_t start, std::span<std::byte> part) { read_stretch(start, part); });
}

void ScratchFile::write(std::int64_t offset, std::span<const std::byte> from) {
  if (pages_.empty()) return write_plain(offset, from);
  share(offset, from, [&](std::int64_t start, std::span<const std::byte> part) { write_stretch(start, part); });
}

void ScratchFile::read_stretch(std::int64_t offset, std::span<std::byte> into) {
  const auto move = [&](std::int64_t place, std::span<std::byte> bytes) { read_plain(place, bytes); };
  JoinedMoves<std::byte, decltype(move)> moves(move);
  for (std::int64_t at = 0, length = 0; at < std::ssize(into); at += length) {
    Page& page = pages_[(offset + at) / page_bytes];
    const std::int64_t within = (offset + at) % page_bytes;
    length = in_first_page(offset + at, std::ssize(into) - at);
    if (std::ssize(into) < page_bytes / 8) make_plain(page);
    if (page.room == page_bytes) {
      moves.add(page.place + within, into.subspan(at, length));
    } else if (length == page_bytes) {
      read_packed(page, &into[at]);
    } else {
      PlainPage whole;
      read_packed(page, whole.data());
      std::copy_n(&whole[within], length, &into[at]);
    }
  }
  moves.finish();
}

void ScratchFile::write_stretch(std::int64_t offset, std::span<const std::byte> from) {
  struct Part {
    Page* page;
    std::int64_t within;
    std::span<const std::byte> bytes;
  };
  std::array<Part, stretch_pages> parts{};
  std::array<std::byte, stretch_pages * most_packed> buffer;
  std::size_t count = 0;
  std::int64_t new_room = 0;
  std::byte* packed = buffer.data();
  for (std::int64_t at = 0, length = 0; at < std::ssize(from); at += length) {
    Page& page = pages_[(offset + at) / page_bytes];
    length = in_first_page(offset + at, std::ssize(from) - at);
    Part& part = parts[count++] = {&page, (offset + at) % page_bytes, from.subspan(at, length)};
    if (length < page_bytes) make_plain(page);
    if (page.room == page_bytes) continue;
    const std::int64_t used = pack_page(&from[at], packed);
    const auto room = std::max<std::int64_t>(std::bit_ceil<std::uint64_t>(used), page.room);
    if (room < page_bytes) {
      std::fill(packed + used, packed + room, std::byte{0});
      part.bytes = {packed, packed + room};
      packed += room;
    }
    if (room > page.room) new_room += room;
  }

  const auto move = [&](std::int64_t place, std::span<const std::byte> bytes) { write_plain(place, bytes); };
  JoinedMoves<const std::byte, decltype(move)> moves(move);
  std::int64_t place = end_.fetch_add(new_room);
  for (const auto& [page, within, bytes] : std::span(parts).first(count)) {
    if (std::ssize(bytes) > page->room) *page = {std::exchange(place, place + std::ssize(bytes)), std::ssize(bytes)};
    moves.add(page->place + within, bytes);
  }
  moves.finish();
}

void ScratchFile::read_packed(const Page& page, std::byte* into) const {
  if (page.room == 0) return void(std::fill_n(into, page_bytes, std::byte{0}));
  std::array<std::byte, most_packed> packed;
  read_plain(page.place, std::span(packed).first(page.room));
  unpack_page(packed.data(), into);
}

void ScratchFile::make_plain(Page& page) {
  if (page.room == page_bytes) return;
  PlainPage whole;
  read_packed(page, whole.data());
  page = {end_.fetch_add(page_bytes), page_bytes};
  write_plain(page.place, whole);
}

void ScratchFile::read_plain(std::int64_t place, std::span<std::byte> into) const {
  if (const int error = move_all(pread, file_, place, into); error != 0) fail_with(error);
}

void ScratchFile::write_plain(std::int64_t place, std::span<const std::byte> from) const {
  if (const int error = move_all(pwrite, file_, place, from); error != 0) fail_with(error);
}

void ScratchFile::fail_with(int error) const {
  fail<FileError>("cannot keep ", readable_bytes(bytes_), " in a temporary file in ", folder(), ": ",
                  std::generic_category().message(error), "; set TMPDIR to a folder with room, or raise ",
                  "memory"_option);
}

}  // namespace tamis
