// Every radius, box size and scale of the tuned kernels, on arrays that have interior tiles.
#include <array>
#include <numeric>

#include "support/case.hpp"
#include "support/devices.hpp"

namespace tamis::test {
namespace {

constexpr std::array tuned_types{DType::uint8, DType::uint16, DType::int16, DType::float32};
constexpr std::array all_borders{Border::replicate, Border::mirror, Border::constant, Border::wrap, Border::symmetric};

// Dense; pitched like a CUDA allocation; and aligned to nothing.
constexpr std::array layouts{Layout{}, Layout{.pitch_alignment = 256}, Layout{.row_padding = 3, .misalignment = 1}};

std::vector<double> up_to(int last, int first, std::initializer_list<double> beyond) {
  std::vector<double> values(last - first + 1);
  std::iota(values.begin(), values.end(), first);
  values.insert(values.end(), beyond);
  return values;
}

template <class Options>
Options with(Border border, Options options) {
  options.border = border;
  if (border == Border::constant) options.value = 100;
  return options;
}

Operation gaussian_of(double radius, Border border) { return with(border, Gaussian{.sigma = radius / 4}); }

Operation flat_gaussian_of(double radius, Border border) {
  return with(border, Gaussian{.sigma = {{"z", radius / 6}, {"yx", radius / 4}}});
}

Operation dog_of(double radius, Border border) {
  return with(border, Dog{.sigma = radius / 4 * 0.7, .sigma2 = radius / 4});
}

Operation gradient_of(double radius, Border border) { return with(border, Gradient{.sigma = radius / 4}); }

Operation laplace_of(double radius, Border border) { return with(border, Laplace{.sigma = radius / 4}); }

// Uneven weights, which a kernel cannot fold about their middle.
Operation separable_of(double taps, Border border) {
  std::vector<double> weights(static_cast<std::size_t>(taps));
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = (static_cast<double>(k * 5 % 7) - 2) / taps;
  return with(border, Separable{.kernel = weights});
}

Operation box_of(double size, Border border) { return with(border, Box{.size = static_cast<std::int64_t>(size)}); }

Operation pad_of(double width, Border border) {
  const auto before = static_cast<std::int64_t>(width);
  return with(border, Pad{.width = Margin{before, before / 2}});
}

template <Method method>
Operation resize_of(double scale, Border border) {
  const Resize options{.scale = scale, .method = method};
  return border == Border::replicate || border == Border::symmetric ? options : with(border, options);
}

class Sweep : public OnEachDevice {
 protected:
  // A GPU has large tiles and a host with many cores for the reference. The CPU gets fewer rows.
  static Shape sized(const char* axes, std::initializer_list<std::int64_t> gpu,
                     std::initializer_list<std::int64_t> cpu) {
    return {axes, device().is_cuda() ? gpu : cpu};
  }
  static Shape plane() { return sized("yx", {150, 2300}, {45, 1100}); }
  static Shape volume() { return sized("zyx", {40, 100, 200}, {20, 36, 90}); }
  static Shape colored(std::int64_t channels) { return sized("yxc", {90, 1100, channels}, {30, 350, channels}); }

  // A GPU takes every type at every point; on the CPU the types take turns.
  static void sweep(const Shape& shape, const std::vector<double>& points, Operation (*operation)(double, Border),
                    Check check = agrees_with_reference) {
    const std::int64_t types = device().is_cuda() ? std::ssize(tuned_types) : 1;
    const auto make = [&](std::int64_t i) {
      Random random(i);
      const Layout& layout = layouts[random.integer(0, std::ssize(layouts) - 1)];
      return Case{.image = {shape, tuned_types[i % tuned_types.size()]},
                  .pipeline = {operation(points[i / types], all_borders[i % all_borders.size()])},
                  .in_layout = layout,
                  .out_layout = random.chance(0.8) ? layout : Layout{},
                  .in_place = random.chance(0.2),
                  .outliers = random.chance(0.5),
                  .seed = static_cast<std::uint64_t>(i)};
    };
    check_cases(std::ssize(points) * types, make, check, device());
  }

  template <Method method>
  static void sweep_scales() {
    sweep(sized("yx", {300, 2300}, {70, 1100}), {1 / 32.0, 1 / 16.0, 0.1, 0.25, 0.3336, 0.5, 0.7, 0.97},
          resize_of<method>);
    sweep(sized("yx", {37, 300}, {11, 150}), {1.03, 1.5, 2, 2.5, 4, 8}, resize_of<method>);
    sweep(sized("yxc", {60, 700, 3}, {20, 300, 3}), {0.2, 0.5, 1.1, 2, 3}, resize_of<method>);
    sweep(sized("yxc", {60, 700, 4}, {20, 300, 4}), {0.5, 1.3}, resize_of<method>);
    sweep(volume(), {0.125, 0.34, 0.5, 0.6, 0.78}, resize_of<method>);
    sweep(sized("zyxc", {9, 30, 400, 3}, {7, 12, 40, 3}), {0.5, 0.8}, resize_of<method>);
    sweep(sized("zyx", {12, 40, 90}, {6, 15, 40}), {1.2, 2, 3.125}, resize_of<method>);
  }
};

TEST_P(Sweep, Gaussian2D) {
  sweep(plane(), up_to(25, 1, {28, 32, 33, 36, 40, 41, 44, 45, 64, 100, 256, 400}), gaussian_of);
}
TEST_P(Sweep, Gaussian3D) {
  sweep(volume(), up_to(20, 1, {32, 37, 45}), gaussian_of);
  sweep(volume(), up_to(10, 2, {}), flat_gaussian_of);
}

// One for each length of a block of moments, and windows that are folded onto the shorter axes.
TEST_P(Sweep, WideGaussian) {
  const std::vector<double> radii{46, 62, 127, 270, 900};
  for (const Shape& shape : {sized("yx", {2100, 45}, {700, 30}), sized("zyx", {300, 3, 270}, {140, 2, 20}),
                             sized("yxc", {9, 2500, 3}, {3, 600, 3}), Shape("x", {20000})}) {
    sweep(shape, radii, gaussian_of);
    sweep(shape, radii, gaussian_of, regions_agree_with_whole);
  }
  // Their terms have blocks of different lengths, or one has none.
  for (const auto operation : {dog_of, gradient_of, laplace_of}) {
    sweep(Shape("yx", {310, 290}), {70, 150}, operation);
    sweep(Shape("zyx", {130, 30, 17}), {50, 62, 90}, operation);
    sweep(Shape("zyx", {130, 30, 17}), {50, 62, 90}, operation, regions_agree_with_whole);
  }
}

TEST_P(Sweep, GaussianInterleaved) {
  for (const int channels : {3, 4})
    sweep(colored(channels), up_to(9, 1, {12, 16, 17, 23, 24, 32, 40, 90}), gaussian_of);
  for (const int channels : {2, 5}) sweep(colored(channels), {2, 8, 20}, gaussian_of);
  sweep(sized("zyxc", {20, 70, 140, 3}, {9, 20, 50, 3}), {2, 4, 8}, gaussian_of);
}

TEST_P(Sweep, Dog) {
  sweep(plane(), {2, 4, 6, 8, 13, 16, 17, 40}, dog_of);
  sweep(volume(), {3, 4, 8, 12, 20}, dog_of);
}

TEST_P(Sweep, Derivatives) {
  for (const auto operation : {gradient_of, laplace_of}) {
    sweep(plane(), {1, 6, 9, 17, 41}, operation);
    sweep(colored(3), {6}, operation);
    sweep(volume(), {2, 3, 6, 8, 12}, operation);
    sweep(volume(), {4, 6, 12}, operation, regions_agree_with_whole);
  }
}

TEST_P(Sweep, Separable) {
  sweep(plane(), {2, 3, 4, 8, 9, 16, 33, 34, 100}, separable_of);
  sweep(volume(), {2, 5, 10, 17}, separable_of);
}

TEST_P(Sweep, Box2D) {
  sweep(plane(),
        up_to(18, 2, {21, 25, 29, 31, 32, 33, 47, 63, 64, 65, 101, 127, 128, 129, 200, 256, 257, 301, 447, 448}),
        box_of);
}

TEST_P(Sweep, Box3D) { sweep(volume(), up_to(10, 2, {15, 16, 17, 33, 70}), box_of); }

TEST_P(Sweep, BoxInterleaved) {
  for (const int channels : {3, 4}) sweep(colored(channels), {2, 3, 5, 8, 12, 15, 16, 17, 29, 101}, box_of);
  sweep(colored(2), {3, 6, 21}, box_of);
}

TEST_P(Sweep, ResizeNearest) { sweep_scales<Method::nearest>(); }
TEST_P(Sweep, ResizeLinear) { sweep_scales<Method::linear>(); }
TEST_P(Sweep, ResizeCubic) { sweep_scales<Method::cubic>(); }
TEST_P(Sweep, ResizeLanczos) { sweep_scales<Method::lanczos>(); }
TEST_P(Sweep, ResizeSpline) { sweep_scales<Method::spline>(); }
TEST_P(Sweep, ResizeArea) { sweep_scales<Method::area>(); }

TEST_P(Sweep, Pad) {
  for (const Shape& shape : {plane(), volume(), colored(3)}) sweep(shape, {1, 2, 7, 16, 32}, pad_of);
}

TEST_P(Sweep, Regions) {
  for (const Shape& shape : {plane(), volume(), colored(3)}) {
    sweep(shape, {1, 4, 6, 8, 16, 40}, gaussian_of, regions_agree_with_whole);
    sweep(shape, {4, 8}, dog_of, regions_agree_with_whole);
    sweep(shape, {3, 8, 29, 70}, box_of, regions_agree_with_whole);
    sweep(shape, {0.1, 0.5, 0.77, 1.4, 2.3}, resize_of<Method::cubic>, regions_agree_with_whole);
    sweep(shape, {0.5, 0.7}, resize_of<Method::linear>, regions_agree_with_whole);
  }
}

TAMIS_ON_EACH_DEVICE(Sweep);

}  // namespace
}  // namespace tamis::test
