// Resampling through a matrix, in samples or in physical space.
#include "tamis/ops/affine.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "ops/transforms/space.hpp"

namespace tamis {

namespace {

/// `rows` are (M b) over `rank` axes, with or without the last row of a homogeneous matrix. They fill the map from
/// number `first` on.
SpaceMap map_of(const Builder& builder, const OptionName& option, Matrix rows, std::size_t rank, std::size_t first) {
  const auto is_uneven = [&](const std::vector<double>& row) { return row.size() != rows.front().size(); };
  if (const auto odd = std::ranges::find_if(rows, is_uneven); odd != rows.end()) {
    builder.refuse("row ", odd - rows.begin() + 1, " of ", option, " has ", odd->size(), " numbers, and the first has ",
                   rows.front().size());
  }
  if (rows.size() < rank || rows.size() > rank + 1 || rows.front().size() != rank + 1) {
    builder.refuse(option, " is ", rows.size(), " by ", rows.empty() ? 0 : rows.front().size(), ", but the image has ",
                   rank, " spatial axes; it needs ", rank, " rows of ", rank + 1,
                   " numbers, each a row of the matrix and then its offset");
  }
  for (const std::vector<double>& row : rows) {
    for (const double number : row) {
      if (!std::isfinite(number)) builder.refuse(option, " holds ", number, "; its numbers must be finite");
    }
  }
  // Inverting or multiplying leaves some rounding in the last row.
  for (std::size_t b = 0; b <= rank && rows.size() > rank; ++b) {
    if (std::abs(rows[rank][b] - (b == rank ? 1 : 0)) <= 1e-12) continue;
    builder.refuse("the last row of ", option, " must be zeros and then 1; if it holds the offsets, transpose it");
  }
  SpaceMap map = identity_map;
  for (std::size_t a = 0; a < rank; ++a) {
    std::copy_n(rows[a].begin(), rank, map[first + a].slopes.begin() + first);
    map[first + a].offset = rows[a][rank];
  }
  if (!inverse_map(map)) {
    builder.refuse(option, " is singular, so the result would show only a slice of the input; check its rows");
  }
  return map;
}

/// In the image's own unit. ITK turns a NIfTI file's lengths into mm and leaves those of other formats, and its
/// transforms do not say which they have.
SpaceMap motion_of(const Builder& builder, const LinearTransform& transform, std::optional<Unit> unit) {
  const std::size_t rank = spatial_axes_in(builder.shape()).size();
  if (const std::size_t width = transform.rows.empty() ? 0 : transform.rows.front().size();
      width > 0 && width != rank + 1) {
    builder.refuse("transform"_option, " has ", width - 1, " dimensions, but the image has ", rank, " spatial axes");
  }
  SpaceMap motion = map_of(builder, "transform"_option, transform.rows, rank, 0);
  const Unit own = builder.image().geometry.unit.value_or(Unit::mm);
  for (MapRow& row : motion) {
    if (row.offset == 0) continue;
    if (!unit && own != Unit::mm) {
      builder.refuse("the image is in ", name_of(own), ", and ", "transform"_option,
                     " does not say what it is in; give ", "transform-unit"_option("mm"),
                     " if ITK or ANTs found it from NIfTI files, and otherwise ",
                     "transform-unit"_option(std::string(name_of(own))));
    }
    if (unit) row.offset = builder.in_own_unit("transform-unit"_option, {row.offset, unit}, Axis::x);
  }
  return motion;
}

Shape affine_shape(const Builder& builder, const Affine& options) {
  if (options.like) {
    builder.require_one({{"size"_option, !options.size.empty()}, {"like"_option, true}});
    return shape_like(builder, *options.like);
  }
  builder.check_axes("size"_option, options.size);
  Shape result = builder.shape();
  for (const Axis axis : builder.shape().axes()) {
    const std::optional<std::int64_t>& length = options.size[axis];
    if (!length) continue;
    if (!is_spatial(axis)) builder.refuse("size"_option, " names axis ", letter(axis), "; it takes only z, y and x");
    builder.check_length("size"_option, *length);
    result = with_length(result, axis, *length);
  }
  return result;
}

void plan(Builder& builder, const Affine& options) {
  builder.require_one(
      {{"matrix"_option, !options.matrix.empty()}, {"transform"_option, options.transform.has_value()}});
  if (options.transform_unit && !options.transform) {
    builder.refuse("transform-unit"_option, " goes with ", "transform"_option, "; a matrix is in samples");
  }
  builder.require_certain();
  const std::size_t rank = spatial_axes_in(builder.shape()).size();
  Remapping remapping{.result = affine_shape(builder, options),
                      .method = options.method,
                      .borders = confinable_borders(builder, options),
                      .antialias = options.antialias,
                      .ends_at_samples = options.confine};
  if (options.transform) {
    const SpaceMap motion = motion_of(builder, *options.transform, options.transform_unit);
    const Geometry& grid = options.like ? options.like->geometry : builder.image().geometry;
    remapping.map = map_between_grids(builder, remapping.result, grid, motion);
    remapping.slack = header_slack;
  } else {
    remapping.map = map_of(builder, "matrix"_option, options.matrix, rank, space_slots.size() - rank);
  }
  append_remapping(builder, remapping);
  if (options.like) {
    take_place_of(builder.description(), options.like->geometry);
  } else if (!options.transform) {
    follow_map(builder.description(), remapping.map);
  }
}

}  // namespace

Declarations declare_affine() {
  return {declare<Affine>(
      plan,
      {.summary = "Resample through a matrix, or through a linear transform of ITK",
       .details = "With a matrix, out[p] = in[M p + b] in samples, and the geometry follows, so that all keeps its "
                  "place in space. A transform leads from a point of the result to a point of the input, in physical "
                  "space, and the result lies on the input's grid or on another image's.",
       .options = with_interpolation<Affine>(
           {option<&Affine::matrix>("matrix", "FILE", "The rows (M b), over the spatial axes in the image's order",
                                    Option::Use::positional),
            option<&Affine::transform>("transform", "FILE", "A linear transform of ITK or ANTs: .tfm, .txt or .mat"),
            option<&Affine::transform_unit>("transform-unit", "UNIT",
                                            "The unit of that transform, if the image is not in mm"),
            option<&Affine::size>("size", "N", "The result's lengths, per axis (default the input's)"),
            option<&Affine::like>("like", "FILE", "The result has the grid of that image"),
            option<&Affine::antialias>("antialias", "", "Smooth an axis first where the map shrinks it"),
            confine_option<Affine>()}),
       .examples = {"stack.tif sheared.tif --matrix shear.txt",
                    "stack.tif aligned.tif --transform rigid.tfm --transform-unit um --like labels.tif"},
       .doctest = R"(
>>> tamis.affine(np.arange(6, dtype=np.uint8).reshape(2, 3), [[0, 1, 0], [1, 0, 0]], size={"y": 3, "x": 2})
array([[0, 3],
       [1, 4],
       [2, 5]], dtype=uint8)
)"})};
}

}  // namespace tamis
