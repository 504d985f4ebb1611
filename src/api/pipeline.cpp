// The functions that plan and run in one call.
#include "tamis/pipeline.hpp"

#include <utility>

#include "plan/declaration.hpp"
#include "tamis/plan.hpp"

namespace tamis {

namespace {

// Gives the last operation that `dtype`, since the type asked for can change the one it computes in.
Pipeline ending_in(Pipeline pipeline, DType dtype) {
  const Option* const option = pipeline.empty() ? nullptr : declaration_of(pipeline.back()).find_option("dtype");
  if (option == nullptr) {
    pipeline.emplace_back(Convert{.dtype = dtype});
    return pipeline;
  }
  if (const std::optional<DType> given = dtype_of(pipeline.back()); given && *given != dtype) {
    fail<ArgumentError>("dtype"_option, " is ", name_of(*given), ", but the output array is ", name_of(dtype),
                        "; leave ", "dtype"_option, " out");
  }
  option->set(pipeline.back(), Choice{std::string(name_of(dtype))}, {});
  return pipeline;
}

}  // namespace

void apply(const ConstView& in, const View& out, const Pipeline& pipeline, const Context& context) {
  Plan(in.description, ending_in(resolved(in, pipeline, context), out.dtype())).run(in, out, context);
}

Array apply(const ConstView& in, const Pipeline& pipeline, const Context& context) {
  const Plan plan(in.description, resolved(in, pipeline, context));
  Array out(plan.output(), in.device);
  plan.run(in, out, context);
  return out;
}

Table tabulate(const ConstView& in, const Pipeline& pipeline, const Context& context) {
  return Plan(in.description, resolved(in, pipeline, context)).tabulate(in, context).table.value_or(Table());
}

}  // namespace tamis
