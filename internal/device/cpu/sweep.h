/* Both stages of a step with density or anisotropy, in one pass over memory. kernel.go has the formulas.

   The first stage runs a radius ahead of the second, on the tile and its rim, and its results never leave
   the thread's room. They are laid out there as vectors side by side: for each wavefield the flux along an
   axis and, in anisotropic rock, the axial term n g. Both stages take a row of PLANES planes at a time,
   since those share most of their neighbours in x. Sums keep the order of rock.h. */

enum { NEXT, NOW, INERTIA, STIFFNESS, SHEAR_NEXT, SHEAR_NOW, SHEAR_STIFFNESS, AXIS, ALPHA = AXIS + 3, BETA, GAMMA };

/* tiles.go knows its size. A row holds waves² terms, or for sums one for each wave. */
typedef struct {
  long width;    /* words in a row of one term, from RIM cells above the tile */
  long row;      /* and of all terms */
  int height;    /* rows in the tile */
  float *planes; /* the x terms of 2 radius + PLANES planes, as a ring */
  float *sums;   /* the z and y sums of radius + PLANES planes, as a ring */
  float *rows;   /* for each of PLANES planes, the y terms of 2 radius + 1 rows, as a ring */
  float *column; /* and the z terms of one row, each whole */
  float *waste;  /* the x terms of a row in the rim */
} Room;

INLINE Room divide(const Box *b, const int waves, const int radius) {
  Room r = {.width = sweep_width(b->hi[2] - b->lo[2]), .height = b->hi[1] - b->lo[1], .planes = b->room};
  r.row = waves * waves * r.width + RIM; /* the extra line staggers the rows in the caches */
  r.sums = r.planes + (2 * radius + PLANES) * (r.height | 1) * r.row;
  r.rows = r.sums + (radius + PLANES) * r.height * waves * r.width;
  r.column = r.rows + PLANES * (2 * radius + 1) * r.row;
  r.waste = r.column + PLANES * r.row;
  return r;
}

INLINE long slot(int i, const int slots) { return (i % slots + slots) % slots; }
INLINE float *x_terms(const Room *r, int x, int y, const int radius) { return r->planes + (slot(x, 2 * radius + PLANES) * (r->height | 1) + y) * r->row; }
INLINE float *y_terms(const Room *r, int plane, int y, const int radius) { return r->rows + (plane * (2 * radius + 1) + slot(y, 2 * radius + 1)) * r->row; }
INLINE float *sums_of(const Room *r, int x, int y, const int waves, const int radius) {
  return r->sums + (slot(x, radius + PLANES) * r->height + y) * waves * r->width;
}

INLINE void put(float *p, T v) { *(Unaligned *)p = v; }
INLINE int within(const Job *j, int axis, int i) { return i >= j->args.within[0][axis] && i < j->args.within[1][axis]; }

/* Where a row's first stage reads and writes. */
typedef struct {
  const float *field[GAMMA + 1];
  float *terms[3];
} Strand;

/* The first stage on the vector z cells below the tile's top. */
INLINE void strain(const Args *a, const Strand *s, long z, long width, const int waves, const int dims, const int radius) {
  const long sx = a->view[NOW].sx, sy = a->view[NOW].sy, gap[3] = {LANES, LANES, width};
  float *const out[3] = {s->terms[0] + (RIM + z) * waves * waves, s->terms[1] + (RIM + z) * waves * waves, s->terms[2] + RIM + z};
  T g[2], flux[3][2];
  if (waves == 2 && dims == 3) UNROLL for (int f = AXIS; f <= GAMMA; f++) stream(s->field[f] + z, a->view[f].sy);
  UNROLL for (int u = 0; u < waves; u++) {
    const int k = u ? SHEAR_STIFFNESS : STIFFNESS;
    const float *p = walk(s->field[u ? SHEAR_NOW : NOW], z), *stiffness = walk(s->field[k], z);
    if (dims == 3) stream(p + radius * sx, sy), stream(stiffness + a->view[k].sx, a->view[k].sy);
    if (dims == 3) later(p - radius * sx + sy), later(p + (radius + 1) * sy); /* they have left for the last cache */
    if (dims == 3) UNROLL for (int t = u; t < waves * waves; t += waves) later(out[0] + waves * waves * width + t * LANES);
    const T here = load(stiffness);
    g[u] = SPLAT(0);
    EACH_AXIS(axis, dims) {
      T v[2 * MAX_RADIUS + 1], half = SPLAT(0), whole = SPLAT(0);
      neighbours(v, p, axis, axis == 0 ? sx : sy, radius);
      UNROLL for (int i = 1; i <= radius; i++) half = odd_term(half, SPLAT(a->second[axis][i - 1]), v[radius + 1 - i], v[radius + i]);
      flux[axis][u] = half_cell(here, load(stiffness + STEP(*a, k, axis)), half);
      if (waves == 1) continue;
      UNROLL for (int i = 1; i <= radius; i++) whole = odd_term(whole, SPLAT(a->centred[axis][i - 1]), v[radius - i], v[radius + i]);
      g[u] = MAD(load(s->field[AXIS + axis] + z), whole, g[u]);
    }
  }
  if (waves == 2) {
    const T beta = load(s->field[BETA] + z);
    const T mixed[2] = {combine(load(s->field[ALPHA] + z), g[0], beta, g[1]), combine(beta, g[0], load(s->field[GAMMA] + z), g[1])};
    EACH_AXIS(axis, dims) {
      const T n = load(s->field[AXIS + axis] + z);
      UNROLL for (int u = 0; u < 2; u++) put(out[axis] + (2 + u) * gap[axis], n * mixed[u]);
    }
  }
  EACH_AXIS(axis, dims) UNROLL for (int u = 0; u < waves; u++) put(out[axis] + u * gap[axis], flux[axis][u]);
}

/* The first stage on row y, counted from the tile's first, of that many planes from x. Beyond the domain the terms are zero. */
INLINE void strain_rows(const Job *j, const Box *b, const Room *r, int x, int count, int y, const int waves, const int dims, const int radius) {
  Strand strands[PLANES];
  const int own = y >= 0 && y < r->height, below = j->args.within[1][2] - b->hi[2];
  int n = 0, from = 0, to = b->hi[2] - b->lo[2];
  for (int i = 0; i < count; i++) {
    if (!own && (x + i < b->first || x + i >= b->end)) continue;
    Strand *s = strands + n;
    s->terms[0] = own ? x_terms(r, x + i, y, radius) : r->waste, s->terms[1] = y_terms(r, i, y, radius), s->terms[2] = r->column + i * r->row;
    UNROLL for (int f = 0; f <= GAMMA; f++) s->field[f] = ROW(j, f, b, x + i, b->lo[1] + y);
    if (within(j, 0, x + i) && within(j, 1, b->lo[1] + y)) n++;
    else __builtin_memset(s->terms[!own], 0, sizeof(float) * r->row);
  }
  if (own) to += below < radius ? below : radius, from = b->lo[2] > j->args.within[0][2] ? -(radius + LANES - 1) / LANES * LANES : 0;
  for (const Strand *s = strands; s < strands + n; s++)
    for (int z = from; z < to; z += LANES) strain(&j->args, s, z, r->width, waves, dims, radius);
}

/* Adds the differences of a flux, or of an axial term, whose value k - radius cells along an axis is v[k]. */
INLINE T terms(T sum, const Args *a, int axis, const T *v, const int axial, const int radius) {
  UNROLL for (int k = 1; k <= radius; k++)
    sum = odd_term(sum, SPLAT((axial ? a->centred : a->second)[axis][k - 1]), v[radius - k], v[radius + k - !axial]);
  return sum;
}

/* Starts a row's sums with its differences along z. Beyond the domain the terms are zero, or mirrored in a free surface. */
INLINE void column_sums(const Job *j, const Box *b, float *column, long width, float *restrict sums, const int waves, const int radius) {
  const Args *a = &j->args;
  const int top = a->within[0][2] - b->lo[2], bottom = a->within[1][2] - b->lo[2], n = b->hi[2] - b->lo[2];
  UNROLL for (int t = 0; t < waves * waves; t++) {
    float *term = column + t * width + RIM;
    if (bottom < n + radius) __builtin_memset(term + bottom, 0, sizeof(float) * radius);
    if (top > -radius) __builtin_memset(term + top - radius, 0, sizeof(float) * radius);
    if (top > -radius && a->stride) for (int k = 1; k <= radius; k++) term[top - k] = term[top + k - (t < waves)];
  }
  for (int z = 0; z < n; z += LANES) UNROLL for (int u = 0; u < waves; u++) {
    T v[2 * MAX_RADIUS + 1], sum = SPLAT(0);
    UNROLL for (int axial = 0; axial < waves; axial++) {
      neighbours(v, column + (2 * axial + u) * width + RIM + z, 2, 1, radius);
      sum = terms(sum, a, 2, v, axial, radius);
    }
    put(sums + z * waves + u * LANES, sum);
  }
}

/* Adds the differences along an axis to the sums of that many neighbouring rows, where ring[k] is the row k - radius from the first. */
INLINE void ring_sums(T (*sum)[2], const Args *a, int axis, float *const *ring, long z, const int rows, const int waves, const int radius) {
  UNROLL for (int t = 0; t < waves * waves; t++) {
    T v[2 * MAX_RADIUS + PLANES];
    UNROLL for (int k = 0; k < 2 * radius + rows; k++) v[k] = load(ring[k] + (RIM + z) * waves * waves + t * LANES);
    UNROLL for (int i = 0; i < rows; i++) sum[i][t % waves] = terms(sum[i][t % waves], a, axis, v + i, t >= waves, radius);
  }
}

INLINE void row_sums(const Job *j, const Box *b, const Room *r, int plane, int y, float *sums, const int waves, const int radius) {
  float *ring[2 * MAX_RADIUS + 1];
  UNROLL for (int k = 0; k <= 2 * radius; k++) ring[k] = y_terms(r, plane, y + k - radius, radius);
  for (int z = 0; z < b->hi[2] - b->lo[2]; z += LANES, sums += waves * LANES) {
    T sum[1][2];
    UNROLL for (int u = 0; u < waves; u++) sum[0][u] = load(sums + u * LANES);
    ring_sums(sum, &j->args, 1, ring, z, 1, waves, radius);
    UNROLL for (int u = 0; u < waves; u++) put(sums + u * LANES, sum[0][u]);
  }
}

/* Ends the step of row y of that many planes from x, with the differences along x. It skips those before the tile. */
INLINE void finish_rows(const Job *j, const Box *b, const Room *r, int x, int count, int y, const int waves, const int dims, const int radius) {
  const Args *a = &j->args;
  float *ring[2 * MAX_RADIUS + PLANES], *sums[PLANES], *field[PLANES][SHEAR_NOW + 1];
  UNROLL for (int k = 0; k < 2 * radius + PLANES; k++) ring[k] = x_terms(r, x + k - radius, y, radius);
  UNROLL for (int i = 0; i < PLANES; i++) {
    sums[i] = sums_of(r, x + i, y, waves, radius);
    UNROLL for (int f = 0; f <= SHEAR_NOW; f++) field[i][f] = ROW(j, f, b, x + i, b->lo[1] + y);
  }
  EACH_VECTOR(b, z, n) {
    T sum[PLANES][2];
    UNROLL for (int i = 0; i < PLANES; i++) UNROLL for (int u = 0; u < waves; u++) sum[i][u] = load(sums[i] + z * waves + u * LANES);
    ring_sums(sum, a, 0, ring, z, PLANES, waves, radius);
    UNROLL for (int i = 0; i < PLANES; i++) {
      if (i >= count || x + i < b->first) continue;
      const T inertia = load(field[i][INERTIA] + z);
      if (dims == 3) stream(field[i][INERTIA] + z, a->view[INERTIA].sy);
      UNROLL for (int u = 0; u < waves; u++) {
        float *next = field[i][u ? SHEAR_NEXT : NEXT] + z;
        if (dims == 3) stream(next, a->view[NEXT].sy);
        store(next, leapfrog(load(next), load(field[i][u ? SHEAR_NOW : NOW] + z), inertia, sum[i][u]), n);
      }
    }
  }
}

/* The first stage on that many planes from x, and the second on those a radius before them. */
INLINE void sweep_group(const Job *j, const Box *b, const Room *r, int x, int count, const int waves, const int dims, const int radius) {
  const int rim = dims == 3 ? radius : 0, first = x > b->first ? x : b->first, end = x + count < b->end ? x + count : b->end;
  for (int y = -rim; y < r->height + rim; y++) {
    strain_rows(j, b, r, x, count, y, waves, dims, radius);
    for (int i = first; i < end; i++) {
      if (y >= 0 && y < r->height) column_sums(j, b, r->column + (i - x) * r->row, r->width, sums_of(r, i, y, waves, radius), waves, radius);
      if (rim && y >= rim) row_sums(j, b, r, i - x, y - rim, sums_of(r, i, y - rim, waves, radius), waves, radius);
    }
    if (y >= rim && x + count - radius > b->first) finish_rows(j, b, r, x - radius, count, y - rim, waves, dims, radius);
  }
}

/* The planes of b follow those of the call before, unless they are the tile's first. */
INLINE void sweep_planes(const Job *j, const Box *b, const int waves, const int dims, const int radius) {
  const Room r = divide(b, waves, radius);
  const int end = b->hi[0] + radius;
  for (int x = b->lo[0] == b->first ? b->first - radius : b->lo[0] + radius; x < end; x += PLANES)
    sweep_group(j, b, &r, x, end - x < PLANES ? end - x : PLANES, waves, dims, radius);
}

INLINE void dense_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 1, dims, radius); }
INLINE void tilted_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 2, dims, radius); }

SPECIALISE(dense, j->dims == 2, 2, 3)
SPECIALISE(tilted, j->dims == 2, 2, 3)

static void sweep(const Job *j, const Box *b) { (j->buffer[SHEAR_NEXT] ? tilted : dense)(j, b); }
