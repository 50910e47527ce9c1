/* Both stages of a step with density or anisotropy, in one pass over memory. kernel.go has the formulas.

   The first stage runs a radius ahead of the second, on the tile and its rim, and its results never leave
   the thread's room. They are laid out there as vectors side by side: for each wavefield the flux along an
   axis and, in anisotropic rock, the axial term n g. Sums keep the order of rock.h. */

enum { NEXT, NOW, INERTIA, STIFFNESS, SHEAR_NEXT, SHEAR_NOW, SHEAR_STIFFNESS, AXIS, ALPHA = AXIS + 3, BETA, GAMMA };

typedef struct {
  int terms;     /* vectors for each vector of cells in an x or y row */
  long width;    /* words in a row of one term, from RIM cells above the tile */
  float *planes; /* the x terms of 2 radius + 1 planes, as a ring */
  float *sums;   /* the z and y sums of radius + 1 planes, as a ring */
  float *rows;   /* the y terms of 2 radius + 1 rows, as a ring */
  float *column; /* the z terms of one row, each whole */
  float *waste;  /* the x terms of a row in the rim */
} Room;

INLINE Room divide(const Box *b, const int waves, const int radius) {
  const long rows = b->hi[1] - b->lo[1];
  Room r = {.terms = waves * waves, .width = sweep_width(b->hi[2] - b->lo[2])};
  r.planes = b->room;
  r.sums = r.planes + (2 * radius + 1) * rows * r.terms * r.width;
  r.rows = r.sums + (radius + 1) * rows * waves * r.width;
  r.column = r.rows + (2 * radius + 1) * r.terms * r.width;
  r.waste = r.column + r.terms * r.width;
  return r;
}

INLINE long slot(int i, const int slots) { return (i % slots + slots) % slots; }
INLINE void put(float *p, T v) { *(Unaligned *)p = v; }
INLINE int within(const Job *j, int axis, int i) { return i >= j->args.within[0][axis] && i < j->args.within[1][axis]; }

/* The first stage on row (x, y), from `from` cells below the tile's top to `to`. */
INLINE void strain_row(const Job *j, const Box *b, const Room *r, int x, int y, int from, int to, float *restrict across, float *restrict along,
                       const int waves, const int dims, const int radius) {
  const Args *a = &j->args;
  const float *field[GAMMA + 1];
  UNROLL for (int f = 0; f <= GAMMA; f++) field[f] = ROW(j, f, b, x, y);
  const long sx = a->view[NOW].sx, sy = a->view[NOW].sy;
  for (int z = from; z < to; z += LANES) {
    float *const out[3] = {across + (RIM + z) * r->terms, along + (RIM + z) * r->terms, r->column + RIM + z};
    const long gap[3] = {LANES, LANES, r->width};
    T n[3], g[2];
    if (waves == 2) EACH_AXIS(axis, dims) n[axis] = load(field[AXIS + axis] + z);
    if (waves == 2 && dims == 3) UNROLL for (int f = AXIS; f <= GAMMA; f++) __builtin_prefetch(field[f] + z + a->view[f].sy, 0, 2);
    UNROLL for (int u = 0; u < waves; u++) {
      const int k = u ? SHEAR_STIFFNESS : STIFFNESS;
      const float *p = field[u ? SHEAR_NOW : NOW] + z, *stiffness = field[k] + z;
      if (dims == 3) {
        __builtin_prefetch(p + radius * sx + sy, 0, 2);
        __builtin_prefetch(stiffness + a->view[k].sx + a->view[k].sy, 0, 2);
      }
      const T here = load(stiffness);
      g[u] = SPLAT(0);
      EACH_AXIS(axis, dims) {
        T v[2 * MAX_RADIUS + 1], half = SPLAT(0), whole = SPLAT(0);
        neighbours(v, p, axis, axis == 0 ? sx : sy, radius);
        UNROLL for (int i = 1; i <= radius; i++) half = odd_term(half, SPLAT(a->second[axis][i - 1]), v[radius + 1 - i], v[radius + i]);
        put(out[axis] + u * gap[axis], half_cell(here, load(stiffness + STEP(*a, k, axis)), half));
        if (waves == 1) continue;
        UNROLL for (int i = 1; i <= radius; i++) whole = odd_term(whole, SPLAT(a->centred[axis][i - 1]), v[radius - i], v[radius + i]);
        g[u] = MAD(n[axis], whole, g[u]);
      }
    }
    if (waves == 1) continue;
    const T beta = load(field[BETA] + z);
    const T mixed[2] = {combine(load(field[ALPHA] + z), g[0], beta, g[1]), combine(beta, g[0], load(field[GAMMA] + z), g[1])};
    EACH_AXIS(axis, dims) UNROLL for (int u = 0; u < 2; u++) put(out[axis] + (2 + u) * gap[axis], n[axis] * mixed[u]);
  }
}

/* Adds a wavefield's differences along x or y, where ring[k] is the row at k - radius. */
INLINE T ring_terms(T sum, const Args *a, int axis, const float *const *ring, long at, const int u, const int waves, const int radius) {
  UNROLL for (int k = 1; k <= radius; k++)
    sum = odd_term(sum, SPLAT(a->second[axis][k - 1]), load(ring[radius - k] + at + u * LANES), load(ring[radius + k - 1] + at + u * LANES));
  if (waves == 2) UNROLL for (int k = 1; k <= radius; k++)
    sum = odd_term(sum, SPLAT(a->centred[axis][k - 1]), load(ring[radius - k] + at + (2 + u) * LANES), load(ring[radius + k] + at + (2 + u) * LANES));
  return sum;
}

/* Starts a row's sums with its differences along z. Beyond the domain the terms are zero, or mirrored in a free surface. */
INLINE void column_sums(const Job *j, const Box *b, const Room *r, float *restrict sums, const int waves, const int radius) {
  const Args *a = &j->args;
  const int top = a->within[0][2] - b->lo[2], bottom = a->within[1][2] - b->lo[2], n = b->hi[2] - b->lo[2];
  UNROLL for (int t = 0; t < r->terms; t++) {
    float *term = r->column + t * r->width + RIM;
    if (bottom < n + radius) __builtin_memset(term + bottom, 0, sizeof(float) * radius);
    if (top > -radius) __builtin_memset(term + top - radius, 0, sizeof(float) * radius);
    if (top > -radius && a->stride) for (int k = 1; k <= radius; k++) term[top - k] = term[top + k - (t < waves)];
  }
  for (int z = 0; z < n; z += LANES) UNROLL for (int u = 0; u < waves; u++) {
    T v[2 * MAX_RADIUS + 1], sum = SPLAT(0);
    neighbours(v, r->column + u * r->width + RIM + z, 2, 1, radius);
    UNROLL for (int k = 1; k <= radius; k++) sum = odd_term(sum, SPLAT(a->second[2][k - 1]), v[radius - k], v[radius + k - 1]);
    if (waves == 2) {
      neighbours(v, r->column + (2 + u) * r->width + RIM + z, 2, 1, radius);
      UNROLL for (int k = 1; k <= radius; k++) sum = odd_term(sum, SPLAT(a->centred[2][k - 1]), v[radius - k], v[radius + k]);
    }
    put(sums + z * waves + u * LANES, sum);
  }
}

/* Ends the step of row (x, y) with its differences along x. */
INLINE void finish_row(const Job *j, const Box *b, int x, int y, const float *const *ring, long at, const float *sums, const int waves, const int dims,
                       const int radius) {
  float *const next[2] = {ROW(j, NEXT, b, x, y), ROW(j, SHEAR_NEXT, b, x, y)};
  const float *const now[2] = {ROW(j, NOW, b, x, y), ROW(j, SHEAR_NOW, b, x, y)}, *inertia = ROW(j, INERTIA, b, x, y);
  EACH_VECTOR(b, z, n) {
    if (dims == 3) __builtin_prefetch(inertia + z + j->args.view[INERTIA].sy, 0, 2);
    UNROLL for (int u = 0; u < waves; u++) {
      if (dims == 3) __builtin_prefetch(next[u] + z + j->args.view[NEXT].sy, 0, 2);
      const T sum = ring_terms(load(sums + z * waves + u * LANES), &j->args, 0, ring, at + (RIM + z) * waves * waves, u, waves, radius);
      store(next[u] + z, leapfrog(load(next[u] + z), load(now[u] + z), load(inertia + z), sum), n);
    }
  }
}

/* The first stage on plane x, and the second on the plane a radius before it. */
INLINE void sweep_plane(const Job *j, const Box *b, const Room *r, int x, const int waves, const int dims, const int radius) {
  const int slots = 2 * radius + 1, top = b->lo[1], rows = b->hi[1] - top, n = b->hi[2] - b->lo[2];
  const int inside = x >= b->first && x < b->end, rim = inside && dims == 3 ? radius : 0;
  const int above = b->lo[2] > j->args.within[0][2] ? (radius + LANES - 1) / LANES * LANES : 0, below = j->args.within[1][2] - b->hi[2];
  const long row = r->terms * r->width, sum_row = waves * r->width;
  const float *planes[2 * MAX_RADIUS + 1], *ring[2 * MAX_RADIUS + 1];
  UNROLL for (int k = 0; k < slots; k++) planes[k] = r->planes + slot(x - 2 * radius + k, slots) * rows * row;
  float *sums = r->sums + slot(x, radius + 1) * rows * sum_row;
  const float *earlier = r->sums + slot(x - radius, radius + 1) * rows * sum_row;
  for (int y = -rim; y < rows + rim; y++) {
    const int own = y >= 0 && y < rows, full = own && inside;
    float *across = own ? (float *)planes[2 * radius] + y * row : r->waste, *along = r->rows + slot(y, slots) * row;
    if (within(j, 0, x) && within(j, 1, top + y))
      strain_row(j, b, r, x, top + y, full ? -above : 0, n + (!full ? 0 : below < radius ? below : radius), across, along, waves, dims, radius);
    else __builtin_memset(own ? across : along, 0, sizeof(float) * row);
    if (full) column_sums(j, b, r, sums + y * sum_row, waves, radius);
    if (own && x - radius >= b->first) finish_row(j, b, x - radius, top + y, planes, y * row, earlier + y * sum_row, waves, dims, radius);
    if (!rim || y < radius) continue;
    UNROLL for (int k = 0; k < slots; k++) ring[k] = r->rows + slot(y - 2 * radius + k, slots) * row;
    for (int z = 0; z < n; z += LANES) UNROLL for (int u = 0; u < waves; u++) {
      float *sum = sums + (y - radius) * sum_row + z * waves + u * LANES;
      put(sum, ring_terms(load(sum), &j->args, 1, ring, (RIM + z) * r->terms, u, waves, radius));
    }
  }
}

/* The planes of b follow those of the call before, unless they are the tile's first. */
INLINE void sweep_planes(const Job *j, const Box *b, const int waves, const int dims, const int radius) {
  const Room r = divide(b, waves, radius);
  for (int x = b->lo[0] == b->first ? b->first - radius : b->lo[0] + radius; x < b->hi[0] + radius; x++) sweep_plane(j, b, &r, x, waves, dims, radius);
}

INLINE void dense_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 1, dims, radius); }
INLINE void tilted_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 2, dims, radius); }

SPECIALISE(dense, j->dims == 2, 2, 3)
SPECIALISE(tilted, j->dims == 2, 2, 3)

static void sweep(const Job *j, const Box *b) { (j->buffer[SHEAR_NEXT] ? tilted : dense)(j, b); }
