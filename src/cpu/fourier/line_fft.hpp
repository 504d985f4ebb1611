// Complex transforms of one length, on one line or on a vector of lines.
#pragma once

#include <cstdint>
#include <memory>

namespace tamis::cpu {

/// The lines that are transformed side by side. It is the same on every instruction set, so that data has one layout.
template <class T>
inline constexpr std::int64_t fft_lanes = 32 / sizeof(T);

/// Data is a run of entries, each the real parts of all its lanes and then the imaginary parts.
template <class T>
class LineFft {
 public:
  virtual ~LineFft() = default;

  /// The entries that `run` needs at `spare`.
  [[nodiscard]] virtual std::int64_t spare_entries() const = 0;

  /// The memory that its tables take.
  [[nodiscard]] virtual std::int64_t bytes() const = 0;

  /// Transforms without scaling, and returns where the result is: at `data` or in `spare`.
  /// `lanes` is 1 or `fft_lanes<T>`, and both addresses are aligned to an entry.
  virtual T* run(T* data, T* spare, std::int64_t lanes, bool forward) const = 0;
};

/// For the best instruction set.
template <class T>
std::unique_ptr<LineFft<T>> make_line_fft(std::int64_t length);

namespace ducc_baseline {
template <class T>
std::unique_ptr<LineFft<T>> make_line_fft(std::int64_t length);
}  // namespace ducc_baseline

namespace ducc_avx2 {
template <class T>
std::unique_ptr<LineFft<T>> make_line_fft(std::int64_t length);
}  // namespace ducc_avx2

}  // namespace tamis::cpu
