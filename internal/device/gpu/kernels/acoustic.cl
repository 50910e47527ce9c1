/* AcousticStep is the leapfrog step of the constant-density acoustic wave equation:

     next = 2·now − next + (v·dt)²·∇²now

   A work group takes a tile of TILE_Y rows by TILE_Z quads through a.chunk planes of x, and each
   thread updates one quad in every plane. The thread keeps its neighbours along x in a queue of
   registers. It finds those along y and z in a copy of the plane, tile and halo, in shared memory.
   Two such copies take turns, so that one barrier for each plane is enough. With CACHED it reads
   those neighbours from global memory instead, which suits cards with large caches.

   The loops assume that all the fields have the layout device.Padded, and that now has a halo of
   RADIUS cells. */

#define TILE_THREADS (TILE_Y * TILE_Z)

/* The tile's halo is HALO_Y rows and HALO_Z quads wide. */
#define HALO_Y (DIMS == 3 ? RADIUS : 0)
#define HALO_Z ((RADIUS + 3) / 4)

/* These are the quads in a row, and in the whole, of a shared plane. */
#define SHARED_ROW (TILE_Z + 2 * HALO_Z)
#define SHARED_PLANE (SHARED_ROW * (TILE_Y + 2 * HALO_Y))

/* The halo has Y_HALO_QUADS quads beyond the tile in y, and HALO_QUADS with those beyond it in z.
   The stencil needs no corners. Each thread loads up to HALO_LOADS of the quads. */
#define Y_HALO_QUADS (2 * HALO_Y * TILE_Z)
#define HALO_QUADS (Y_HALO_QUADS + 2 * HALO_Z * TILE_Y)
#define HALO_LOADS ((HALO_QUADS + TILE_THREADS - 1) / TILE_THREADS)

/* d2_terms is d2_term on each cell of a quad. */
INLINE float4 d2_terms(float4 sum, float w, float4 before, float4 after) {
  return FLOAT4(d2_term(sum.x, w, before.x, after.x), d2_term(sum.y, w, before.y, after.y),
                d2_term(sum.z, w, before.z, after.z), d2_term(sum.w, w, before.w, after.w));
}

/* quad_mad is the multiply-add on each cell of a quad. */
INLINE float4 quad_mad(float4 w, float4 v, float4 sum) {
  return FLOAT4(MAD(w.x, v.x, sum.x), MAD(w.y, v.y, sum.y), MAD(w.z, v.z, sum.z), MAD(w.w, v.w, sum.w));
}

KERNEL(acoustic_step, TILE_THREADS) {
  const float4 zeros = FLOAT4(0.0f, 0.0f, 0.0f, 0.0f);

  /* The work group's tile starts at (x0, y0, z0), and this thread's quad at (x0, y, z). */
  const int top = a.lo[2] & ~3;
  const int tiles_z = (a.hi[2] - top + 4 * TILE_Z - 1) / (4 * TILE_Z);
  const int tiles_y = (a.hi[1] - a.lo[1] + TILE_Y - 1) / TILE_Y;
  const int z0 = top + GROUP % tiles_z * 4 * TILE_Z;
  const int y0 = a.lo[1] + GROUP / tiles_z % tiles_y * TILE_Y;
  const int x0 = a.lo[0] + GROUP / (tiles_z * tiles_y) * a.chunk;
  const int plane_count = min(a.chunk, a.hi[0] - x0);
  const int y = y0 + THREAD / TILE_Z;
  const int z = z0 + THREAD % TILE_Z * 4;
  const bool updates = y < a.hi[1] && z < a.hi[2];

  const long sx = a.view[STEP_NOW].sx;
  GLOBAL float *next = BUFFER(STEP_NEXT) + CELL(a, STEP_NEXT, x0, y, z);
  GLOBAL float *now = BUFFER(STEP_NOW) + CELL(a, STEP_NOW, x0, y, z);
  GLOBAL float *coefficient = BUFFER(STEP_COEFFICIENT) + CELL(a, STEP_COEFFICIENT, x0, y, z);

  /* The rows of a tile share their weights along z. After those comes ProfileOwn. */
  SHARED float4 profiles[(2 * RADIUS + 2) * TILE_Z];
  for (int k = THREAD / TILE_Z; k <= 2 * RADIUS + 1 && z < a.hi[2]; k += TILE_Y)
    profiles[k * TILE_Z + THREAD % TILE_Z] = QUAD(&PROFILE(k <= 2 * RADIUS ? PROFILE_CENTRE - RADIUS + k : PROFILE_OWN, z));
  BARRIER();

  /* NEIGHBOUR is the quad of now that lies that many rows and quads from this thread's. */
#ifdef CACHED
#define NEIGHBOUR(rows, quads) QUAD(now + (rows) * a.view[STEP_NOW].sy + 4 * (quads))
  const bool loads = updates;
#else
#define NEIGHBOUR(rows, quads) planes[plane + own + (rows) * SHARED_ROW + (quads)]
  SHARED float4 planes[2 * SHARED_PLANE];
  const int own = (THREAD / TILE_Z + HALO_Y) * SHARED_ROW + THREAD % TILE_Z + HALO_Z;

  /* A thread just beyond the box still loads its quad, because its neighbours need it. */
  const int end_y = a.hi[1] + HALO_Y;
  const int end_z = a.hi[2] + 4 * HALO_Z;
  const bool loads = y < end_y && z < end_z;

  /* Each of this thread's halo quads goes to halo_to in the shared plane, which is −1 if there is
     no such quad. It comes from halo_from words beyond the thread's own quad of now. */
  int halo_to[HALO_LOADS], halo_from[HALO_LOADS];
  UNROLL for (int i = 0; i < HALO_LOADS; i++) {
    const int n = THREAD + i * TILE_THREADS;
    const int side = (n - Y_HALO_QUADS) % (2 * HALO_Z);
    const int row = n >= Y_HALO_QUADS ? (n - Y_HALO_QUADS) / (2 * HALO_Z)
                                      : n / TILE_Z + (n < Y_HALO_QUADS / 2 ? 0 : TILE_Y) - HALO_Y;
    const int quad = n >= Y_HALO_QUADS ? side + (side < HALO_Z ? 0 : TILE_Z) - HALO_Z : n % TILE_Z;
    const bool exists = n < HALO_QUADS && y0 + row < end_y && z0 + 4 * quad < end_z;
    halo_to[i] = exists ? (row + HALO_Y) * SHARED_ROW + quad + HALO_Z : -1;
    halo_from[i] = (y0 + row - y) * (int)a.view[STEP_NOW].sy + z0 + 4 * quad - z;
  }
#endif

  /* Within the loop, queue[RADIUS + k] is the quad of now that lies k planes ahead. */
  float4 queue[2 * RADIUS + 1];
  UNROLL for (int k = 1; k <= 2 * RADIUS; k++)
    queue[k] = loads ? QUAD(now + (k - 1 - RADIUS) * sx) : zeros;

  for (int x = 0; x < plane_count;
       x++, next += a.view[STEP_NEXT].sx, now += sx, coefficient += a.view[STEP_COEFFICIENT].sx) {
    UNROLL for (int k = 0; k < 2 * RADIUS; k++) queue[k] = queue[k + 1];
    queue[2 * RADIUS] = loads ? QUAD(now + RADIUS * sx) : zeros;
    const float4 past = updates ? QUAD(next) : zeros;
    const float4 c = updates ? QUAD(coefficient) : zeros;
    const float4 p = queue[RADIUS];
#ifndef CACHED
    const int plane = (x & 1) * SHARED_PLANE;
    UNROLL for (int i = 0; i < HALO_LOADS; i++)
      if (halo_to[i] >= 0) planes[plane + halo_to[i]] = QUAD(now + halo_from[i]);
    planes[plane + own] = p;
    BARRIER();
#endif
    if (updates) {
      float4 sum = FLOAT4(a.centre[0] * p.x, a.centre[0] * p.y, a.centre[0] * p.z, a.centre[0] * p.w);
      if (DIMS == 3) sum = quad_mad(FLOAT4(a.centre[1], a.centre[1], a.centre[1], a.centre[1]), p, sum);
      UNROLL for (int k = 1; k <= RADIUS; k++)
        sum = d2_terms(sum, a.second[0][k - 1], queue[RADIUS - k], queue[RADIUS + k]);
      UNROLL for (int k = 1; k <= HALO_Y; k++)
        sum = d2_terms(sum, a.second[1][k - 1], NEIGHBOUR(-k, 0), NEIGHBOUR(k, 0));

      /* The neighbours along z are not aligned quads, so they are picked from single cells. */
      float cells[8 * HALO_Z + 4];
      UNROLL for (int i = 0; i <= 2 * HALO_Z; i++) {
        const float4 v = i == HALO_Z ? p : NEIGHBOUR(0, i - HALO_Z);
        cells[4 * i] = v.x;
        cells[4 * i + 1] = v.y;
        cells[4 * i + 2] = v.z;
        cells[4 * i + 3] = v.w;
      }
#define SHIFTED(k) \
  FLOAT4(cells[4 * HALO_Z + (k)], cells[4 * HALO_Z + (k) + 1], cells[4 * HALO_Z + (k) + 2], \
         cells[4 * HALO_Z + (k) + 3])
      const float4 owns = profiles[(2 * RADIUS + 1) * TILE_Z + THREAD % TILE_Z];
      sum = quad_mad(owns, sum, zeros);
      UNROLL for (int k = -RADIUS; k <= RADIUS; k++)
        sum = quad_mad(profiles[(RADIUS + k) * TILE_Z + THREAD % TILE_Z], SHIFTED(k), sum);

      const float4 v = FLOAT4(leapfrog(past.x, p.x, owns.x, c.x, sum.x), leapfrog(past.y, p.y, owns.y, c.y, sum.y),
                              leapfrog(past.z, p.z, owns.z, c.z, sum.z), leapfrog(past.w, p.w, owns.w, c.w, sum.w));
      store_quad(next, v, a.lo[2] - z, a.hi[2] - z);
    }
  }
}
