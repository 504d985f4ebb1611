// Connected components by runs, for both devices.
//
// A *run* is a stretch of a row whose samples join. Each row is kept as words with a bit for each sample, so the runs
// that touch in two rows fall out of a few logical operations, and a count of bits gives a run's number. Any number of
// threads join runs at once in a forest whose links lead to lower numbers. So the root of a tree is its first run,
// whatever the order of the joins.
#pragma once

#include <cstdint>

#include "plan/objects/grid.hpp"
#include "plan/objects/toolkit.hpp"

namespace tamis::objects {

template <class Word>
struct Marks {
  /// The samples that lie in a run.
  Word inside;
  /// The first sample of each run.
  Word starts;
};

/// The marks of the background in a word of `length` samples, from those of the foreground.
template <class Word>
constexpr Marks<Word> background_marks(Word foreground, std::int64_t length, bool follows_background) {
  const Word inside = ~foreground & low_bits<Word>(length);
  return {inside, inside & ~(inside << 1 | Word{follows_background})};
}

/// Calls `visit(begin, end)` for what a word has of each run.
template <class Word, class Visit>
TAMIS_ON_ANY_DEVICE void for_each_run(Marks<Word> marks, const Visit& visit) {
  const Word stops = marks.starts | ~marks.inside;
  for (Word heads = marks.starts | (marks.inside & 1); heads != 0; heads &= heads - 1) {
    const int begin = lowest_one(heads);
    const Word later = stops & (~Word{1} << begin);
    visit(begin, later != 0 ? lowest_one(later) : word_bits<Word>);
  }
}

/// It halves the path. A link that another thread has changed meanwhile still leads into the same tree.
TAMIS_ON_ANY_DEVICE inline std::uint32_t root_of(std::uint32_t* parents, std::uint32_t run) {
  for (std::uint32_t parent = peek(parents + run); parent != run; parent = peek(parents + run)) {
    const std::uint32_t grandparent = peek(parents + parent);
    if (grandparent == parent) return parent;
    poke(parents + run, grandparent);
    run = grandparent;
  }
  return run;
}

TAMIS_ON_ANY_DEVICE inline void unite(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) {
  while (true) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    if (a == b) return;
    const std::uint32_t later = a > b ? a : b;
    b = a > b ? b : a;
    a = swap_if(parents + later, later, b);
    if (a == later) return;
  }
}

template <class Word>
struct Runs {
  explicit Runs(const Window& samples)
      : block(samples), row_words((block.lengths[2] + word_bits<Word> - 1) / word_bits<Word>) {}

  [[nodiscard]] constexpr std::uint32_t words() const { return block.lengths[0] * block.lengths[1] * row_words; }
  /// Its x counts words.
  [[nodiscard]] constexpr Point place(std::uint32_t word) const { return point_at(word, block.lengths[1], row_words); }
  [[nodiscard]] constexpr std::uint32_t word_of(Point p) const {
    return (p.z * block.lengths[1] + p.y) * row_words + p.x / word_bits<Word>;
  }
  [[nodiscard]] constexpr Marks<Word> marks(std::uint32_t word) const { return {inside[word], starts[word]}; }
  /// The last run that starts among the first `bits` samples of a word, or before them.
  [[nodiscard]] TAMIS_ON_ANY_DEVICE std::uint32_t run_within(std::uint32_t word, int bits) const {
    return before[word] + count_ones(starts[word] & low_bits<Word>(bits)) - 1;
  }
  /// The run that `for_each_run` visits first.
  [[nodiscard]] constexpr std::uint32_t first_run(std::uint32_t word) const {
    return before[word] - static_cast<std::uint32_t>(inside[word] & ~starts[word] & 1);
  }

  /// Joins the runs in a word with those in the rows before it.
  TAMIS_ON_ANY_DEVICE void join(std::uint32_t word, Point at, const Adjacency& adjacency) const {
    if ((inside[word] | after_inside(word, at)) == 0) return;
    const std::uint32_t height = block.lengths[1];
    const auto join_back = [&](std::uint32_t rows, int axes) {
      join_rows(word, at, rows, axes < adjacency.connectivity, !adjacency.of_background);
    };
    if (at.y > 0) join_back(1, 1);
    if (at.z == 0) return;
    join_back(height, 1);
    if (adjacency.connectivity == 1) return;
    if (at.y > 0) join_back(height + 1, 2);
    if (at.y + 1 < height) join_back(height - 1, 2);
  }

  /// Adds some words to the pieces, once `links` holds their numbers.
  TAMIS_ON_ANY_DEVICE void survey(std::uint32_t begin, std::uint32_t end, const Faces& faces, Piece* pieces) const {
    // A large object is met again and again, and all threads would wait for its piece.
    std::uint32_t number = 0;
    Piece held{};
    const auto hand_in = [&] {
      if (number == 0) return;
      raise_to(&pieces[number - 1].inverted_first, held.inverted_first);
      add_to(&pieces[number - 1].size, held.size);
      raise_to(&pieces[number - 1].on_edge, held.on_edge);
    };
    const auto is_edge = [&](int axis, std::uint32_t first, std::uint32_t last) {
      return (faces.starts_at_edge[axis] && first == 0) ||
             (faces.ends_at_edge[axis] && last + 1 == block.lengths[axis]);
    };
    for (std::uint32_t word = begin; word < end; ++word) {
      if (inside[word] == 0) continue;
      const Point at = place(word);
      const bool is_borrowed = (faces.is_borrowed[0] && at.z == 0) || (faces.is_borrowed[1] && at.y == 0);
      const bool is_edge_row = is_edge(0, at.z, at.z) || is_edge(1, at.y, at.y);
      std::uint32_t run = first_run(word);
      for_each_run(marks(word), [&](int from, int to) {
        const std::uint32_t x = at.x * word_bits<Word> + from;
        if (const std::uint32_t own = links[run++]; own != number) {
          hand_in();
          number = own;
          held = {~block.index({at.z, at.y, x}), 0, 0};
        }
        if (!is_borrowed) held.size += to - from - (faces.is_borrowed[2] && x == 0 ? 1 : 0);
        if (is_edge_row || is_edge(2, x, x + (to - from) - 1)) held.on_edge = 1;
      });
    }
    hand_in();
  }

  /// Its samples are read only while the runs are marked and joined.
  Grid block;
  std::uint32_t row_words;
  /// For each word: its marks, and the number of runs that start before it.
  Word* inside = nullptr;
  Word* starts = nullptr;
  std::uint32_t* before = nullptr;
  /// For each run: its parent, and in the end the number of its piece.
  std::uint32_t* links = nullptr;

 private:
  /// The samples whose left neighbour lies in a run.
  [[nodiscard]] constexpr Word after_inside(std::uint32_t word, Point at) const {
    return inside[word] << 1 | (at.x > 0 ? inside[word - 1] >> (word_bits<Word> - 1) : 0);
  }

  TAMIS_ON_ANY_DEVICE void join_rows(std::uint32_t word, Point at, std::uint32_t rows_back, bool by_corners,
                                     bool compares) const {
    const std::uint32_t other = word - rows_back * row_words;
    const std::uint32_t own_sample = block.index({at.z, at.y, at.x * word_bits<Word>});
    const std::uint32_t other_sample = own_sample - rows_back * block.lengths[2];
    // Each mark stands for a sample in each row: the one at the mark (1), or the one to the left of it (0).
    const auto join_at = [&](Word touches, int own_side, int other_side) {
      for (; touches != 0; touches &= touches - 1) {
        const int own_bits = lowest_one(touches) + own_side;
        const int other_bits = own_bits - own_side + other_side;
        if (compares && block.bits(own_sample + own_bits - 1) != block.bits(other_sample + other_bits - 1)) continue;
        unite(links, run_within(word, own_bits), run_within(other, other_bits));
      }
    };
    const Marks<Word> a = marks(word);
    const Marks<Word> b = marks(other);
    join_at(a.inside & b.inside & (a.starts | b.starts), 1, 1);
    if (!by_corners) return;
    join_at(a.starts & after_inside(other, at) & (b.starts | ~b.inside), 1, 0);
    join_at(b.starts & after_inside(word, at) & (a.starts | ~a.inside), 0, 1);
  }
};

}  // namespace tamis::objects
