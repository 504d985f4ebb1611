#include "plan/program.hpp"

#include <new>

#include "plan/builder.hpp"
#include "plan/declaration.hpp"

namespace tamis {

std::vector<NodeId> Phase::reads() const {
  std::vector images{image};
  if (const auto* const analysing = std::get_if<Analysing>(&work); analysing != nullptr && analysing->mask) {
    images.push_back(*analysing->mask);
  } else if (const auto* const performing = std::get_if<Performing>(&work)) {
    images.insert(images.end(), performing->others.begin(), performing->others.end());
  }
  return images;
}

Program make_program(const Description& input, const Pipeline& pipeline) try {
  Builder builder(input);
  for (const Operation& operation : pipeline) {
    builder.begin(operation.name(), dtype_of(operation));
    declaration_of(operation).plan(builder, operation);
    builder.end();
  }
  return std::move(builder).finish();
} catch (const std::bad_alloc&) {
  fail<MemoryError>("there is not enough memory for the tables of this request; ask for a smaller size");
}

}  // namespace tamis
