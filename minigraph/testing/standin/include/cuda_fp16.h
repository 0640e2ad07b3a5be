// IEEE half precision, as storage only: it converts to and from float, rounding ties to even.
#pragma once

struct __half {
  unsigned short bits;

  __half() = default;

  explicit __half(float value) {
    const float size = __builtin_fabsf(value);
    if (value != value) {
      bits = 0x7E00;
    } else if (size >= 65520.0f) {  // half way from the largest half to 2**16
      bits = 0x7C00;
    } else {
      // Subnormals are spaced as the smallest normals are. A carry lands in the exponent.
      const int exponent = size < 0x1p-14f ? -14 : __builtin_ilogbf(size);
      const int steps = __builtin_rintf(__builtin_ldexpf(size, 10 - exponent));
      bits = ((exponent + 14) << 10) + steps;
    }
    if (__builtin_signbit(value)) bits |= 0x8000;
  }

  operator float() const {
    const int exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    const float size = exponent == 0x1F ? (fraction ? __builtin_nanf("") : __builtin_inff())
                       : exponent == 0  ? __builtin_ldexpf(fraction, -24)
                                        : __builtin_ldexpf(0x400 + fraction, exponent - 25);
    return bits & 0x8000 ? -size : size;
  }
};
