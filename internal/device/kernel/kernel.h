/* What the CPU and GPU kernels share: the argument block, and the arithmetic
   as functions from values to values. kernel.go describes each operation.

   The includer defines the value type T (a float or a vector of them), the
   fused MAD(a, b, c) = a*b + c, and INLINE. Nothing else may be contracted, and
   every sum takes its terms and its axes in a fixed order, so a cell's
   value does not depend on the box or the lane that computes it. */

enum { UPDATE, SLOPE, ABSORB, ZERO, COPY, BLEND, CORRELATE, PACK, UNPACK, INJECT, SAMPLE, TRIAD,
       FLUX, DIVERGE, PROJECT, SPREAD, MIRROR, GRADIENT, SWEEP };
enum { FIELDS = 16, MAX_RADIUS = 8, TAPS = 8, BLOCK = 16, STRIP_WORDS = 2, PROBE_WORDS = 30 };

typedef struct {
  long base, sx, sy;
} View;

typedef struct {
  View view[FIELDS];
  long stride;
  int lo[3], hi[3], within[2][3];
  int kind, axis, chunk;
  float centre;
  float second[3][MAX_RADIUS], centred[3][MAX_RADIUS];
  float first[TAPS];
} Args;

/* The word of field f at cell (x, y, z). */
#define CELL(a, f, x, y, z) ((a).view[f].base + (x) * (a).view[f].sx + (y) * (a).view[f].sy + (z))

/* Words between neighbours of field f along an axis, and along the operation's. */
#define STEP(a, f, axis) ((axis) == 0 ? (a).view[f].sx : (axis) == 1 ? (a).view[f].sy : 1)
#define ALONG(a, f) STEP(a, f, (a).axis)

/* The point that an offset into Inject's depths belongs to. */
#define POINT_OF(offset) ((offset) / (2 * TAPS))

/* What Pack multiplies a block by; a block too faint to invert becomes zero. */
#define PACK_GAIN(peak) ((peak) > 1e-30f ? PACK_RANGE / (peak) : 0.0f)
#define PACK_SCALE(peak) ((peak) * (1.0f / PACK_RANGE))
#define PACK_RANGE 32767.0f
#define BLOCK_WORDS (1 + BLOCK / 2)

/* The axes in the order of a sum over them, and in the reverse order, which divergences take. */
#define EACH_AXIS(axis, dims) UNROLL for (int axis = 0; axis < 3; axis += (dims) == 2 ? 2 : 1)
#define EACH_AXIS_BACK(axis, dims) UNROLL for (int axis = 2; axis >= 0; axis -= (dims) == 2 ? 2 : 1)

#ifdef T

/* One symmetric pair of a second difference. */
INLINE T even_term(T sum, T weight, T before, T after) { return MAD(weight, before + after, sum); }

/* One antisymmetric pair of a first difference. */
INLINE T odd_term(T sum, T weight, T before, T after) { return MAD(weight, after - before, sum); }

/* p(t + dt) = 2 p(t) - p(t - dt) + v^2 dt^2 laplacian */
INLINE T leapfrog(T past, T now, T gain, T laplacian) { return MAD(gain, laplacian, (now + now) - past); }

/* A flux between two cells, from their stiffnesses and the slope there. */
INLINE T half_cell(T here, T there, T slope) { return 0.5f * (here + there) * slope; }

/* a g + b h */
INLINE T combine(T a, T g, T b, T h) { return MAD(a, g, b * h); }

/* One step of the recursive convolution with a layer's damping. */
INLINE T remember(T memory, T a, T b, T input) { return MAD(b, memory, a * input); }

#endif
