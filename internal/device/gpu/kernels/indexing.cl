/* These macros give each thread its cell. Every kernel but AcousticStep has one thread for each
   cell, or for each quad, block or receiver. Threads run through the box in the order of memory, so
   that even a thin CPML layer fills its work groups. threadCount in source.go must agree. */

#define THREAD_NUMBER ((unsigned)GROUP * CELL_THREADS + THREAD)

/* LOCATE declares this thread's x, y and z, where first ≤ z / scale < end. A thread that falls
   beyond the box returns. */
#define LOCATE(first, end, scale) \
  const unsigned nz = (end) - (first); \
  const unsigned ny = a.hi[1] - a.lo[1]; \
  const unsigned row = THREAD_NUMBER / nz; \
  const int x = a.lo[0] + row / ny; \
  const int y = a.lo[1] + row % ny; \
  const int z = ((first) + (int)(THREAD_NUMBER % nz)) * (scale); \
  if (x >= a.hi[0]) return
#define LOCATE_CELL() LOCATE(a.lo[2], a.hi[2], 1)
#define LOCATE_QUAD() LOCATE(a.lo[2] >> 2, (a.hi[2] + 3) >> 2, 4)

/* WORD is the place of this thread's cell in a field's buffer. ADDRESS and VALUE are that cell. */
#define WORD(field) CELL(a, field, x, y, z)
#define ADDRESS(field) (BUFFER(field) + WORD(field))
#define VALUE(field) BUFFER(field)[WORD(field)]

/* HAS says whether the operation was given a field that is optional. */
#define HAS(field) (a.view[field].sx != 0)

/* TABLE is the address of the first word of a field. */
#define TABLE(field) (BUFFER(field) + a.view[field].base)

/* PROFILE is entry i of a row of STEP_PROFILES. */
#define PROFILE(row, i) BUFFER(STEP_PROFILES)[PROFILE_CELL(a, row, i)]

/* COMPONENT_BUFFER picks the buffer of a vector's component along an axis. */
#define COMPONENT_BUFFER(axis, fx, fy, fz) \
  ((axis) == 0 ? BUFFER(fx) : (axis) == 1 ? BUFFER(fy) : BUFFER(fz))

/* ADD_DIFFERENCE adds to sum D1 at p, along an axis on which neighbouring cells are stride words apart. */
#define ADD_DIFFERENCE(sum, axis, p, stride) \
  UNROLL for (int k = 1; k <= RADIUS; k++) \
    sum = d1_term(sum, a.first[axis][k - 1], (p)[-k * (stride)], (p)[k * (stride)])

/* A quad is four cells of a row, from a multiple of four in z, which a GPU moves in one access.
   The rows of a field with the layout device.Padded hold whole, aligned quads. */
#define QUAD(p) (*(GLOBAL float4 *)(p))

/* store_quad stores the cells first ≤ i < end of a quad. At least one of them must lie in it. */
INLINE void store_quad(GLOBAL float *p, float4 v, int first, int end) {
  if (first <= 0 && end >= 4) {
    QUAD(p) = v;
    return;
  }
  if (first <= 0) p[0] = v.x;
  if (first <= 1 && end > 1) p[1] = v.y;
  if (first <= 2 && end > 2) p[2] = v.z;
  if (end > 3) p[3] = v.w;
}
