// Two correct programs, with no code of Tamis, that compute-sanitizer (CUDA 13.0) takes for wrong. They are why
// gpu-check.sh uses the options that it does.
//
//   nvcc -o faults scripts/sanitizer_faults.cu
//   compute-sanitizer --track-stream-ordered-races all ./faults table
//   compute-sanitizer --tool initcheck ./faults threads
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int length = 1 << 16;
constexpr int bytes = length * sizeof(float);

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::puts(cudaGetErrorString(status));
  std::_Exit(2);
}

cudaStream_t make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

__global__ void mean(const float* from, float* to, int taps) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    float sum = 0;
    for (int tap = 0; tap < taps; ++tap) sum += from[(i + tap) % length];
    to[i] = sum / taps;
  }
}

/// The tool reports a use before the allocation, although the host has waited for it. It does not if the second stream
/// is made before that wait.
void use_a_table_on_a_later_stream() {
  const cudaStream_t upload = make_stream();
  float *table = nullptr, *result = nullptr;
  check(cudaMalloc(&result, bytes));
  check(cudaMallocAsync(&table, bytes, upload));
  check(cudaMemsetAsync(table, 0, bytes, upload));
  check(cudaStreamSynchronize(upload));
  const cudaStream_t later = make_stream();
  mean<<<8, 256, 0, later>>>(table, result, 1);
  check(cudaStreamSynchronize(later));
}

/// The threads share nothing, and each writes all of an array before it reads any. While they allocate and free, both
/// in stream order and not, the tool at times reports reads of unset memory, or makes the GPU fault.
void allocate_and_filter() {
  const cudaStream_t own = make_stream(), transfer = make_stream();
  for (int repeat = 0; repeat < 25; ++repeat) {
    float *pinned = nullptr, *in = nullptr, *out = nullptr, *scratch = nullptr;
    check(cudaHostAlloc(&pinned, bytes, cudaHostAllocMapped));
    std::fill_n(pinned, length, 1.0F);
    check(cudaMalloc(&in, bytes));
    check(cudaMalloc(&out, bytes));
    mean<<<16, 256, 0, transfer>>>(pinned, in, 1);
    check(cudaStreamSynchronize(transfer));
    for (int tile = 0; tile < 3; ++tile) {
      check(cudaMallocAsync(&scratch, bytes, own));
      mean<<<32, 256, 0, own>>>(in, scratch, 8);
      mean<<<32, 256, 0, own>>>(scratch, out, 8);
      check(cudaFreeAsync(scratch, own));
    }
    check(cudaStreamSynchronize(own));
    check(cudaFree(in));
    check(cudaFree(out));
    check(cudaFreeHost(pinned));
  }
}

}  // namespace

int main(int count, char** words) {
  if (count > 1 && std::string(words[1]) == "table") {
    use_a_table_on_a_later_stream();
    return 0;
  }
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) threads.emplace_back(allocate_and_filter);
  for (std::thread& thread : threads) thread.join();
}
