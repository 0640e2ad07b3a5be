// A convolution in which each channel of the response reads one of the image, both NCHW.
// Through cuBLAS it would be a product with one row for each channel, after a copy for each tap.

// As in kernels/windows.py: tap t at stop s is on pixel s * stride + t * dilation - before.
struct Sweep {
  int length, taps, stride, dilation, before, stops;

  __device__ int pixel(int stop, int tap) const { return stop * stride + tap * dilation - before; }
  __device__ bool holds(int pixel) const { return 0 <= pixel && pixel < length; }
};

template <typename T>
__device__ void depthwise(const T* image, const T* filter, T* response, u64 count, int filters,
                          int filters_per_channel, Sweep rows, Sweep columns) {
  if (thread_index() >= count) return;
  const u64 line = thread_index() / columns.stops, plane = line / rows.stops;
  const int column = thread_index() - line * columns.stops, row = line - plane * rows.stops;
  image += plane / filters_per_channel * rows.length * columns.length;
  filter += plane % filters * rows.taps * columns.taps;
  T sum = 0;
  for (int i = 0; i < rows.taps; ++i) {
    for (int j = 0; j < columns.taps; ++j) {
      const int y = rows.pixel(row, i), x = columns.pixel(column, j);
      // The padding is multiplied too, so that a weight of inf gives nan, as on the CPU.
      const T value = rows.holds(y) && columns.holds(x) ? image[(u64)y * columns.length + x] : T(0);
      sum += value * filter[i * columns.taps + j];
    }
  }
  response[thread_index()] = sum;
}

#define DEPTHWISE(dtype, T)                                                                  \
  extern "C" __global__ void depthwise_##dtype(                                              \
      const T* image, const T* filter, T* response, u64 count, int filters, int per_channel, \
      int height, int y_taps, int y_stride, int y_dilation, int top, int y_stops,            \
      int width, int x_taps, int x_stride, int x_dilation, int left, int x_stops) {          \
    depthwise(image, filter, response, count, filters, per_channel,                          \
              Sweep{height, y_taps, y_stride, y_dilation, top, y_stops},                     \
              Sweep{width, x_taps, x_stride, x_dilation, left, x_stops});                    \
  }

DEPTHWISE(float32, float)
DEPTHWISE(float64, double)
