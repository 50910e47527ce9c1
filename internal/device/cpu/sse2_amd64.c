/* For processors and virtual machines without AVX2. They have no fused
   multiply-add either, so the last bits differ from the other variants'. */
#include <immintrin.h>

#define RUNNER rtm_sse2
#define LANES 4
#define PLANES 2
#define MAD(a, b, c) ((a) * (b) + (c))
#define SPLAT(v) _mm_set1_ps(v)

#include "run.h"
