// The operations as slow, obvious float64 code that shares nothing with src/ops. It checks no option.
//
// Each file in the folders here defines some operations. The property tests then hold every declared operation against
// its definition, alone and in chains, and fail for one that has none.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "support/random.hpp"
#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis::reference {

/// An exact result, and how far from it each sample may be before it is rounded to its type.
struct Image {
  /// The geometry is the input's: only the first operation of a pipeline may use it.
  Description description;
  /// Dense, with the last axis fastest.
  std::vector<double> values;
  /// An infinite one, with a value that is not finite, says that the window holds an infinity.
  std::vector<double> errors;
};

/// A table's exact numbers, and how far from each the result may be.
struct Numbers {
  Table values;
  Table errors;
};

/// The samples of a real host view, with no error.
Image load(const ConstView& view);

/// A second input that is a host view, repeated to `shape`.
Image load(const SecondInput& second, const Shape& shape);

/// Every operation, with lengths that have no unit. `Resize::like` is left out.
Image apply(Image image, const Pipeline& pipeline);

/// The same for a pipeline that ends in a table.
Numbers tabulate(Image image, Pipeline pipeline);

/// What `value` becomes when it is stored in a sample of `dtype`.
double stored(double value, DType dtype);

/// With the working float type.
Image as_floats(Image image);

/// The relative error that one operation may add.
double tolerance_of(const Image& image, std::optional<DType> dtype);

/// How an operation is tested.
struct Trials {
  /// Valid options for an image, drawn towards the awkward cases. By default they are drawn from the declaration.
  Operation (*draw)(test::Random&, const Description&) = nullptr;
  std::int64_t cases = 300;
  /// The least error in its input can change its result by any amount, so in a chain it follows only exact copies.
  bool needs_exact_input = false;
  /// Its result depends on the spacing, so in a chain it comes first.
  bool needs_geometry = false;
};

struct Definition {
  /// One of these two.
  std::function<Image(const Image&, const Operation&)> image;
  std::function<Numbers(const Image&, const Operation&)> table;
  Trials trials;
};

/// Throws for an operation that has none.
const Definition& definition_of(std::string_view name);

bool define(std::string_view name, Definition definition);

/// `const bool has_blur = define<Gaussian>(compute, {.draw = random_gaussian});`
template <Options Kind>
bool define(Image (*compute)(const Image&, const Kind&), Trials trials = {}, std::string_view name = Kind::name) {
  const auto image = [compute](const Image& in, const Operation& operation) {
    return compute(in, *operation.get_if<Kind>());
  };
  return define(name, {image, nullptr, trials});
}

template <Options Kind>
bool define(Numbers (*compute)(const Image&, const Kind&), Trials trials = {}) {
  const auto table = [compute](const Image& in, const Operation& operation) {
    return compute(in, *operation.get_if<Kind>());
  };
  return define(Kind::name, {nullptr, table, trials});
}

}  // namespace tamis::reference
