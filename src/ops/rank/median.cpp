// The median and other percentiles of a window.
#include "tamis/ops/median.hpp"

#include <vector>

#include "ops/rank/ignore_nan.hpp"
#include "ops/rank/window.hpp"
#include "ops/statistics/grouped_analysis.hpp"

namespace tamis {

namespace {

void plan_median(Builder& builder, const Median& options) {
  append_rank(builder, options, {.ignores_nan = options.ignore_nan});
}

void plan_percentile(Builder& builder, const Percentile& options) {
  if (!options.p) builder.refuse("give ", "p"_option, ", from 0 to 100");
  check_percent(builder, "p"_option, *options.p);
  append_rank(builder, options, {.percent = *options.p, .ignores_nan = options.ignore_nan});
}

template <class Kind>
std::vector<Option> percentile_options(std::vector<Option> first) {
  const std::vector<Option> others = window_options<Kind>({ignore_nan_option<Kind>()});
  first.insert(first.end(), others.begin(), others.end());
  return first;
}

}  // namespace

Declarations declare_median() {
  return {
      declare<Median>(plan_median,
                      {.summary = "The median of a window, which removes specks and keeps edges",
                       .details = "Of the window's n samples in rising order, number n div 2, counting from 0. Give "
                                  "`size`, `radius` or `footprint`. A NaN in the window gives NaN.",
                       .options = percentile_options<Median>({}),
                       .examples = {"photo.png clean.png --size 3", "stack.tif clean.tif --radius yx=2"},
                       .doctest = R"(
>>> tamis.median(np.array([1, 1, 90, 1, 5, 5], np.uint8), 3)
array([1, 1, 1, 5, 5, 5], dtype=uint8)
)"}),
      declare<Percentile>(
          plan_percentile,
          {.summary = "A percentile of a window",
           .details = "Of the window's n samples in rising order, number min(floor(n * p / 100), n - 1), counting from "
                      "0. Give `size`, `radius` or `footprint`. A NaN in the window gives NaN.",
           .options = percentile_options<Percentile>(
               {option<&Percentile::p>("p", "P", "The percentile, from 0 to 100", Option::Use::required)}),
           .examples = {"stack.tif floor.tif --p 10 --size yx=15"},
           .doctest = R"(
>>> tamis.percentile(np.array([5, 1, 4, 2, 3], np.uint8), 25, 5)
array([4, 2, 2, 2, 3], dtype=uint8)
)"})};
}

}  // namespace tamis
