// What NVRTC gives every source, as far as threads that run one after another can honour it.
// __syncthreads and __shared__ are left out, so that a kernel which needs them does not build.
#pragma once

#define __global__
#define __device__

struct GridCoordinate {
  unsigned x;
};

static thread_local GridCoordinate threadIdx, blockIdx, blockDim, gridDim;

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
