// Reads any bytes as a matrix, a transform and a table of shifts, and applies each that it gets.
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "tamis/error.hpp"
#include "tamis/ops/affine.hpp"
#include "tamis/ops/shift.hpp"
#include "tamis/table_io.hpp"
#include "tamis/transform_io.hpp"

using namespace tamis;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Context context({.device = Device::cpu(), .threads = 1, .memory = 256 << 20});
  const auto path = std::filesystem::temp_directory_path() / ("tamis-fuzz-" + std::to_string(getpid()));
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  const auto attempt = [&](const auto& read) {
    for (const Shape& shape : {Shape("tyx", {2, 4, 5}), Shape("zyx", {3, 4, 5})}) {
      const Array image(Description{shape});
      std::fill_n(static_cast<float*>(image.data()), shape.count(), 1);
      try {
        apply(image, {read()}, context);
      } catch (const Error&) {  // A refusal is a right answer.
      }
    }
  };
  // Smoothing for a huge slope is slow, and no part of reading.
  attempt([&] { return Affine{.matrix = read_matrix(path), .antialias = false}; });
  attempt([&] { return Affine{.transform = read_transform(path), .antialias = false}; });
  attempt([&] { return Shift{.table = read_table(path)}; });
  std::filesystem::remove(path);
  return 0;
}
