// The C interface, through the shared library and its header alone.

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tamis/tamis.h"

namespace {

using Floats = std::vector<float>;

#define ASSERT_OK(call) ASSERT_EQ(call, TAMIS_OK) << tamis_last_error()

template <class Handle>
std::unique_ptr<Handle, void (*)(Handle*)> owner(Handle* handle, void (*destroy)(Handle*)) {
  return {handle, destroy};
}

tamis_layout layout(const char* axes, const std::vector<int64_t>& shape, int32_t dtype = TAMIS_FLOAT32) {
  tamis_layout made;
  EXPECT_EQ(tamis_layout_init(&made, axes, shape.data(), dtype), TAMIS_OK) << tamis_last_error();
  return made;
}

void expect_error(int status, int expected, const char* mention) {
  EXPECT_EQ(status, expected) << mention;
  EXPECT_NE(std::strstr(tamis_last_error(), mention), nullptr) << tamis_last_error();
}

TEST(CInterface, AppliesAChainInPlace) {
  Floats samples{1, 2, 3, 4};
  const tamis_layout line = layout("x", {4});
  ASSERT_OK(tamis_apply("separable --kernel -1:0:1 --value 0 then convert --clip -2:9", nullptr, &line, samples.data(),
                        nullptr, samples.data(), nullptr));
  EXPECT_EQ(samples, (Floats{-2, -2, -2, 3}));
}

TEST(CInterface, TakesASecondInputSavesAndGivesATable) {
  const Floats samples{5, 7, 9, 15};
  Floats dark{1, 1, 1, 3};
  Floats saved(4);
  const tamis_layout line = layout("x", {4});
  tamis_names* names = nullptr;
  ASSERT_OK(tamis_names_create(&names));
  const auto names_owner = owner(names, tamis_names_destroy);
  ASSERT_OK(tamis_names_lend(names, "dark", &line, dark.data()));
  ASSERT_OK(tamis_names_lend(names, "saved", &line, saved.data()));
  tamis_plan* plan = nullptr;
  ASSERT_OK(tamis_plan_create("subtract --by dark then save saved then stats", names, &line, &plan));
  const auto plan_owner = owner(plan, tamis_plan_destroy);
  tamis_table* table = nullptr;
  ASSERT_OK(tamis_plan_tabulate(plan, nullptr, samples.data(), nullptr, nullptr, nullptr, &table));
  const auto table_owner = owner(table, tamis_table_destroy);
  EXPECT_EQ(saved, (Floats{4, 6, 8, 12}));

  int64_t rows = 0;
  int32_t columns = 0;
  ASSERT_OK(tamis_table_size(table, &rows, &columns));
  EXPECT_EQ(rows, 1);
  const char* name = nullptr;
  int32_t dtype = 0;
  const void* values = nullptr;
  ASSERT_OK(tamis_table_column(table, 3, &name, &dtype, &values));
  EXPECT_STREQ(name, "mean");
  ASSERT_EQ(dtype, TAMIS_FLOAT64);
  EXPECT_EQ(*static_cast<const double*>(values), 7.5);
  expect_error(tamis_table_column(table, columns, &name, &dtype, &values), TAMIS_ARGUMENT_ERROR, "no column");
  expect_error(tamis_plan_run(plan, nullptr, samples.data(), nullptr, saved.data(), nullptr), TAMIS_ARGUMENT_ERROR,
               "table");
}

TEST(CInterface, WordsSayWhetherSamplesAreLabels) {
  const std::vector<int32_t> samples{2, 2, 8, 0};
  int32_t result = 0;
  const tamis_layout line = layout("x", {4}, TAMIS_INT32);
  const tamis_layout one = layout("x", {1}, TAMIS_INT32);
  expect_error(tamis_apply("bin --factor 4", nullptr, &line, samples.data(), &one, &result, nullptr),
               TAMIS_ARGUMENT_ERROR, "--labels");
  ASSERT_OK(tamis_apply("bin --factor 4 --labels", nullptr, &line, samples.data(), &one, &result, nullptr));
  EXPECT_EQ(result, 2);
  ASSERT_OK(tamis_apply("bin --no-labels --factor 4", nullptr, &line, samples.data(), &one, &result, nullptr));
  EXPECT_EQ(result, 3);
}

TEST(CInterface, FollowsStridesAndTheOutputsType) {
  const std::vector<uint8_t> pitched{1, 2, 99, 3, 4, 99};
  tamis_layout upside_down = layout("yx", {2, 2}, TAMIS_UINT8);
  upside_down.strides_bytes[0] = -3;
  upside_down.strides_bytes[1] = 1;
  const tamis_layout column = layout("yx", {2, 1});
  Floats means(2);
  ASSERT_OK(tamis_apply("bin --factor x=2", nullptr, &upside_down, &pitched[3], &column, means.data(), nullptr));
  EXPECT_EQ(means, (Floats{3.5, 1.5}));
}

TEST(CInterface, MatricesAndShiftsAreNamedArrays) {
  tamis_names* names = nullptr;
  ASSERT_OK(tamis_names_create(&names));
  const auto names_owner = owner(names, tamis_names_destroy);
  const tamis_layout row = layout("yx", {1, 2});
  const tamis_layout column = layout("yx", {2, 1});
  ASSERT_OK(tamis_names_add(names, "backwards", &row, Floats{-1, 2}.data()));
  ASSERT_OK(tamis_names_add(names, "drift", &column, Floats{0, 1}.data()));
  Floats samples{1, 2, 3, 4, 5, 6};
  const tamis_layout frames = layout("tx", {2, 3});
  ASSERT_OK(tamis_apply("affine --matrix backwards then shift --table drift", names, &frames, samples.data(), nullptr,
                        samples.data(), nullptr));
  EXPECT_EQ(samples, (Floats{3, 2, 1, 0, 6, 5}));
}

TEST(CInterface, PlansTakeNamedArraysAndGiveGeometry) {
  tamis_names* names = nullptr;
  ASSERT_OK(tamis_names_create(&names));
  auto names_owner = owner(names, tamis_names_destroy);
  const tamis_layout three = layout("x", {3});
  const tamis_layout eight = layout("x", {8});
  ASSERT_OK(tamis_names_add(names, "psf", &three, Floats{1, 10, 100}.data()));
  ASSERT_OK(tamis_names_add(names, "model", &eight, nullptr));

  tamis_layout input = layout("x", {4});
  input.spacing[0] = 2;
  input.origin[0] = 10;
  input.has_origin = 1;
  input.unit = TAMIS_UM;
  tamis_plan* plan = nullptr;
  expect_error(tamis_plan_create("convolve --kernel model", names, &input, &plan), TAMIS_ARGUMENT_ERROR, "samples");
  ASSERT_OK(tamis_plan_create("resize --like model", names, &input, &plan));
  tamis_layout output;
  ASSERT_OK(tamis_plan_output(plan, &output));
  EXPECT_EQ(output.shape[0], 8);
  tamis_plan_destroy(plan);

  ASSERT_OK(
      tamis_plan_create("convolve --kernel psf then resize --spacing 1000nm --method nearest", names, &input, &plan));
  const auto plan_owner = owner(plan, tamis_plan_destroy);
  names_owner.reset();
  ASSERT_OK(tamis_plan_output(plan, &output));
  EXPECT_STREQ(output.axes, "x");
  EXPECT_EQ(output.spacing[0], 1);
  EXPECT_EQ(output.origin[0], 9.5);
  EXPECT_EQ(output.unit, TAMIS_UM);
  int64_t bytes = 0;
  ASSERT_OK(tamis_layout_bytes(&output, &bytes));
  ASSERT_EQ(bytes, 32);
  Floats result(8);
  ASSERT_OK(tamis_plan_run(plan, nullptr, Floats{1, 2, 3, 4}.data(), nullptr, result.data(), nullptr));
  EXPECT_EQ(result, (Floats{112, 112, 123, 123, 234, 234, 344, 344}));
}

TEST(CInterface, APlanFindsItsShapeInTheSamples) {
  const Floats samples{0, 5, 7, 0};
  const tamis_layout line = layout("x", {4});
  tamis_names* names = nullptr;
  ASSERT_OK(tamis_names_create(&names));
  const auto names_owner = owner(names, tamis_names_destroy);
  ASSERT_OK(tamis_names_add(names, "more", &line, Floats{0, 9, 0, 0}.data()));
  const char* const words = "join --with more more --along x then crop --nonzero";
  tamis_plan* plan = nullptr;
  expect_error(tamis_plan_create(words, names, &line, &plan), TAMIS_ARGUMENT_ERROR, "tamis_plan_create_for");
  ASSERT_OK(tamis_plan_create_for(words, names, &line, samples.data(), nullptr, &plan));
  const auto plan_owner = owner(plan, tamis_plan_destroy);
  tamis_layout output;
  ASSERT_OK(tamis_plan_output(plan, &output));
  ASSERT_EQ(output.shape[0], 9);
  Floats result(9);
  ASSERT_OK(tamis_plan_run(plan, nullptr, samples.data(), nullptr, result.data(), nullptr));
  EXPECT_EQ(result, (Floats{5, 7, 0, 0, 9, 0, 0, 0, 9}));
}

TEST(CInterface, PadsInPlaceAndFillsBorders) {
  Floats buffer{1, 2, 3, 0, 0, 0};
  tamis_layout line = layout("x", {3});
  EXPECT_NE(tamis_pad_in_place("pad --width 2", &line, buffer.data(), 24, nullptr), TAMIS_OK);
  ASSERT_OK(tamis_pad_in_place("pad --width 2:1 --border wrap", &line, buffer.data(), 24, nullptr));
  EXPECT_EQ(line.shape[0], 6);
  EXPECT_EQ(buffer, (Floats{2, 3, 1, 2, 3, 1}));
  ASSERT_OK(tamis_fill_border("pad --width 2:1 --value 7", &line, buffer.data(), nullptr));
  EXPECT_EQ(buffer, (Floats{7, 7, 1, 2, 3, 7}));
}

TEST(CInterface, MistakesGiveAStatusAndAMessage) {
  Floats samples(4);
  const tamis_layout line = layout("x", {4});
  const auto refused = [&](const char* operations, const tamis_layout* of, const char* mention) {
    expect_error(tamis_apply(operations, nullptr, of, samples.data(), nullptr, samples.data(), nullptr),
                 TAMIS_ARGUMENT_ERROR, mention);
  };
  refused("gausian", &line, "did you mean gaussian?");
  refused("", &line, "operation is missing");
  refused(nullptr, &line, "'operations' is null");
  refused("convert", nullptr, "'in_layout' is null");
  refused("convert in.tif", &line, "in.tif");
  refused("convolve --kernel psf", &line, "tamis_names_add");
  tamis_layout wrong = line;
  wrong.dtype = 0;
  refused("convert", &wrong, "dtype");
  std::memset(wrong.axes, 'x', sizeof wrong.axes);
  refused("convert", &wrong, "axes");
  expect_error(tamis_fill_border("box --size 3", &line, samples.data(), nullptr), TAMIS_ARGUMENT_ERROR, "single pad");

  tamis_context* context = nullptr;
  expect_error(tamis_context_create("--thread 2", &context), TAMIS_ARGUMENT_ERROR, "did you mean --threads?");
  tamis_array* array = nullptr;
  tamis_layout vast = layout("x", {int64_t{1} << 55});
  EXPECT_EQ(tamis_array_create(&vast, &array), TAMIS_MEMORY_ERROR);
  wrong = line;
  wrong.device = TAMIS_CUDA + 99;
  EXPECT_EQ(tamis_array_create(&wrong, &array), TAMIS_DEVICE_ERROR);
  EXPECT_EQ(array, nullptr);
}

TEST(CInterface, EachThreadHasItsOwnMessage) {
  expect_error(tamis_gpu_count(nullptr), TAMIS_ARGUMENT_ERROR, "count");
  std::thread([] {
    EXPECT_STREQ(tamis_last_error(), "");
    expect_error(tamis_names_create(nullptr), TAMIS_ARGUMENT_ERROR, "created");
  }).join();
  EXPECT_STREQ(tamis_last_error(), "'count' is null");
}

class CInterfaceOn : public testing::TestWithParam<int32_t> {
  void SetUp() override {
    int32_t gpus = 0;
    ASSERT_OK(tamis_gpu_count(&gpus));
    if (GetParam() == TAMIS_CPU || gpus > 0) return;
    const char* required = std::getenv("TAMIS_REQUIRE_GPU");
    ASSERT_STRNE(required, "1") << "there is no GPU";
    GTEST_SKIP() << "there is no GPU";
  }
};

TEST_P(CInterfaceOn, AnArrayGrowsAndIsFilteredWhereItLies) {
  tamis_context* shared = nullptr;
  ASSERT_OK(tamis_context_create("--threads=1 --device-memory 256M", &shared));
  tamis_context* context = nullptr;
  void* const per_thread_stream = GetParam() == TAMIS_CPU ? nullptr : reinterpret_cast<void*>(2);
  ASSERT_OK(tamis_context_with_stream(shared, per_thread_stream, &context));
  tamis_context_destroy(shared);
  const auto context_owner = owner(context, tamis_context_destroy);

  tamis_layout host = layout("yx", {1, 3});
  tamis_layout there = host;
  there.device = GetParam();
  tamis_array* array = nullptr;
  ASSERT_OK(tamis_array_create(&there, &array));
  const auto array_owner = owner(array, tamis_array_destroy);
  ASSERT_OK(tamis_copy(&host, Floats{1, 2, 3}.data(), &there, tamis_array_data(array), context));
  ASSERT_OK(tamis_array_pad(array, "pad --width y=0:1,x=1:0 --value 5", &there, context));
  EXPECT_EQ(there.device, GetParam());

  tamis_plan* plan = nullptr;
  ASSERT_OK(tamis_plan_create("separable --kernel x=1:1:1", nullptr, &there, &plan));
  const auto plan_owner = owner(plan, tamis_plan_destroy);
  int64_t scratch = -1;
  ASSERT_OK(tamis_plan_scratch_bytes(plan, context, &scratch));
  EXPECT_GE(scratch, 0);
  ASSERT_OK(tamis_plan_run(plan, nullptr, tamis_array_data(array), nullptr, tamis_array_data(array), context));
  ASSERT_OK(tamis_context_synchronize(context, GetParam()));

  host = layout("yx", {2, 4});
  Floats result(8);
  ASSERT_OK(tamis_copy(&there, tamis_array_data(array), &host, result.data(), context));
  EXPECT_EQ(result, (Floats{11, 8, 6, 8, 15, 15, 15, 15}));
}

INSTANTIATE_TEST_SUITE_P(Devices, CInterfaceOn, testing::Values(TAMIS_CPU, TAMIS_CUDA),
                         [](const auto& device) { return std::string(device.param == TAMIS_CPU ? "cpu" : "cuda"); });

}  // namespace
