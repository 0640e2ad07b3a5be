// Each thread makes one block of eight 32-bit words, and serves the eight elements they belong to.

extern "C" __global__ void random_bits(unsigned* bits, u64 count, u64 seed, u64 ordinal, u64 run) {
  const u64 first = thread_index() * WORDS_PER_BLOCK;
  const Block block = philox(thread_index(), seed, ordinal, run);
#pragma unroll
  for (int i = 0; i < WORDS_PER_BLOCK; ++i) {
    if (first + i < count) bits[first + i] = block.word(i);
  }
}

// Draws, masks and scales in one pass.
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

FOR_EACH_FLOAT(DROPOUT)
