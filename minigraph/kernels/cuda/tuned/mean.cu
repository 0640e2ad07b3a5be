// The mean of each row of a matrix, and its gradient.

// Each of a row's `lanes` threads sums every lanes-th pack. The order depends on the sizes alone,
// not on the address, and there are no atomics, so both IRs get the same bits.
template <typename T, typename Wide>
__device__ void lane_sums(const T* x, Wide* sums, u64 rows, u64 length, u64 lanes) {
  constexpr int N = PER_LOAD<T>;
  const u64 row = thread_index() / lanes, lane = thread_index() % lanes;
  if (row >= rows) return;
  Wide sum = 0;
#pragma unroll 4
  for (u64 first = lane * N; first < length; first += lanes * N) {
    const Pack<T, N> values = load<N>(x + row * length, first, length);
    Wide of_pack = 0;
#pragma unroll
    for (int i = 0; i < N; ++i) of_pack += Wide(values.at[i]);
    sum += of_pack;
  }
  sums[thread_index()] = sum;
}

template <typename T>
__device__ void spread(const T* shares, T* out, u64 count, u64 length) {
  constexpr int N = PER_LOAD<T>;
  const u64 first = thread_index() * N;
  u64 row = first / length, column = first - row * length;
  Pack<T, N> values;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    values.at[i] = shares[first + i < count ? row : 0];
    if (++column == length) column = 0, ++row;
  }
  store(out, first, count, values);
}

#define MEAN(dtype, T, Wide)                                                                  \
  extern "C" __global__ void lane_sums_##dtype(const T* x, Wide* sums, u64 rows, u64 length,  \
                                               u64 lanes) {                                   \
    lane_sums(x, sums, rows, length, lanes);                                                  \
  }                                                                                           \
  extern "C" __global__ void spread_##dtype(const T* shares, T* out, u64 count, u64 length) { \
    spread(shares, out, count, length);                                                       \
  }

FOR_EACH_FLOAT(MEAN)
