/* Vectors of LANES floats, and loops over the rows of a box.

   Loads may run past the end of a row, since every field has slack after it.
   Stores never do: the next cell may be another thread's. */

typedef float Vector __attribute__((vector_size(4 * LANES)));
typedef float Unaligned __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

#define T Vector
#define INLINE static inline __attribute__((always_inline))
#ifdef COMPACT
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif

#include "../kernel/kernel.h"
#include "job.h"

enum { LINE = 16 }; /* words in a cache line */

INLINE T load(const float *p) { return *(const Unaligned *)p; }
INLINE void put(float *p, T v) { *(Unaligned *)p = v; }

/* Stores the first n lanes, or all if n >= LANES. */
INLINE void store(float *p, T v, int n) {
  if (__builtin_expect(n >= LANES, 1)) {
    put(p, v);
    return;
  }
#ifdef STORE_FIRST
  STORE_FIRST(p, v, n);
#else
  UNROLL for (int i = 0; i < LANES - 1; i++) if (i < n) p[i] = v[i];
#endif
}

/* Returns p + words, and hides that from the compiler. It would keep every address
   of a stencil in a variable of its own, and there are too few registers for that. */
INLINE float *walk(const float *p, long words) {
  p += words;
  __asm__("" : "+r"(p));
  return (float *)p;
}

/* A stencil has too many streams for the hardware to follow. later fetches into the second cache,
   soon fetches a few vectors down the row into the first, and stream does both. */
INLINE void later(const float *p) { __builtin_prefetch(p, 0, 2); }
INLINE void soon(const float *p) {
  if (LANES == LINE) __builtin_prefetch(p + 2 * LANES, 0, 3);
}
INLINE void stream(const float *p, long ahead) { later(p + ahead), soon(p); }

/* The cell of field f at the top of row (x, y) of the box b. */
#define ROW(j, f, b, x, y) ((j)->buffer[f] + CELL((j)->args, f, x, y, (b)->lo[2]))

#define EACH_ROW(b, x, y) \
  for (int x = (b)->lo[0]; x < (b)->hi[0]; x++) \
    for (int y = (b)->lo[1]; y < (b)->hi[1]; y++)

/* z counts from the top of the row, and n cells are left in it. */
#define EACH_VECTOR(b, z, n) for (int z = 0, n = (b)->hi[2] - (b)->lo[2]; n > 0; z += LANES, n -= LANES)

/* Sets v[radius + k] to the vector k cells from p along an axis, on which x and y neighbours are step apart.
   An unaligned load of a whole cache line costs two, so z neighbours are shifted out of three lines where that is possible. */
INLINE void neighbours(T *v, const float *p, const int axis, long step, const int radius) {
  v[radius] = load(p);
#ifdef SHIFT
  if (axis == 2) {
    const T above = load(p - LANES), below = load(p + LANES);
#define PAIR(k) if (k <= radius) v[radius - k] = SHIFT(above, v[radius], LANES - k), v[radius + k] = SHIFT(v[radius], below, k);
    PAIR(1) PAIR(2) PAIR(3) PAIR(4) PAIR(5) PAIR(6) PAIR(7) PAIR(8)
    return;
  }
#endif
  if (axis == 2) step = 1;
  const float *first = axis == 2 ? p - radius : walk(p, -radius * step);
  UNROLL for (int k = 1; k <= radius; k++) v[k - 1] = load(first + (k - 1) * step), v[radius + k] = load(p + k * step);
}

/* The first difference of v[0] to v[2 radius]: centred if shift is 0, and half a cell further if 1. */
INLINE T slope_of(const float *weights, const T *v, const int shift, const int radius) {
  T sum = SPLAT(0);
  UNROLL for (int k = 1; k <= radius; k++) sum = odd_term(sum, SPLAT(weights[k - 1]), v[radius + shift - k], v[radius + k]);
  return sum;
}

/* Defines name(job, box), which calls name_box with its two parameters as constants, unless COMPACT is defined.
   The job is copied so that the compiler knows that no store can change it. */
#define INSTANCE(name, instance, choice, radius) \
  static __attribute__((noinline)) void instance(const Job *job, const Box *box) { \
    const Job j = *job; \
    const Box b = *box; \
    name##_box(&j, &b, choice, radius); \
  }
#ifdef COMPACT
#define RADII(name, prefix, choice) INSTANCE(name, prefix, choice, j.radius)
#else
#define RADII(name, prefix, choice) \
  INSTANCE(name, prefix##2, choice, 2) INSTANCE(name, prefix##4, choice, 4) INSTANCE(name, prefix##6, choice, 6) INSTANCE(name, prefix##8, choice, 8) \
  static void prefix(const Job *j, const Box *b) { (j->radius == 2 ? prefix##2 : j->radius == 4 ? prefix##4 : j->radius == 6 ? prefix##6 : prefix##8)(j, b); }
#endif
#define SPECIALISE(name, choice, yes, no) \
  RADII(name, name##_##yes##_, yes) \
  RADII(name, name##_##no##_, no) \
  static void name(const Job *j, const Box *b) { (choice ? name##_##yes##_ : name##_##no##_)(j, b); }
