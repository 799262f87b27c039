/* The two 16-bit floating-point formats, on the host. */
#ifndef RD_BASE_HALF_H
#define RD_BASE_HALF_H

#include <stdint.h>
#include <string.h>

static inline float rd_bits_to_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t rd_float_to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Exact, and written with masks so that loops over it vectorise. */
static inline float rd_half_to_float(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU, rebias = (127U - 15) << 23;
    const uint32_t is_special = 0U - (magnitude >= 0x7c00U), is_tiny = 0U - (magnitude < 0x0400U);
    const uint32_t normal = (magnitude << 13) + rebias + (is_special & rebias);
    const uint32_t tiny = rd_float_to_bits((float)(int32_t)magnitude * 0x1p-24F);
    return rd_bits_to_float((tiny & is_tiny) | (normal & ~is_tiny) | (half & 0x8000U) << 16);
}

/* To the nearest, ties to even. Adding a power of two leaves the half's bits at the end of a float's. */
static inline uint16_t rd_float_to_half(float value) {
    const uint32_t bits = rd_float_to_bits(value), magnitude = bits & 0x7fffffffU, rebias = (127U - 15) << 23;
    const uint32_t tiny = rd_float_to_bits(rd_bits_to_float(magnitude) + 0.5F) & 0x7ffU;
    const uint32_t normal = (magnitude - rebias + 0xfffU + (magnitude >> 13 & 1)) >> 13;
    const uint32_t finite = magnitude < rebias + (1U << 23) ? tiny : normal < 0x7c00U ? normal : 0x7c00U;
    return (uint16_t)((magnitude > 0x7f800000U ? 0x7e00U : finite) | (bits >> 16 & 0x8000U));
}

static inline float rd_bfloat_to_float(uint16_t bfloat) { return rd_bits_to_float((uint32_t)bfloat << 16); }

#endif
