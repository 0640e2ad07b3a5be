// The maximum of two arrays of one shape, and its gradients.

template <typename T, typename Wide>
__device__ void maximum(const T* x, const T* y, T* out, u64 count) {
  constexpr int N = PER_LOAD<T>;
  const u64 first = thread_index() * N;
  const Pack<T, N> xs = load<N>(x, first, count);
  Pack<T, N> ys = load<N>(y, first, count);
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const Wide a = Wide(xs.at[i]), b = Wide(ys.at[i]);
    if (a > b || a != a) ys.at[i] = xs.at[i];
  }
  store(out, first, count, ys);
}

// All of the gradient where `a` wins, half at a tie, and none where either is nan.
template <typename Wide>
__device__ inline Wide share(Wide a, Wide b, Wide grad) {
  return a > b ? grad : a == b ? grad * Wide(0.5) : Wide(0);
}

// Without a `y_grad`, only the gradient of `x`.
template <typename T, typename Wide>
__device__ void maximum_grads(const T* x, const T* y, const T* out_grad, T* x_grad, T* y_grad,
                              u64 count) {
  constexpr int N = PER_LOAD<T>;
  const u64 first = thread_index() * N;
  const Pack<T, N> xs = load<N>(x, first, count), ys = load<N>(y, first, count);
  const Pack<T, N> grads = load<N>(out_grad, first, count);
  Pack<T, N> for_x, for_y;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const Wide a = Wide(xs.at[i]), b = Wide(ys.at[i]), grad = Wide(grads.at[i]);
    for_x.at[i] = T(share(a, b, grad));
    for_y.at[i] = T(share(b, a, grad));
  }
  store(x_grad, first, count, for_x);
  if (y_grad) store(y_grad, first, count, for_y);
}

#define MAXIMUM(dtype, T, Wide)                                                               \
  extern "C" __global__ void maximum_##dtype(const T* x, const T* y, T* out, u64 count) {     \
    maximum<T, Wide>(x, y, out, count);                                                       \
  }                                                                                           \
  extern "C" __global__ void maximum_grad_##dtype(const T* x, const T* y, const T* out_grad,  \
                                                  T* x_grad, u64 count) {                     \
    maximum_grads<T, Wide>(x, y, out_grad, x_grad, nullptr, count);                           \
  }                                                                                           \
  extern "C" __global__ void maximum_grads_##dtype(const T* x, const T* y, const T* out_grad, \
                                                   T* x_grad, T* y_grad, u64 count) {         \
    maximum_grads<T, Wide>(x, y, out_grad, x_grad, y_grad, count);                            \
  }

FOR_EACH_FLOAT(MAXIMUM)
