// Neighbouring elements that one thread moves with as few instructions as their address allows.

constexpr int WIDEST_LOAD = 16;

template <typename T>
constexpr int PER_LOAD = WIDEST_LOAD / sizeof(T);

template <typename T, int N>
struct alignas(N < PER_LOAD<T> ? N * sizeof(T) : WIDEST_LOAD) Pack {
  T at[N];
};

template <typename T, int N>
__device__ inline bool is_whole_pack(const T* array, u64 first, u64 count) {
  return first + N <= count && (u64)(array + first) % alignof(Pack<T, N>) == 0;
}

// Elements from `count` on are zero.
template <int N, typename T>
__device__ inline Pack<T, N> load(const T* array, u64 first, u64 count) {
  if (is_whole_pack<T, N>(array, first, count)) {
    return *reinterpret_cast<const Pack<T, N>*>(array + first);
  }
  Pack<T, N> pack;
#pragma unroll
  for (int i = 0; i < N; ++i) pack.at[i] = first + i < count ? array[first + i] : T(0.0f);
  return pack;
}

template <int N, typename T>
__device__ inline void store(T* array, u64 first, u64 count, const Pack<T, N>& pack) {
  if (is_whole_pack<T, N>(array, first, count)) {
    *reinterpret_cast<Pack<T, N>*>(array + first) = pack;
    return;
  }
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if (first + i < count) array[first + i] = pack.at[i];
  }
}
