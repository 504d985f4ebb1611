// Keys, extrema, selection networks and parabolas. Each lane works for an output of its own.
#include <type_traits>
#include <utility>

#include "cpu/rank/rank_kernels.hpp"
#include "cpu/simd/vectors.hpp"
#include "plan/rank/network.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {
namespace {

/// The vectors in a block.
constexpr int rank_block = 4;
static_assert(rank_block * lanes<std::uint8_t> <= rank_slack);

/// Where the block from `next` on starts, if the last is to end with its row.
HWY_INLINE std::int64_t block_start(std::int64_t next, std::int64_t block, std::int64_t row) {
  return smaller(next, row < block ? 0 : row - block);
}

template <bool to_keys, bool is_float, class D>
HWY_INLINE hn::Vec<D> recoded(D tag, hn::Vec<D> word, const KeyCode& code) {
  const auto constant = [&](std::uint64_t bits) { return hn::Set(tag, static_cast<hn::TFromD<D>>(bits)); };
  const auto mirrored = [&](auto bits) {
    const hn::RebindToSigned<D> with_sign;
    const auto negative = hn::VecFromMask(with_sign, hn::Lt(hn::BitCast(with_sign, bits), hn::Zero(with_sign)));
    return hn::Xor(bits, hn::And(hn::BitCast(tag, negative), constant(code.negative_flip)));
  };
  if constexpr (is_float) word = to_keys ? mirrored(word) : hn::Add(word, constant(code.bias));
  word = hn::Xor(word, constant(code.flip));
  if constexpr (is_float) word = to_keys ? hn::Sub(word, constant(code.bias)) : mirrored(word);
  return word;
}

template <class Key, bool to_keys, bool is_float>
HWY_INLINE void recode_as(const Key* from, Key* to, std::int64_t width, const KeyCode code) {
  for_each_once<Key>(width, [=](auto tag, std::int64_t i) {
    hn::StoreU(recoded<to_keys, is_float>(tag, hn::LoadU(tag, from + i), code), tag, to + i);
  });
}

template <class Key, bool to_keys>
HWY_FLATTEN void recode(const std::byte* from, std::byte* to, std::int64_t width, const KeyCode& code) {
  const auto* const source = reinterpret_cast<const Key*>(from);
  if constexpr (sizeof(Key) > 1) {
    if (code.bias != 0) return recode_as<Key, to_keys, true>(source, reinterpret_cast<Key*>(to), width, code);
  }
  recode_as<Key, to_keys, false>(source, reinterpret_cast<Key*>(to), width, code);
}

template <class Key>
bool has_key_above(const std::byte* keys, std::int64_t width, std::uint64_t last) {
  Vector<Key> most = splat<Key>(0);
  std::int64_t x = 0;
  for (; x + lanes<Key> <= width; x += lanes<Key>) most = hn::Max(most, load<Key>(keys + x * bytes<Key>));
  Key each[lanes<Key>];
  store<Key>(most, each);
  bool found = false;
  for (const Key key : each) found |= key > last;
  for (; x < width; ++x) found |= reinterpret_cast<const Key*>(keys)[x] > last;
  return found;
}

template <class Key>
HWY_INLINE void largest_of_block(const std::byte* const* rows, std::int64_t count, std::int64_t x,
                                 const std::byte* ahead, Vector<Key> (&most)[rank_block]) {
  constexpr std::int64_t size = lanes<Key> * bytes<Key>;
  if (ahead != nullptr) prefetch<rank_block * size / 2>(ahead + x / 2);
  TAMIS_UNROLL for (int v = 0; v < rank_block; ++v) most[v] = load<Key>(rows[0] + x + v * size);
  for (std::int64_t i = 1; i < count; ++i) {
    const std::byte* const row = rows[i] + x;
    TAMIS_UNROLL for (int v = 0; v < rank_block; ++v) most[v] = hn::Max(most[v], load<Key>(row + v * size));
  }
}

template <class Key>
void largest_of_rows(const std::byte* const* rows, std::int64_t count, std::byte* out, std::int64_t width,
                     const std::byte* ahead) {
  for (std::int64_t x = 0; x < width * bytes<Key>; x += rank_block * lanes<Key> * bytes<Key>) {
    Vector<Key> most[rank_block];
    largest_of_block<Key>(rows, count, x, ahead, most);
    store_all<Key>(most, out + x, false);
  }
}

template <class Key>
HWY_FLATTEN void store_largest(const std::byte* const* rows, std::int64_t count, std::byte* out, std::int64_t width,
                               const std::byte* ahead, const KeyCode& given, bool streams) {
  const KeyCode code = given;
  constexpr std::int64_t block = rank_block * lanes<Key> * bytes<Key>;
  for (std::int64_t next = 0; next < width * bytes<Key>; next += block) {
    const std::int64_t x = block_start(next, block, width * bytes<Key>);
    Vector<Key> most[rank_block];
    largest_of_block<Key>(rows, count, x, ahead, most);
    if (sizeof(Key) > 1 && code.bias != 0) {
      TAMIS_UNROLL for (Vector<Key>& keys : most) keys = recoded<false, true>(Tag<Key>(), keys, code);
    } else {
      TAMIS_UNROLL for (Vector<Key>& keys : most) keys = recoded<false, false>(Tag<Key>(), keys, code);
    }
    store_all<Key>(most, out + x, streams);
  }
}

/// Two vectors at a time pay for reading an exchange, and leave the places of most networks in the first cache.
template <class Key>
void run_program(const NetworkRows& rows, const NetworkProgram& program) {
  constexpr std::int64_t size = lanes<Key> * bytes<Key>;
  constexpr std::int64_t place = 2 * size;
  static_assert(place <= NetworkProgram::place_bytes);
  const auto copy = [](const std::byte* from, std::byte* to) {
    store<Key>(load<Key>(from), to);
    store<Key>(load<Key>(from + size), to + size);
  };
  const NetworkRows given = rows;
  std::byte* const places = program.places;
  const NetworkProgram::Exchange* const end = program.exchanges + program.length;
  for (std::int64_t along = 0; along < given.width * bytes<Key>; along += place) {
    const std::int64_t x = block_start(along, place, given.width * bytes<Key>);
    std::byte* input = places;
    for (int slice = 0; slice < given.slice_count; ++slice) {
      const std::byte* const corner = given.slices[slice] + x;
      for (int i = 0; i < given.slice_size; ++i, input += place) copy(corner + given.offsets[i], input);
    }
    for (const NetworkProgram::Exchange* next = program.exchanges; next != end; ++next) {
      const std::byte* const a = places + next->a * place;
      const std::byte* const b = places + next->b * place;
      std::byte* const low = places + next->smaller * place;
      std::byte* const high = places + next->larger * place;
      TAMIS_UNROLL for (std::int64_t half = 0; half < place; half += size) {
        const Vector<Key> first = load<Key>(a + half);
        const Vector<Key> second = load<Key>(b + half);
        store<Key>(hn::Min(first, second), low + half);
        store<Key>(hn::Max(first, second), high + half);
      }
    }
    for (int i = 0; i < given.outputs; ++i)
      copy(places + program.results[i] * place, given.out + i * given.out_pitch + x);
  }
}

/// The compiler would otherwise load it again for each use, which is slow where it straddles cache lines.
template <class Key>
HWY_INLINE Vector<Key> load_once(const std::byte* from) {
  Vector<Key> keys = load<Key>(from);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(keys.raw));
#endif
  return keys;
}

/// Every index is a constant, so the values stay in registers, and the compiler drops those that are never used.
template <class Key, int slices, int slice_size, int... exchange, int... output>
HWY_INLINE void run_unrolled(const NetworkRows& rows, std::integer_sequence<int, exchange...> /*exchanges*/,
                             std::integer_sequence<int, output...> /*outputs*/) {
  using Median = UnrolledMedian<slices, slice_size>;
  constexpr int slice_count = Median::inputs / slice_size;
  constexpr std::int64_t size = lanes<Key> * bytes<Key>;
  const NetworkRows given = rows;
  for (std::int64_t next = 0; next < given.width * bytes<Key>; next += size) {
    const std::int64_t x = block_start(next, size, given.width * bytes<Key>);
    TAMIS_UNROLL for (int i = 0; i < unrolled_outputs; ++i) prefetch<1>(given.ahead[i] + x);
    const std::byte* corners[slice_count];
    std::int64_t offsets[slice_size];
    TAMIS_UNROLL for (int i = 0; i < slice_count; ++i) corners[i] = given.slices[i];
    TAMIS_UNROLL for (int i = 0; i < slice_size; ++i) offsets[i] = given.offsets[i] + x;
    Vector<Key> v[Median::values];
    // An input takes part in one exchange, and needs no register until then.
    const auto value = [&](int i) __attribute__((always_inline)) {
      return i < Median::inputs ? load_once<Key>(corners[i / slice_size] + offsets[i % slice_size]) : v[i];
    };
    const auto put_in_order = [&](int to, Vector<Key> a, Vector<Key> b) __attribute__((always_inline)) {
      v[to] = hn::Min(a, b);
      v[to + 1] = hn::Max(a, b);
      return true;
    };
    // A list, since Clang folds no more than 256 terms.
    [[maybe_unused]] const bool done[] = {put_in_order(Median::inputs + 2 * exchange,
                                                       value(Median::template operand<exchange, 0>),
                                                       value(Median::template operand<exchange, 1>))...};
    (store<Key>(v[Median::template result<output>], given.out + output * given.out_pitch + x), ...);
  }
}

template <class Key, int slices, int slice_size>
void unrolled_median(const NetworkRows& rows, const NetworkProgram& /*program*/) {
  run_unrolled<Key, slices, slice_size>(
      rows, std::make_integer_sequence<int, UnrolledMedian<slices, slice_size>::exchanges>(),
      std::make_integer_sequence<int, unrolled_outputs>());
}

template <class T, bool largest, bool meets_nan>
void parabola(const std::byte* in, std::int64_t step_bytes, const void* heights, std::int64_t reach, std::byte* out,
              std::int64_t width) {
  using V = Vector<T>;
  constexpr std::int64_t size = lanes<T> * bytes<T>;
  const auto better = [](V a, V b) __attribute__((always_inline)) {
    const V best = largest ? hn::Max(a, b) : hn::Min(a, b);
    // What Min and Max make of NaN differs between processors.
    if constexpr (meets_nan)
      return hn::IfThenElse(hn::And(hn::Eq(a, a), hn::Eq(b, b)), best, splat(static_cast<T>(__builtin_nan(""))));
    return best;
  };
  for (std::int64_t x = 0; x < width * bytes<T>; x += rank_block * size) {
    V best[rank_block];
    TAMIS_UNROLL for (int v = 0; v < rank_block; ++v) best[v] = load<T>(in + x + v * size);
    for (std::int64_t d = 1; d <= reach; ++d) {
      const V height = splat(static_cast<const T*>(heights)[d]);
      const std::byte* const before = in + x - d * step_bytes;
      const std::byte* const after = in + x + d * step_bytes;
      TAMIS_UNROLL for (int v = 0; v < rank_block; ++v) {
        best[v] = better(best[v], hn::Add(better(load<T>(before + v * size), load<T>(after + v * size)), height));
      }
    }
    store_all<T>(best, out + x, false);
  }
}

template <class Key>
constexpr KeyKernels kernels_of_keys() {
  KeyKernels kernels{recode<Key, true>,
                     recode<Key, false>,
                     has_key_above<Key>,
                     largest_of_rows<Key>,
                     store_largest<Key>,
                     run_program<Key>,
                     {}};
  // Unrolled networks are slow to compile, and gain least where there are few lanes.
  if constexpr (lanes<Key> >= 4 && sizeof(Key) < 8) {
    kernels.medians[0] = unrolled_median<Key, 3, 3>;
    kernels.medians[1] = unrolled_median<Key, 5, 5>;
    kernels.medians[2] = unrolled_median<Key, 3, 9>;
  }
  return kernels;
}

}  // namespace

constinit const RankKernels rank_kernels{{kernels_of_keys<std::uint8_t>(), kernels_of_keys<std::uint16_t>(),
                                          kernels_of_keys<std::uint32_t>(), kernels_of_keys<std::uint64_t>()},
                                         {{{parabola<float, false, false>, parabola<float, false, true>},
                                           {parabola<float, true, false>, parabola<float, true, true>}},
                                          {{parabola<double, false, false>, parabola<double, false, true>},
                                           {parabola<double, true, false>, parabola<double, true, true>}}}};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
