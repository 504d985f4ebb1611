// Small arrays as rows of numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/samples.hpp"
#include "tamis/array.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// For an array on the host. Its last axis runs along the rows.
inline Matrix matrix_of(const Array& array) {
  if (array.shape().rank() > 2) fail<ArgumentError>("it has ", array.shape().rank(), " axes, and a matrix has 2");
  const std::int64_t columns = array.shape().lengths().back();
  Matrix rows(array.shape().count() / columns, std::vector<double>(columns));
  with_sample_type(array.dtype(), [&]<class T>(T) {
    const T* samples = static_cast<const T*>(array.data());
    for (std::vector<double>& row : rows) std::ranges::generate(row, [&] { return to_sample<double>(*samples++); });
  });
  return rows;
}

}  // namespace tamis
