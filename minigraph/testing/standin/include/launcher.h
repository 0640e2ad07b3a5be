// Gives Python each kernel's parameter types, and a way to run it over a grid.
#pragma once

#include <string>
#include <utility>

#include "cuda_bf16.h"
#include "cuda_builtins.h"
#include "cuda_fp16.h"

namespace standin {

// A type by NumPy's name for it, with a star for a pointer.
template <typename T>
struct Spelling;

template <typename T>
struct Spelling<const T> : Spelling<T> {};

template <typename T>
struct Spelling<T*> {
  static std::string text() { return Spelling<T>::text() + "*"; }
};

#define SPELL(T, name)                         \
  template <>                                  \
  struct Spelling<T> {                         \
    static std::string text() { return name; } \
  };

SPELL(bool, "bool")
SPELL(unsigned char, "uint8")
SPELL(int, "int32")
SPELL(unsigned, "uint32")
SPELL(long long, "int64")
SPELL(unsigned long long, "uint64")
SPELL(__half, "float16")
SPELL(__nv_bfloat16, "bfloat16")
SPELL(float, "float32")
SPELL(double, "float64")
#undef SPELL

template <typename... Parameters>
std::string signature(void (*)(Parameters...)) {
  return (std::string() + ... + (Spelling<Parameters>::text() + " "));
}

template <typename... Parameters, std::size_t... positions>
void run_thread(void (*kernel)(Parameters...), void** args, std::index_sequence<positions...>) {
  kernel(*static_cast<Parameters*>(args[positions])...);
}

template <typename... Parameters>
void run_grid(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, void** args) {
  gridDim.x = blocks;
  blockDim.x = threads;
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) {
      run_thread(kernel, args, std::index_sequence_for<Parameters...>());
    }
  }
}

}  // namespace standin

#define EXPORT_KERNEL(kernel)                                                       \
  extern "C" const char* signature_of_##kernel() {                                  \
    static const std::string text = standin::signature(kernel);                     \
    return text.c_str();                                                            \
  }                                                                                 \
  extern "C" void launch_##kernel(unsigned blocks, unsigned threads, void** args) { \
    standin::run_grid(kernel, blocks, threads, args);                               \
  }
