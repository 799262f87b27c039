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

static inline float rd_bfloat_to_float(uint16_t bfloat) { return rd_bits_to_float((uint32_t)bfloat << 16); }

#endif
