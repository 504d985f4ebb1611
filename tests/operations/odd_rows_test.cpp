// Filters of volumes whose rows start anywhere in a sector of memory, which a GPU stores by way of shared memory.
#include <array>
#include <cmath>
#include <cstdint>

#include "support/case.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace tamis::test {
namespace {

class OddRows : public OnEachDevice {
 protected:
  static Case numbered(std::int64_t number) {
    Random random(number);
    const double sigma = random.pick({3.0, 3.0, 4.0, 5.0, 7.0});
    const std::int64_t width =
        random.pick({random.integer(29, 60), random.integer(129, 137), random.integer(250, 300)});
    const Shape shape("zyx", {random.integer(4, 9), random.integer(29, 80), width});
    const auto dtype = random.pick({DType::float32, DType::float32, DType::uint16, DType::uint8});
    return {.image = {shape, dtype},
            .pipeline = {Gaussian{.sigma = {{"z", 0.5}, {"yx", sigma}},
                                  .border = random.pick({Border::replicate, Border::mirror, Border::wrap}),
                                  .dtype = random.pick({dtype, DType::float32, DType::uint16, DType::uint8})}},
            .out_layout = {.row_padding = random.pick({0, 0, 1, 5}), .misalignment = random.pick({0, 1, 3})},
            .seed = random.bits()};
  }

  /// Their pass along z also writes the padding of its rows. Each sigma has a kernel of its own.
  static Case long_rows(std::int64_t number) {
    Random random(number);
    const double deep = std::array{3.0, 7.0, 13.0, 22.0}[number % 4];
    const Shape shape("zyx", {std::int64_t{4} * std::lround(deep) + 2, random.integer(2, 5), random.integer(257, 600)});
    return {.image = {shape, random.pick({DType::float32, DType::uint16})},
            .pipeline = {Gaussian{.sigma = {{"z", deep}, {"yx", 1.0}},
                                  .border = random.pick({Border::mirror, Border::constant, Border::wrap}),
                                  .dtype = DType::float32}},
            .seed = random.bits()};
  }

  static std::int64_t cases() { return device().is_cuda() ? 120 : 4; }
};

TEST_P(OddRows, KeepTheBound) { check_cases(cases(), numbered, agrees_with_reference, device()); }

TEST_P(OddRows, GiveTheSameBitsInRegions) { check_cases(cases(), numbered, regions_agree_with_whole, device()); }

TEST_P(OddRows, ThatAreLongKeepTheBound) { check_cases(cases() / 3, long_rows, agrees_with_reference, device()); }

TEST_P(OddRows, ThatAreLongGiveTheSameBitsInRegions) {
  check_cases(cases() / 3, long_rows, regions_agree_with_whole, device());
}

TAMIS_ON_EACH_DEVICE(OddRows);

}  // namespace
}  // namespace tamis::test
