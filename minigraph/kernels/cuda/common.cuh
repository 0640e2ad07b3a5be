// Stands before the sources of each module. Philox4x64-10 is word for word numpy.random.Philox.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned long long u64;

constexpr int WORDS_PER_BLOCK = 8;

struct Block {
  u64 lanes[4];

  __device__ unsigned word(int i) const { return (unsigned)(lanes[i / 2] >> (32 * (i % 2))); }
};

__device__ inline u64 thread_index() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }

__device__ inline Block philox(u64 index, u64 seed, u64 ordinal, u64 run) {
  const u64 multiplier0 = 0xD2E7470EE14C6C93ULL, multiplier1 = 0xCA5A826395121157ULL;
  // NumPy steps the counter before it draws, so the first block is number 1.
  u64 a = index + 1, b = 0, c = 0, d = run;
  u64 key0 = seed, key1 = ordinal;
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const u64 next_a = __umul64hi(multiplier1, c) ^ b ^ key0;
    const u64 next_c = __umul64hi(multiplier0, a) ^ d ^ key1;
    b = multiplier1 * c;
    d = multiplier0 * a;
    a = next_a;
    c = next_c;
    key0 += 0x9E3779B97F4A7C15ULL;
    key1 += 0xBB67AE8584CAA73BULL;
  }
  return Block{{a, b, c, d}};
}

// `Wide` is the type to compute in.
#define FOR_EACH_FLOAT(KERNELS)           \
  KERNELS(float16, __half, float)         \
  KERNELS(bfloat16, __nv_bfloat16, float) \
  KERNELS(float32, float, float)          \
  KERNELS(float64, double, double)
