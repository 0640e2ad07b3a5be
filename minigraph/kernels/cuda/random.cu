// Kernels that draw from Philox4x64-10, word for word as numpy.random.Philox does.
// Each thread makes one block of eight 32-bit words, and serves the eight elements they belong to.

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

extern "C" __global__ void random_bits(unsigned* bits, u64 count, u64 seed, u64 ordinal, u64 run) {
  const u64 first = thread_index() * WORDS_PER_BLOCK;
  const Block block = philox(thread_index(), seed, ordinal, run);
#pragma unroll
  for (int i = 0; i < WORDS_PER_BLOCK; ++i) {
    if (first + i < count) bits[first + i] = block.word(i);
  }
}

// Draws, masks and scales in one pass. `Wide` is the type to compute in.
template <typename T, typename Wide>
__device__ void dropout(const T* x, T* out, unsigned char* mask, u64 count, u64 threshold,
                        Wide scale, u64 seed, u64 ordinal, u64 run) {
  const u64 first = thread_index() * WORDS_PER_BLOCK;
  const Block block = philox(thread_index(), seed, ordinal, run);
#pragma unroll
  for (int i = 0; i < WORDS_PER_BLOCK; ++i) {
    if (first + i < count) {
      const bool keep = block.word(i) >= threshold;
      out[first + i] = T(keep ? Wide(x[first + i]) * scale : Wide(0));
      mask[first + i] = keep;
    }
  }
}

#define DROPOUT(dtype, T, Wide)                                                               \
  extern "C" __global__ void dropout_##dtype(const T* x, T* out, unsigned char* mask,         \
                                             u64 count, u64 threshold, Wide scale, u64 seed,  \
                                             u64 ordinal, u64 run) {                          \
    dropout(x, out, mask, count, threshold, scale, seed, ordinal, run);                       \
  }

DROPOUT(float16, __half, float)
DROPOUT(bfloat16, __nv_bfloat16, float)
DROPOUT(float32, float, float)
DROPOUT(float64, double, double)
