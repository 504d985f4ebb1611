// Pipelines in which a shape depends on the samples. Plans are fixed, so what they need is found out before.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>

#include "core/fail.hpp"
#include "tamis/plan.hpp"

namespace tamis {

namespace {

PerAxis<Interval> region_in(const Table& bounds) {
  if (bounds.rows() == 0) fail<ArgumentError>("crop: every sample is 0, so ", "nonzero"_option, " leaves nothing");
  const auto index = [&](std::size_t column) {
    return std::get<std::vector<std::int64_t>>(bounds.columns[column].values).front();
  };
  PerAxis<Interval> region;
  for (std::size_t i = 0; i < bounds.columns.size(); i += 2) {
    region.set(axis_named(bounds.columns[i].name.front()), {index(i), index(i + 1)});
  }
  return region;
}

Pipeline resolved_by(Pipeline pipeline, const std::function<Table(const Pipeline&)>& table_of) {
  for (auto operation = pipeline.begin(); operation != pipeline.end(); ++operation) {
    auto* const crop = operation->get_if<Crop>();
    // One whose options contradict each other is left for the plan to refuse.
    if (crop == nullptr || !crop->nonzero || !crop->region.empty() || crop->like) continue;
    Pipeline search;
    std::copy_if(pipeline.begin(), operation, std::back_inserter(search),
                 [](const Operation& earlier) { return earlier.name() != Save::name; });
    search.emplace_back(Bounds{});
    crop->region = region_in(table_of(search));
    crop->nonzero = false;
  }
  return pipeline;
}

}  // namespace

Pipeline resolved(const ConstView& in, const Pipeline& pipeline, const Context& context) {
  return resolved_by(pipeline, [&](const Pipeline& search) {
    return Plan(in.description, search).tabulate(in, context).table.value_or(Table());
  });
}

Pipeline resolved(Source& source, const Pipeline& pipeline, const Context& context) {
  return resolved_by(pipeline, [&](const Pipeline& search) {
    return Plan(source.description(), search).tabulate(source, context).table.value_or(Table());
  });
}

}  // namespace tamis
