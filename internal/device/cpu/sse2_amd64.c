/* For processors and virtual machines without AVX2. They have no fused
   multiply-add either, so the last bits differ from the other variants'.
   Few runs need it, so it is not unrolled, which saves a third of the time to build. */
#include <immintrin.h>

#define COMPACT
#define RUNNER rtm_sse2
#define LANES 4
#define PLANES 2
#define MAD(a, b, c) ((a) * (b) + (c))
#define SPLAT(v) _mm_set1_ps(v)

#include "run.h"
