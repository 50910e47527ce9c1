/* next = 2 now - next + gain * laplacian(now)

   A work group sweeps a tile of TILE_Y rows by 4 TILE_Z cells through a.chunk
   planes of x. A thread owns four cells of a row. It keeps their x neighbours
   in a queue of registers, and finds the y and z neighbours in a shared copy of
   the plane. There are two such copies, so that one barrier per plane is enough.
   With CACHED it reads those neighbours from memory instead, which suits cards with large caches.
   Rows hold whole aligned groups of four (device.Padded), which all loads rely on. */

#define RIM_Y (DIMS == 3 ? RADIUS : 0)
#define RIM_Z ((RADIUS + 3) / 4)
#define THREADS (TILE_Y * TILE_Z)
#define ROW (TILE_Z + 2 * RIM_Z)
#define PLANE (ROW * (TILE_Y + 2 * RIM_Y))
#define RIM_ROWS (2 * RIM_Y * TILE_Z)              /* groups above and below the tile */
#define RIM (RIM_ROWS + 2 * RIM_Z * TILE_Y)        /* and beside it */
#define RIM_LOADS ((RIM + THREADS - 1) / THREADS)

#define QUAD(p) (*(GLOBAL float4 *)(p))

/* Stores the cells of a group of four from first up to end. */
INLINE void store(GLOBAL float *p, float4 v, int first, int end) {
  if (first <= 0 && end >= 4) {
    QUAD(p) = v;
    return;
  }
  if (first <= 0) p[0] = v.x;
  if (first <= 1 && end > 1) p[1] = v.y;
  if (first <= 2 && end > 2) p[2] = v.z;
  if (end > 3) p[3] = v.w;
}

INLINE float4 even_terms(float4 sum, float w, float4 before, float4 after) {
  return FOUR(even_term(sum.x, w, before.x, after.x), even_term(sum.y, w, before.y, after.y),
              even_term(sum.z, w, before.z, after.z), even_term(sum.w, w, before.w, after.w));
}

KERNEL(update, THREADS) {
  const float4 none = FOUR(0.0f, 0.0f, 0.0f, 0.0f);

  const int top = a.lo[2] & ~3;
  const int tiles_z = (a.hi[2] - top + 4 * TILE_Z - 1) / (4 * TILE_Z), tiles_y = (a.hi[1] - a.lo[1] + TILE_Y - 1) / TILE_Y;
  const int z0 = top + GROUP % tiles_z * 4 * TILE_Z, y0 = a.lo[1] + GROUP / tiles_z % tiles_y * TILE_Y;
  const int x0 = a.lo[0] + GROUP / (tiles_z * tiles_y) * a.chunk, count = min(a.chunk, a.hi[0] - x0);
  const int y = y0 + THREAD / TILE_Z, z = z0 + THREAD % TILE_Z * 4;
  const bool updates = y < a.hi[1] && z < a.hi[2];

  const long sx = a.view[1].sx;
  GLOBAL float *next = f0 + CELL(a, 0, x0, y, z);
  GLOBAL float *now = f1 + CELL(a, 1, x0, y, z);
  GLOBAL float *gain = f2 + CELL(a, 2, x0, y, z);

#ifdef CACHED
#define BESIDE(rows, groups) QUAD(now + (rows) * a.view[1].sy + 4 * (groups))
  const bool loads = updates;
#else
#define BESIDE(rows, groups) planes[plane + mine + (rows) * ROW + (groups)]
  SHARED float4 planes[2 * PLANE];
  const int mine = (THREAD / TILE_Z + RIM_Y) * ROW + THREAD % TILE_Z + RIM_Z;
  const int end_y = a.hi[1] + RIM_Y, end_z = a.hi[2] + 4 * RIM_Z;
  const bool loads = y < end_y && z < end_z; /* a thread just past the box still loads, for its neighbours' sake */
  int rim_to[RIM_LOADS], rim_from[RIM_LOADS]; /* in the shared plane, or -1; from this thread's cell */
  UNROLL for (int i = 0; i < RIM_LOADS; i++) {
    const int n = THREAD + i * THREADS, side = (n - RIM_ROWS) % (2 * RIM_Z);
    const int row = n >= RIM_ROWS ? (n - RIM_ROWS) / (2 * RIM_Z) : n / TILE_Z + (n < RIM_ROWS / 2 ? 0 : TILE_Y) - RIM_Y;
    const int column = n >= RIM_ROWS ? side + (side < RIM_Z ? 0 : TILE_Z) - RIM_Z : n % TILE_Z;
    const bool exists = n < RIM && y0 + row < end_y && z0 + 4 * column < end_z;
    rim_to[i] = exists ? (row + RIM_Y) * ROW + column + RIM_Z : -1;
    rim_from[i] = (y0 + row - y) * (int)a.view[1].sy + z0 + 4 * column - z;
  }
#endif

  float4 queue[2 * RADIUS + 1];
  UNROLL for (int k = 1; k <= 2 * RADIUS; k++) queue[k] = loads ? QUAD(now + (k - 1 - RADIUS) * sx) : none;

  for (int x = 0; x < count; x++, next += a.view[0].sx, now += sx, gain += a.view[2].sx) {
    UNROLL for (int k = 0; k < 2 * RADIUS; k++) queue[k] = queue[k + 1];
    queue[2 * RADIUS] = loads ? QUAD(now + RADIUS * sx) : none;
    const float4 past = updates ? QUAD(next) : none, g = updates ? QUAD(gain) : none, p = queue[RADIUS];
#ifndef CACHED
    const int plane = (x & 1) * PLANE;
    UNROLL for (int i = 0; i < RIM_LOADS; i++)
      if (rim_to[i] >= 0) planes[plane + rim_to[i]] = QUAD(now + rim_from[i]);
    planes[plane + mine] = p;
    BARRIER();
#endif
    if (updates) {
      float4 sum = FOUR(a.centre * p.x, a.centre * p.y, a.centre * p.z, a.centre * p.w);
      UNROLL for (int k = 1; k <= RADIUS; k++) sum = even_terms(sum, a.second[0][k - 1], queue[RADIUS - k], queue[RADIUS + k]);
      UNROLL for (int k = 1; k <= RIM_Y; k++)
        sum = even_terms(sum, a.second[1][k - 1], BESIDE(-k, 0), BESIDE(k, 0));
      float row[8 * RIM_Z + 4];
      UNROLL for (int i = 0; i <= 2 * RIM_Z; i++) {
        const float4 v = i == RIM_Z ? p : BESIDE(0, i - RIM_Z);
        row[4 * i] = v.x, row[4 * i + 1] = v.y, row[4 * i + 2] = v.z, row[4 * i + 3] = v.w;
      }
#define FROM(i) FOUR(row[4 * RIM_Z + (i)], row[4 * RIM_Z + (i) + 1], row[4 * RIM_Z + (i) + 2], row[4 * RIM_Z + (i) + 3])
      UNROLL for (int k = 1; k <= RADIUS; k++) sum = even_terms(sum, a.second[2][k - 1], FROM(-k), FROM(k));
      const float4 v = FOUR(leapfrog(past.x, p.x, g.x, sum.x), leapfrog(past.y, p.y, g.y, sum.y),
                            leapfrog(past.z, p.z, g.z, sum.z), leapfrog(past.w, p.w, g.w, sum.w));
      store(next, v, a.lo[2] - z, a.hi[2] - z);
    }
  }
}
