// bfloat16, the upper half of a float, as storage only. Conversion rounds ties to even.
#pragma once

struct __nv_bfloat16 {
  unsigned short bits;

  __nv_bfloat16() = default;

  explicit __nv_bfloat16(float value) {
    unsigned wide;
    __builtin_memcpy(&wide, &value, sizeof wide);
    const unsigned upper = wide >> 16;
    bits = value != value ? (upper & 0x8000) | 0x7FC0 : (wide + 0x7FFF + (upper & 1)) >> 16;
  }

  operator float() const {
    const unsigned wide = (unsigned)bits << 16;
    float value;
    __builtin_memcpy(&value, &wide, sizeof value);
    return value;
  }
};
