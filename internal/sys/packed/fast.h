#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum packed_type { PACKED_FLOAT32, PACKED_IBM, PACKED_INT32, PACKED_INT16 };

// packed_decode converts the n numbers at src to floats. They are little-endian if `little` is set.
void packed_decode(float *dst, const uint8_t *src, size_t n, enum packed_type type, bool little);
