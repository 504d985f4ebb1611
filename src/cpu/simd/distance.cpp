#include "cpu/flood/distance_rows.hpp"
#include "cpu/simd/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace tamis::cpu::TAMIS_SIMD_NAMESPACE {
namespace {

/// As `for_each_once`, for a body that is too long to unroll.
template <class Visit>
HWY_INLINE void for_each_float(std::int64_t width, const Visit& visit) {
  std::int64_t i = 0;
  for (; i + lanes<float> <= width; i += lanes<float>) visit(Tag<float>(), i);
  for (; i < width; ++i) visit(hn::CappedTag<float, 1>(), i);
}

/// On the way down, `squares` holds the bits of the counts.
void scan(const std::uint8_t* mask, float* squares, std::int64_t stride, std::int64_t length, float weight,
          std::int32_t none, std::int32_t* counts, std::int64_t width) {
  for (std::int64_t i = 0; i < width; ++i) counts[i] = none - 1;
  for (std::int64_t row = 0; row < length * stride; row += stride) {
    for_each_float(width, [&]<class D>(D tag, std::int64_t i) {
      const hn::RebindToSigned<D> whole;
      const auto marks = hn::PromoteTo(whole, hn::LoadU(hn::Rebind<std::uint8_t, D>(), mask + row + i));
      const auto further = hn::Add(hn::LoadU(whole, counts + i), hn::Set(whole, 1));
      const auto steps = hn::IfThenZeroElse(hn::Eq(marks, hn::Zero(whole)), further);
      hn::StoreU(steps, whole, counts + i);
      hn::StoreU(hn::BitCast(tag, steps), tag, squares + row + i);
    });
  }
  for (std::int64_t row = (length - 1) * stride; row >= 0; row -= stride) {
    for_each_float(width, [&]<class D>(D tag, std::int64_t i) {
      const hn::RebindToSigned<D> whole;
      const auto further = hn::Add(hn::Min(hn::LoadU(whole, counts + i), hn::Set(whole, none)), hn::Set(whole, 1));
      const auto steps = hn::Min(further, hn::BitCast(whole, hn::LoadU(tag, squares + row + i)));
      hn::StoreU(steps, whole, counts + i);
      const auto real = hn::ConvertTo(tag, steps);
      const auto is_known = hn::RebindMask(tag, hn::Lt(steps, hn::Set(whole, none)));
      const auto square = hn::Mul(hn::Mul(real, real), hn::Set(tag, weight));
      hn::StoreU(hn::IfThenElse(is_known, square, hn::Set(tag, __builtin_inff())), tag, squares + row + i);
    });
  }
}

bool search(const float* in, std::int64_t stride, const float* squares, std::int32_t reach, float* out,
            std::int64_t width) {
  bool goes_further = false;
  for_each_float(width, [&](auto tag, std::int64_t i) {
    auto least = hn::LoadU(tag, in + i);
    for (std::int32_t d = 1; !hn::AllFalse(tag, hn::Gt(least, hn::Set(tag, squares[d])));) {
      if (d > reach) {
        goes_further = true;
        break;
      }
      TAMIS_UNROLL for (int k = 0; k < DistanceRows::search_steps; ++k, ++d) {
        const auto lesser = hn::Min(hn::LoadU(tag, in + i - d * stride), hn::LoadU(tag, in + i + d * stride));
        least = hn::Min(least, hn::Add(lesser, hn::Set(tag, squares[d])));
      }
    }
    hn::StoreU(least, tag, out + i);
  });
  return goes_further;
}

void root(float* squares, float unit, std::int64_t width) {
  for_each_float(width, [&](auto tag, std::int64_t i) {
    hn::StoreU(hn::Mul(hn::Sqrt(hn::LoadU(tag, squares + i)), hn::Set(tag, unit)), tag, squares + i);
  });
}

}  // namespace

constinit const DistanceRows distance_rows{scan, search, root};

}  // namespace tamis::cpu::TAMIS_SIMD_NAMESPACE
HWY_AFTER_NAMESPACE();
