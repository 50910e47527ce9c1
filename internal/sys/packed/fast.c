//go:build cgo && (amd64 || arm64)

// The fast form of Type.Decode in type.go. The loops have no branches, so that the compiler
// vectorises them. They assume that the host is little-endian.

#include "fast.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

INLINE float from_bits(uint32_t w) {
	float v;
	memcpy(&v, &w, sizeof v);
	return v;
}

// from_ibm returns ±fraction · 2^(4·exponent − 280), as fromIBM does in type.go. That power of two
// may not fit a float, so it is applied as two factors of 2^(2·exponent − 140). Only the second
// product can round. The first line computes the factor's exponent with the IEEE bias of 127.
INLINE float from_ibm(uint32_t w) {
	int32_t biased = (int32_t)(w >> 23 & 0xfe) - 140 + 127;
	uint32_t factor = (uint32_t)(biased < 1 ? 1 : biased) << 23;
	return (float)(int32_t)(w & 0xffffff) * from_bits(factor) * from_bits(factor | (w & 0x80000000));
}

// LOOP decodes n words of that many bits. The expression `value` converts the word w to a float.
#define LOOP(bits, value)                               \
	for (size_t i = 0; i < n; i++) {                    \
		uint##bits##_t w;                               \
		memcpy(&w, src + sizeof w * i, sizeof w);       \
		w = little ? w : __builtin_bswap##bits(w);      \
		dst[i] = value;                                 \
	}

INLINE void decode(float *restrict dst, const uint8_t *restrict src, size_t n,
                   enum packed_type type, bool little) {
	switch (type) {
	case PACKED_FLOAT32: LOOP(32, from_bits(w)) break;
	case PACKED_IBM: LOOP(32, from_ibm(w)) break;
	case PACKED_INT32: LOOP(32, (float)(int32_t)w) break;
	case PACKED_INT16: LOOP(16, (float)(int16_t)w) break;
	}
}

#ifdef __x86_64__
// decode_avx2 is the same code, compiled for the wider vectors of AVX2.
__attribute__((target("avx2")))
static void decode_avx2(float *dst, const uint8_t *src, size_t n, enum packed_type type, bool little) {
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
