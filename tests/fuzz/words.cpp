// Takes any text for a command line, plans it for a small image, and runs it if the result is small too.
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "chain_file.hpp"
#include "settings.hpp"
#include "tamis/tamis.hpp"
#include "text/parsed_pipeline.hpp"

namespace {

using namespace tamis;

Array filled(const Description& description) {
  Array array(description);
  std::memset(array.data(), 0x3c, description.bytes());
  return array;
}

void run(std::string_view text, const Context& context) {
  static const std::array inputs{
      filled({Shape("zyx", {3, 5, 7}), DType::uint16, {{{"z", 2.0}, {"yx", 0.5}}, 0.0, Unit::um}}),
      filled({Shape("yxc", {4, 9, 3}), DType::uint8, {}, Color::rgb}),
      filled({Shape("tcx", {2, 2, 6}), DType::float64}),
  };
  static const Array kernel = filled({Shape("yx", {2, 3}), DType::float32});
  const Matrix shear{{1, 0.5, -1}, {0, 1, 2.25}};
  const syntax::Arrays arrays{.matrix = [&](std::string_view) { return Matrix(shear); },
                              .transform = [&](std::string_view) { return LinearTransform{shear}; },
                              .table =
                                  [](std::string_view) {
                                    return Table{{{"x", std::vector{0.5, -3.0}}}};
                                  },
                              .read = [](std::string_view) { return kernel; },
                              .describe = [](std::string_view) { return inputs[0].description(); },
                              .open = [](std::string_view) { return SecondInput(inputs[0]); },
                              .create = [](std::string_view) { return Destination(); }};
  using enum cli::Group;
  constexpr std::array groups{running, reading, writing, batches};

  const std::vector<std::string> kept = cli::chain_words(text);
  const syntax::Words words(kept.begin(), kept.end());
  const cli::CommandLine line(words);
  std::ignore = line.settings("fuzz", groups);
  const Array& input = inputs[text.size() % inputs.size()];
  const Plan plan(input.description(), syntax::ParsedPipeline(line.rest).pipeline(arrays));
  if (plan.output().bytes() <= 1 << 14 && plan.scratch_bytes(Device::cpu(), context) <= 1 << 20) {
    std::ignore =
        plan.gives_table() ? plan.tabulate(input, context) : plan.run_and_report(input, Array(plan.output()), context);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Context context({.device = Device::cpu(), .threads = 1, .memory = 256 << 20});
  try {
    run({reinterpret_cast<const char*>(data), size}, context);
  } catch (const Error&) {  // A refusal is a right answer.
  }
  return 0;
}
