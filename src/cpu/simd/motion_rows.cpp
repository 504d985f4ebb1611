#include "cpu/motion/motion_rows.hpp"

#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {
namespace {

template <class D>
HWY_INLINE auto are_present(D tag, hn::Vec<D> samples) {
  return hn::Eq(hn::Mul(samples, hn::Zero(tag)), hn::Zero(tag));
}

void add_present(const float* samples, std::int64_t pitch, std::int64_t rows, std::int64_t width, double* sums,
                 float* counts) {
  for_each_once<double>(width, [=]<class D>(D tag, std::int64_t x) {
    const hn::Rebind<float, D> narrow;
    auto sum = hn::LoadU(tag, sums + x);
    auto count = hn::LoadU(narrow, counts + x);
    for (std::int64_t y = 0; y < rows; ++y) {
      const auto given = hn::LoadU(narrow, samples + y * pitch + x);
      const auto present = are_present(narrow, given);
      sum = hn::Add(sum, hn::PromoteTo(tag, hn::IfThenElseZero(present, given)));
      count = hn::Add(count, hn::IfThenElseZero(present, hn::Set(narrow, 1)));
    }
    hn::StoreU(sum, tag, sums + x);
    hn::StoreU(count, narrow, counts + x);
  });
}

void fade(const float* samples, std::int64_t width, float mean, float weight, const float* weights, float* out) {
  for_each_once<float>(width, [=](auto tag, std::int64_t x) {
    const auto given = hn::LoadU(tag, samples + x);
    const auto gain = hn::Mul(hn::Set(tag, weight), hn::LoadU(tag, weights + x));
    const auto faded = hn::Mul(hn::Sub(given, hn::Set(tag, mean)), gain);
    hn::StoreU(hn::IfThenElseZero(are_present(tag, given), faded), tag, out + x);
  });
}

void add_powers(const float* spectra, std::int64_t pitch, std::int64_t tiles, std::int64_t width, bool adds,
                float* powers) {
  for_each_once<float>(width, [=]<class D>(D tag, std::int64_t x) {
    auto real = hn::Zero(tag);
    auto imaginary = real;
    auto fixed = real;
    auto moving = real;
    if (adds) hn::LoadInterleaved4(tag, powers + 4 * x, real, imaginary, fixed, moving);
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      hn::Vec<D> a[2];
      hn::Vec<D> b[2];
      hn::LoadInterleaved2(tag, spectra + 2 * tile * pitch + 2 * x, a[0], a[1]);
      hn::LoadInterleaved2(tag, spectra + (2 * tile + 1) * pitch + 2 * x, b[0], b[1]);
      real = hn::MulAdd(a[0], b[0], hn::MulAdd(a[1], b[1], real));
      imaginary = hn::MulAdd(a[1], b[0], hn::NegMulAdd(a[0], b[1], imaginary));
      fixed = hn::MulAdd(a[0], a[0], hn::MulAdd(a[1], a[1], fixed));
      moving = hn::MulAdd(b[0], b[0], hn::MulAdd(b[1], b[1], moving));
    }
    hn::StoreInterleaved4(real, imaginary, fixed, moving, tag, powers + 4 * x);
  });
}

void whiten(const float* powers, std::int64_t width, float weight, const float* weights, float* spectrum) {
  for_each_once<float>(width, [=]<class D>(D tag, std::int64_t x) {
    hn::Vec<D> power[4];
    hn::LoadInterleaved4(tag, powers + 4 * x, power[0], power[1], power[2], power[3]);
    // Its square might not be a float32.
    const auto larger = hn::Max(hn::Abs(power[0]), hn::Abs(power[1]));
    const auto ratio = hn::Div(hn::Min(hn::Abs(power[0]), hn::Abs(power[1])), larger);
    const auto size = hn::Mul(larger, hn::Sqrt(hn::MulAdd(ratio, ratio, hn::Set(tag, 1))));
    const auto root = hn::Sqrt(hn::Sqrt(size));
    const auto own = hn::Mul(hn::Set(tag, weight), hn::LoadU(tag, weights + x));
    const auto gain = hn::IfThenElseZero(hn::Gt(size, hn::Zero(tag)), hn::Div(own, hn::Mul(hn::Mul(root, root), root)));
    hn::StoreInterleaved2(hn::Mul(power[0], gain), hn::Mul(power[1], gain), tag, spectrum + 2 * x);
  });
}

std::int64_t sum_moments(const float* powers, std::int64_t width, const ColumnFactors& columns, const RowFactor& row,
                         double shading, RowMoments& moments) {
  const Tag<double> tag;
  const hn::Rebind<float, Tag<double>> narrow;
  Vector<double> sums[8];
  TAMIS_UNROLL for (auto& sum : sums) sum = hn::Zero(tag);
  std::int64_t x = 0;
  for (; x + lanes<double> <= width; x += lanes<double>) {
    hn::Vec<decltype(narrow)> given[4];
    hn::LoadInterleaved4(narrow, powers + 4 * x, given[0], given[1], given[2], given[3]);
    const auto frequency = load<double>(columns.frequencies + x);
    const auto squared = hn::MulAdd(frequency, frequency, splat(row.squared_frequency));
    const auto weight = hn::Div(hn::Mul(load<double>(columns.weights + x), squared), hn::Add(squared, splat(shading)));
    Vector<double> power[4];
    TAMIS_UNROLL for (int i = 0; i < 4; ++i) power[i] = hn::Mul(weight, hn::PromoteTo(tag, given[i]));
    const auto own_cosine = load<double>(columns.cosines + x);
    const auto own_sine = load<double>(columns.sines + x);
    const auto cosine = hn::NegMulAdd(own_sine, splat(row.sine), hn::Mul(own_cosine, splat(row.cosine)));
    const auto sine = hn::MulAdd(own_sine, splat(row.cosine), hn::Mul(own_cosine, splat(row.sine)));
    const auto real = hn::NegMulAdd(power[1], sine, hn::Mul(power[0], cosine));
    const auto imaginary = hn::MulAdd(power[1], cosine, hn::Mul(power[0], sine));
    sums[0] = hn::Add(real, sums[0]);
    sums[1] = hn::MulAdd(frequency, real, sums[1]);
    sums[2] = hn::MulAdd(hn::Mul(frequency, frequency), real, sums[2]);
    sums[3] = hn::Add(imaginary, sums[3]);
    sums[4] = hn::MulAdd(frequency, imaginary, sums[4]);
    sums[5] = hn::MulAdd(hn::Mul(squared, imaginary), imaginary, sums[5]);
    sums[6] = hn::MulAdd(squared, power[2], sums[6]);
    sums[7] = hn::MulAdd(squared, power[3], sums[7]);
  }
  const auto total = [&](int i) { return hn::GetLane(hn::SumOfLanes(tag, sums[i])); };
  moments = {{total(0), total(1), total(2)}, {total(3), total(4)}, total(5), total(6), total(7)};
  return x;
}

}  // namespace

constinit const MotionRows motion_rows{add_present, fade, add_powers, whiten, sum_moments};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
