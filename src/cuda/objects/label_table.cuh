// The records of labels in a hash table that all blocks of a grid add to.
#pragma once

#include <cstdint>

#include "cuda/objects/tuning.hpp"
#include "plan/objects/ledger.hpp"

namespace tamis::cuda {

struct LabelTable {
  /// What CUDA's atomics take.
  using Word = unsigned long long;

  [[nodiscard]] constexpr std::uint32_t slots() const { return 1U << slot_bits; }
  [[nodiscard]] constexpr Word* at(std::uint32_t slot) const { return records + std::int64_t{slot} * words; }

  /// Null if it finds no place. A label below the number of slots tries its own first, so such labels come out sorted.
  [[nodiscard]] __device__ Word* record(Word label) const {
    constexpr Word golden = 0x9e3779b97f4a7c15;
    auto slot = static_cast<std::uint32_t>(label + ((label >> slot_bits) * golden >> (64 - slot_bits)));
    const auto step = static_cast<std::uint32_t>(label * golden >> (64 - slot_bits)) | 1;
    for (int probe = 0; probe < tuning::grid_probes; ++probe, slot += step) {
      Word* const own = at(slot & (slots() - 1));
      Word held = *static_cast<volatile Word*>(own);
      if (held == 0) held = atomicCAS(own, Word{0}, label);
      if (held == 0 || held == label) return own;
    }
    atomicMax(is_full, Word{1});
    return nullptr;
  }

  Word* records;
  int words;
  int slot_bits;
  /// Once this is set, the records are of no use.
  Word* is_full;
};

}  // namespace tamis::cuda
