// Rows as words of 64 samples, and how threads share them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"
#include "plan/objects/runs.hpp"

namespace tamis::cpu {

using WordMarks = objects::Marks<std::uint64_t>;

/// The runs of the foreground in word number `word` of a row.
using MarkWord = WordMarks (*)(const std::byte* row, std::uint32_t width, std::uint32_t word,
                               const objects::Foreground& foreground);

MarkWord word_marker(DType dtype);

/// Words that are worth waking a thread for.
inline constexpr std::uint32_t least_share_words = 4096;

/// Into how many shares to cut that many words, if each thread may have several.
inline std::int64_t shares_of(std::uint32_t words, const ThreadPool& pool, int per_thread) {
  return std::clamp<std::int64_t>(words / least_share_words, 1, pool.threads() > 1 ? pool.threads() * per_thread : 1);
}

/// Calls `work(share, begin, end)` for even shares of the words.
inline void share_words(std::uint32_t words, std::int64_t shares, ThreadPool& pool,
                        const std::function<void(std::int64_t, std::uint32_t, std::uint32_t)>& work) {
  pool.for_each(shares, [&](std::int64_t i) {
    work(i, static_cast<std::uint32_t>(words * i / shares), static_cast<std::uint32_t>(words * (i + 1) / shares));
  });
}

/// Calls `visit(word, place)` for the words from `begin` to `end`, where a plane has `height` rows of `row_words`.
template <class Visit>
void walk_words(std::uint32_t begin, std::uint32_t end, std::uint32_t height, std::uint32_t row_words,
                const Visit& visit) {
  objects::Point at = objects::point_at(begin, height, row_words);
  for (std::uint32_t word = begin; word < end; ++word) {
    visit(word, at);
    if (++at.x < row_words) continue;
    at = at.y + 1 < height ? objects::Point{at.z, at.y + 1, 0} : objects::Point{at.z + 1, 0, 0};
  }
}

}  // namespace tamis::cpu
