#include "plan/given_array.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/resources.hpp"
#include "core/samples.hpp"

namespace tamis {

GivenArray given_array(const Builder& builder, const OptionName& option, const Array& array) {
  if (array.device().is_cuda()) builder.refuse(option, " is in GPU memory; copy it to the host first");
  if (is_complex(array.dtype())) builder.refuse(option, " holds ", name_of(array.dtype()), "; it must be real");
  for (const Axis axis : {Axis::t, Axis::c}) {
    if (array.shape().length(axis) == 1) continue;
    builder.refuse(option, " has ", array.shape().length(axis), " samples along ", letter(axis),
                   "; it may have only spatial axes, so pick one with crop ",
                   "region"_option(text(letter(axis), "=0:1")));
  }
  GivenArray given{extents_of(array.shape()), std::vector<double>(array.shape().count())};
  with_sample_type(array.dtype(), [&]<class T>(T) {
    const T* const samples = static_cast<const T*>(array.data());
    std::transform(samples, samples + given.values.size(), given.values.begin(), to_sample<double, T>);
  });
  for (const double value : given.values) {
    if (!std::isfinite(value)) builder.refuse(option, " holds ", value, "; its values must be finite");
  }
  return given;
}

void require_room_for_given(const std::string& file, const Description& array, const Context& context) {
  const std::int64_t bytes = array.bytes() + array.shape.count() * size_of(DType::float64);
  if (bytes <= memory_budget(context)) return;
  fail<MemoryError>(file, " (", named_lengths(array.shape), ") would take ", readable_bytes(bytes),
                    ", and the memory budget is ", readable_bytes(memory_budget(context)),
                    "; a kernel, footprint or PSF is held whole, so check that this is the right file, or crop it");
}

}  // namespace tamis
