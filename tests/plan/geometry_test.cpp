// Shapes, positions and channels follow the samples.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "plan/program.hpp"
#include "support/steps.hpp"
#include "tamis/error.hpp"
#include "tamis/operations.hpp"

namespace tamis::test {
namespace {

using Triple = std::array<double, 3>;

Description after(const Description& image, const Operation& operation) {
  return make_program(image, {operation}).output;
}

// As z, y, x; what is not stated is -999.
Triple zyx(const PerAxis<double>& values) {
  return {values[Axis::z].value_or(-999), values[Axis::y].value_or(-999), values[Axis::x].value_or(-999)};
}

Description scan() {
  return {Shape("zyx", {10, 20, 40}),
          DType::int16,
          {.spacing = {{"z", 2}, {"yx", 0.5}}, .origin = {{"z", 100}, {"y", 10}, {"x", -5}}, .unit = Unit::mm}};
}

const Resampling& table_along(const Program& program, Slot slot) {
  return std::get<Resampling>(std::get<Passes>(steps_of(program).front().rule).along[slot]->rule);
}

// The coordinate that a linear resize samples for output j.
double position(const Resampling& table, std::int64_t j) {
  double sum = 0;
  for (std::int64_t k = 0; k < table.count[j]; ++k) {
    sum += table.weights[j * table.taps + k] * static_cast<double>(table.first[j] + k);
  }
  return sum;
}

TEST(Geometry, EveryWayToNameASize) {
  const Description slide{Shape("yx", {6207, 5995})};
  EXPECT_EQ(after(slide, Resize{.size = {{"x", 2000}}}).shape, Shape("yx", {2070, 2000}));
  EXPECT_EQ(after(slide, Resize{.fit = 2000}).shape, Shape("yx", {2000, 1931}));
  EXPECT_EQ(after(slide, Resize{.scale = 0.5}).shape, Shape("yx", {3104, 2998}));
  EXPECT_EQ(after(slide, Resize{.scale = 1e-9}).shape, Shape("yx", {1, 1}));
  EXPECT_EQ(after(scan(), Resize{.size = {{"y", 10}}}).shape, Shape("zyx", {10, 10, 20}));
  EXPECT_EQ(after(scan(), Resize{.spacing = Length{1000, Unit::um}}).shape, Shape("zyx", {20, 10, 20}));
  EXPECT_EQ(after(scan(), Resize{.isotropic = true}).shape, Shape("zyx", {40, 20, 40}));
  EXPECT_EQ(after(slide, Pad{.fft = true}).shape, Shape("yx", {6250, 6000}));
  EXPECT_EQ(after(slide, Pad{.multiple_of = 32}).shape, Shape("yx", {6208, 6016}));
}

TEST(Geometry, ResizeKeepsTheCentre) {
  const Geometry halved = after(scan(), Resize{.scale = 0.5}).geometry;
  EXPECT_EQ(zyx(halved.spacing), (Triple{4, 1, 1}));
  EXPECT_EQ(zyx(halved.origin), (Triple{101, 10.25, -4.75}));

  const Geometry exact = after(scan(), Resize{.spacing = {{"z", 3.0}}}).geometry;
  EXPECT_EQ(zyx(exact.spacing), (Triple{3, 0.5, 0.5}));
  EXPECT_EQ(zyx(exact.origin), (Triple{100, 10, -5}));
  const Geometry fitted = after(scan(), Resize{.spacing = {{"z", 3.0}}, .keep_extent = true}).geometry;
  EXPECT_DOUBLE_EQ(zyx(fitted.spacing)[0], 20.0 / 7);
}

TEST(Geometry, PadCropAndBinMoveTheOrigin) {
  EXPECT_EQ(zyx(after(scan(), Pad{.width = Margin{2, 7}}).geometry.origin), (Triple{96, 9, -6}));
  EXPECT_EQ(zyx(after(scan(), Crop{.region = {{"y", {4, 8}}}}).geometry.origin), (Triple{100, 12, -5}));
  const Geometry binned = after(scan(), Bin{.factor = {{"z", 3}}}).geometry;
  EXPECT_EQ(zyx(binned.spacing), (Triple{6, 0.5, 0.5}));
  EXPECT_EQ(zyx(binned.origin), (Triple{102, 10, -5}));
}

TEST(Geometry, TheOriginMovesAlongTheOrientation) {
  Description image = scan();
  image.geometry.orientation = Orientation{.x = {0, -1, 0}, .y = {0, 0, 1}, .z = {-1, 0, 0}};
  const Geometry result = after(image, Crop{.region = {{"z", {1, 2}}, {"x", {6, 8}}}}).geometry;
  EXPECT_EQ(zyx(result.origin), (Triple{100, 7, -7}));
  EXPECT_EQ(result.orientation, image.geometry.orientation);
}

TEST(Geometry, WhatIsUnknownStaysSo) {
  const Description spaced{Shape("tyx", {8, 8, 8}), {}, {.spacing = {{"t", 0.1}, {"yx", 2}}}};
  EXPECT_TRUE(after(spaced, Crop{.region = Interval{0, 4}}).geometry.origin.empty());
  EXPECT_EQ(zyx(after(spaced, Crop{.region = {{"x", {3, 4}}}}).geometry.origin), (Triple{-999, 0, 6}));
  EXPECT_EQ(after(spaced, Bin{.factor = {{"t", 2}}}).geometry, (Geometry{.spacing = {{"t", 0.2}, {"yx", 2}}}));
  EXPECT_EQ(after({spaced.shape}, Resize{.scale = 2.0}).geometry, Geometry{});
}

TEST(Geometry, LikeSamplesTheOtherImagesPositions) {
  const Description model{Shape("zyx", {10, 20, 30}),
                          DType::uint8,
                          {.spacing = {{"z", 2000}, {"y", 500}, {"x", 750}},
                           .origin = {{"z", 1e5}, {"y", 1e4}, {"x", -3900}},
                           .unit = Unit::um}};
  const Program program = make_program(scan(), {Resize{.like = model, .method = Method::linear, .antialias = false}});
  EXPECT_EQ(program.output, (Description{model.shape, DType::int16, model.geometry}));
  EXPECT_FALSE(std::get<Passes>(steps_of(program).front().rule).along[slot_y]);
  EXPECT_NEAR(position(table_along(program, slot_x), 0), 2.2, 1e-12);
  EXPECT_NEAR(position(table_along(program, slot_x), 10), 17.2, 1e-12);
  EXPECT_EQ(position(table_along(program, slot_x), 29), 39);

  Description flipped = model;
  flipped.geometry.orientation = Orientation{.x = {-1, 0, 0}};
  EXPECT_EQ(after(scan(), Resize{.like = flipped}).geometry, flipped.geometry);
}

TEST(Geometry, LikeFollowsTiltedAxes) {
  Description image = scan();
  image.geometry.orientation = Orientation{.y = {0, 0.8, -0.6}};
  const Description model = after(image, Crop{.region = {{"z", {3, 6}}, {"y", {5, 9}}}});
  const Program program = make_program(image, {Resize{.like = model, .method = Method::linear}});
  EXPECT_NEAR(position(table_along(program, slot_z), 0), 3, 1e-12);
  EXPECT_NEAR(position(table_along(program, slot_y), 0), 5, 1e-12);
}

TEST(Geometry, LikeIsZeroBeyondTheInputAndFlatWithinIt) {
  const std::vector<float> flat(3, 8);
  const ConstView in(flat.data(), {Shape("x", {3}), DType::float32, {.spacing = 2.0}});
  const Description model{Shape("x", {10}), DType::uint8, {.spacing = 1.0, .origin = -2.5}};
  const auto onto_model = [&](Resize options) {
    options.like = model;
    const Array out = resize(in, options);
    std::vector<long> rounded;
    for (const float value : std::span(static_cast<const float*>(out.data()), 10))
      rounded.push_back(std::lround(value));
    return rounded;
  };
  for (const Method method : {Method::nearest, Method::cubic, Method::labels}) {
    EXPECT_EQ(onto_model({.method = method}), (std::vector<long>{0, 0, 8, 8, 8, 8, 8, 8, 0, 0}));
  }
  EXPECT_EQ(onto_model({.method = Method::nearest, .value = 1}), (std::vector<long>{1, 1, 8, 8, 8, 8, 8, 8, 1, 1}));
  EXPECT_EQ(onto_model({.border = Border::replicate}), std::vector<long>(10, 8));
}

TEST(Geometry, LikeUndoesAPadWhereNoOriginWasStated) {
  const std::vector<std::int16_t> samples{1, 2, 3, 4};
  const Description image{Shape("x", {4}), DType::int16, {.spacing = {{"x", 0.7}}}};
  const Array out = tamis::apply(ConstView(samples.data(), image), {Pad{.width = Margin{3, 1}}, Resize{.like = image}});
  EXPECT_EQ(out.description(), image);
  EXPECT_TRUE(std::ranges::equal(std::span(static_cast<const std::int16_t*>(out.data()), 4), samples));
}

TEST(Geometry, APlaneKeepsItsThicknessAndItsPlace) {
  Description plane = scan();
  plane.shape = Shape("yx", {20, 40});
  Description model = scan();
  model.geometry = {.spacing = {{"z", 7}, {"yx", 1}}, .origin = {{"z", 3}, {"y", 12}, {"x", -4}}, .unit = Unit::mm};
  for (const Operation& operation : Pipeline{Resize{.scale = 0.5}, Resize{.isotropic = true}, Resize{.like = model},
                                             Bin{.factor = 2}, Pad{.width = 3}, Transpose{.to = "zxy"}}) {
    const Geometry result = after(plane, operation).geometry;
    EXPECT_EQ(result.spacing[Axis::z], 2) << operation.name();
    EXPECT_EQ(result.origin[Axis::z], 100) << operation.name();
  }

  // Nor does it lend them to a volume, whose slices here follow one another along the patient's x.
  Description volume = scan();
  volume.geometry.orientation = Orientation{.x = {0, 0, 1}, .z = {-1, 0, 0}};
  plane.geometry = {.spacing = 1.0, .origin = {{"z", 101}, {"y", 12}, {"x", 30}}, .unit = Unit::mm};
  plane.geometry.orientation = Orientation{.x = {0, 0, 1}, .z = {1, 0, 0}};
  const Geometry result = after(volume, Resize{.like = plane}).geometry;
  EXPECT_EQ(zyx(result.spacing), (Triple{2, 1, 1}));
  EXPECT_EQ(zyx(result.origin), (Triple{101, 12, -5}));
  EXPECT_EQ(result.orientation, volume.geometry.orientation);
}

TEST(Geometry, ASpacingInMillimetresByCustomAnswersOnlyThose) {
  const Description image{Shape("x", {8}), DType::float32, {.spacing = 2.0, .mm_by_custom = true}};
  EXPECT_EQ(after(image, Resize{.spacing = Length{1, Unit::mm}}).shape, Shape("x", {16}));
  EXPECT_THROW(after(image, Resize{.spacing = Length{1000, Unit::um}}), ArgumentError);
}

TEST(Geometry, AKernelMustHaveTheImagesSpacing) {
  const auto convolved = [](const Geometry& geometry) {
    const std::vector<float> weights(9, 1);
    const Array kernel =
        copy(ConstView(weights.data(), {Shape("zyx", {1, 3, 3}), DType::float32, geometry}), Device::cpu());
    return after(scan(), Convolve{.kernel = kernel});
  };
  EXPECT_NO_THROW(convolved({}));
  EXPECT_NO_THROW(convolved({.spacing = {{"z", 9}, {"yx", 500}}, .unit = Unit::um}));
  EXPECT_THROW(convolved({.spacing = {{"y", 0.5}, {"x", 0.25}}, .unit = Unit::mm}), ArgumentError);
}

TEST(Geometry, ChannelsFollow) {
  using Names = std::vector<std::string>;
  const Description image{Shape("yxc", {4, 4, 4}), DType::uint8, {}, Color::rgba, {"r", "g", "b", "a"}};
  const Description opaque = after(image, Crop{.region = {{"c", {0, 3}}}});
  EXPECT_EQ(opaque.color, Color::rgb);
  EXPECT_EQ(opaque.channel_names, (Names{"r", "g", "b"}));
  EXPECT_EQ(after(image, Crop{.region = {{"c", {1, 4}}}}).color, Color::separate);
  EXPECT_EQ(after(image, Pad{.width = {{"c", {1, 0}}}, .value = 0}).channel_names, (Names{"", "r", "g", "b", "a"}));
  EXPECT_EQ(after(image, Bin{.factor = {{"c", 2}}}).channel_names, Names{});
  EXPECT_EQ(after(image, Resize{.scale = 2.0}).channel_names, image.channel_names);
  EXPECT_EQ(after(image, Convert{.gray = true}), (Description{Shape("yx", {4, 4}), DType::uint8}));
  EXPECT_EQ(after({Shape("cx", {2, 4}), {}, {}, Color::gray_alpha}, Convert{.gray = true}).shape, Shape("x", {4}));
}

}  // namespace
}  // namespace tamis::test
