// The run's number comes from memory, so that each launch of a graph draws new bits.

extern "C" __global__ void random_bits(unsigned* bits, u64 count, u64 seed, u64 ordinal,
                                       const u64* run) {
  const Block block = philox(thread_index(), seed, ordinal, *run);
  Pack<unsigned, WORDS_PER_BLOCK> words;
#pragma unroll
  for (int i = 0; i < WORDS_PER_BLOCK; ++i) words.at[i] = block.word(i);
  store(bits, thread_index() * WORDS_PER_BLOCK, count, words);
}

template <typename T, typename Wide>
__device__ void dropout(const T* x, T* out, unsigned char* mask, u64 count, u64 threshold,
                        Wide scale, u64 seed, u64 ordinal, u64 run) {
  constexpr int N = WORDS_PER_BLOCK;
  const u64 first = thread_index() * N;
  Pack<T, N> values = load<N>(x, first, count);
  const Block block = philox(thread_index(), seed, ordinal, run);
  Pack<unsigned char, N> keeps;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    keeps.at[i] = block.word(i) >= threshold;
    values.at[i] = T(keeps.at[i] ? Wide(values.at[i]) * scale : Wide(0));
  }
  store(out, first, count, values);
  store(mask, first, count, keeps);
}

template <typename T, typename Wide>
__device__ void dropout_grad(const T* out_grad, const unsigned char* mask, T* x_grad, u64 count,
                             Wide scale) {
  constexpr int N = PER_LOAD<T>;
  const u64 first = thread_index() * N;
  Pack<T, N> grads = load<N>(out_grad, first, count);
  const Pack<unsigned char, N> keeps = load<N>(mask, first, count);
#pragma unroll
  for (int i = 0; i < N; ++i) grads.at[i] = T(keeps.at[i] ? Wide(grads.at[i]) * scale : Wide(0));
  store(x_grad, first, count, grads);
}

#define DROPOUT(dtype, T, Wide)                                                                  \
  extern "C" __global__ void dropout_##dtype(const T* x, T* out, unsigned char* mask, u64 count, \
                                             u64 threshold, Wide scale, u64 seed, u64 ordinal,   \
                                             const u64* run) {                                   \
    dropout(x, out, mask, count, threshold, scale, seed, ordinal, *run);                         \
  }                                                                                              \
  extern "C" __global__ void dropout_grad_##dtype(const T* out_grad, const unsigned char* mask,  \
                                                  T* x_grad, u64 count, Wide scale) {            \
    dropout_grad(out_grad, mask, x_grad, count, scale);                                          \
  }

FOR_EACH_FLOAT(DROPOUT)
