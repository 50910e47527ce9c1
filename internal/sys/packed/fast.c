//go:build cgo && (amd64 || arm64)

// Loops over four-byte and two-byte numbers, written so that the compiler vectorises them. The host is little-endian.

#include "fast.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

INLINE float from_bits(uint32_t w) {
	float v;
	memcpy(&v, &w, sizeof v);
	return v;
}

// ± fraction · 2^(4·exponent − 280), as two factors that each fit a float. Only the second product can round.
INLINE float from_ibm(uint32_t w) {
	int32_t biased = (int32_t)(w >> 23 & 0xfe) - 140 + 127;
	uint32_t half = (uint32_t)(biased < 1 ? 1 : biased) << 23;
	return (float)(int32_t)(w & 0xffffff) * from_bits(half) * from_bits(half | (w & 0x80000000));
}

#define LOOP(bits, value)                               \
	for (size_t i = 0; i < n; i++) {                    \
		uint##bits##_t w;                               \
		memcpy(&w, src + sizeof w * i, sizeof w);       \
		w = little ? w : __builtin_bswap##bits(w);      \
		dst[i] = value;                                 \
	}                                                   \
	break

INLINE void decode(float *restrict dst, const uint8_t *restrict src, size_t n, enum packed_type type, bool little) {
	switch (type) {
	case PACKED_FLOAT32: LOOP(32, from_bits(w));
	case PACKED_IBM: LOOP(32, from_ibm(w));
	case PACKED_INT32: LOOP(32, (float)(int32_t)w);
	case PACKED_INT16: LOOP(16, (float)(int16_t)w);
	}
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void decode_avx2(float *dst, const uint8_t *src, size_t n, enum packed_type type, bool little) {
	decode(dst, src, n, type, little);
}
#endif

void packed_decode(float *dst, const uint8_t *src, size_t n, enum packed_type type, bool little) {
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2")) {
		decode_avx2(dst, src, n, type, little);
		return;
	}
#endif
	decode(dst, src, n, type, little);
}
