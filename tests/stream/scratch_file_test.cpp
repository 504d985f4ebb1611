#include "stream/slabs/scratch_file.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "support/random.hpp"

namespace tamis::test {
namespace {

TEST(ScratchFile, GivesBackRunsAndNoiseInRangesOfAnyPlaceAndLength) {
  constexpr std::int64_t page = ScratchFile::page_bytes;
  constexpr std::int64_t size = 20 * page + 123;
  ThreadPool pool(3);
  ScratchFile file(size, page, pool);
  std::vector<std::byte> expected(size);
  Random random(1);
  const auto any_range = [&] {
    const std::int64_t length = random.pick({std::int64_t{3}, page / 2, page, 3 * page + 5, 17 * page, size});
    const std::int64_t offset = random.integer(0, size - length);
    return std::span(expected).subspan(random.chance(0.5) ? offset : offset / page * page, length);
  };
  for (int round = 0; round < 60; ++round) {
    const std::span<std::byte> written = any_range();
    // Runs of about 32 bytes are just worth packing.
    const std::int64_t longest = random.pick({std::int64_t{16}, std::int64_t{64}, std::int64_t{900}, 3 * page});
    for (std::span rest = written; !rest.empty();) {
      const std::int64_t length = std::min(random.integer(1, longest), std::ssize(rest));
      std::memset(rest.data(), static_cast<int>(random.integer(0, 255)), length);
      rest = rest.subspan(length);
    }
    file.write(written.data() - expected.data(), written);
    const std::span<std::byte> wanted = any_range();
    std::vector<std::byte> found(wanted.size());
    file.read(wanted.data() - expected.data(), found);
    ASSERT_EQ(std::memcmp(found.data(), wanted.data(), found.size()), 0) << "in round " << round;
  }
}

}  // namespace
}  // namespace tamis::test
