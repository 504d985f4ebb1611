#include "cpu/deconvolution/spectral_rows.hpp"

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {
namespace {

template <class T>
void weigh_spectra(const void* all_weights, std::int64_t taps, const void* in, void* out) {
  for (std::int64_t x = 0; x < spectral_width; x += lanes<T>) {
    Vector<T> sums[2 * spectral_rows];
    TAMIS_UNROLL for (auto& sum : sums) sum = hn::Zero(Tag<T>());
    for (std::int64_t j = 0; j < taps; ++j) {
      const T* const weights = static_cast<const T*>(all_weights) + 2 * j * spectral_pitch + x;
      const auto first = load<T>(weights);
      const auto second = load<T>(weights + spectral_pitch);
      TAMIS_UNROLL for (std::int64_t z = 0; z < spectral_rows; ++z) {
        const auto samples = load<T>(static_cast<const T*>(in) + (z + j) * spectral_pitch + x);
        sums[2 * z] = hn::MulAdd(first, samples, sums[2 * z]);
        sums[2 * z + 1] = hn::MulAdd(second, samples, sums[2 * z + 1]);
      }
    }
    TAMIS_UNROLL for (std::int64_t row = 0; row < 2 * spectral_rows; ++row) {
      store<T>(sums[row], static_cast<T*>(out) + row * spectral_pitch + x);
    }
  }
}

}  // namespace

constinit WeighRows* const weigh_spectral_rows[2]{weigh_spectra<float>, weigh_spectra<double>};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
