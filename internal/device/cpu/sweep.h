/* Both stages of a step with density or anisotropy, in one pass over memory. kernel.go has the formulas.

   The tile and its rim are taken in bricks, along y and then along x. A brick's terms never leave the first cache:
   they are added at once to running sums, which the next bricks carry on. That completes the sums along y
   of the brick a lag before in y, and the step of the brick a lag before in x. Sums keep the order of rock.h. */

#define LAG ((radius + PLANES - 1) / PLANES * PLANES)
#define CARRIED (LAG + radius)

/* The thread's memory, whose size tiles.go knows. The sums lie in the order of their use. */
typedef struct {
  float *carried[2]; /* the running sums along x of the whole tile, and along y of one brick */
  float *sums;       /* the sums along z and y of LAG planes, as a ring */
  Columns columns;
  long depth; /* words in the sums of one row */
  int height; /* rows in the tile, in whole bricks */
} Room;

INLINE Room divide(const Box *b, const int waves, const int dims, const int radius) {
  const long depth = (b->hi[2] - b->lo[2] + LINE - 1) / LINE * LINE;
  Room r = {.carried = {b->room}, .depth = depth * waves, .height = (b->hi[1] - b->lo[1] + ROWS - 1) / ROWS * ROWS};
  r.carried[1] = r.carried[0] + CARRIED * r.height * r.depth;
  r.sums = r.carried[1] + CARRIED * PLANES * r.depth;
  r.columns = (Columns){r.sums + LAG * r.height * r.depth, depth + 2 * RIM};
  return r;
}

/* These take how far a brick is from the tile's first. */
INLINE float *sums_of(const Room *r, int dx, int dy, const int radius) { return r->sums + ((dx + LAG) % LAG * r->height + dy * PLANES) * r->depth; }
INLINE float *carried_of(const Room *r, int dy, const int radius) { return r->carried[0] + dy * CARRIED * r->depth; }

/* Adds one wave's terms on a line of the brick to the sums that it carries, and gives those that are then whole. */
INLINE void carry(T *whole, float *carried, Terms t, const Args *a, int line, int u, const int axis, const int waves, const int radius) {
  T sum[2 * MAX_RADIUS + PLANES];
  carried += (line * waves + u) * CARRIED * LANES;
  UNROLL for (int c = 0; c < CARRIED + PLANES; c++) sum[c] = c < CARRIED ? load(carried + c * LANES) : (T)SPLAT(0);
  UNROLL for (int from = 0; from < PLANES; from++) {
    const T *terms = axis ? t[1][line][from] : t[0][from][line];
    UNROLL for (int c = 0; c < CARRIED + PLANES; c++) {
      sum[c] = flux_term(sum[c], a, axis, from + LAG - c, terms[u], radius);
      if (waves == 2) sum[c] = axial_term(sum[c], a, axis, from + LAG - c, terms[2 + u], radius);
    }
  }
  UNROLL for (int c = 0; c < CARRIED; c++) put(carried + c * LANES, sum[PLANES + c]);
  UNROLL for (int c = 0; c < PLANES; c++) whole[c] = sum[c];
}

/* Starts a row's sums with its differences along z. Beyond the domain the terms are zero, or mirrored in a free surface. */
INLINE void column_sums(float *restrict sums, float *column, long width, Fetcher *due, const Args *a, const Box *b,
                        const int waves, const int dims, const int radius) {
  const int top = a->within[0][2] - b->lo[2], bottom = a->within[1][2] - b->lo[2], n = b->hi[2] - b->lo[2];
  UNROLL for (int t = 0; t < waves * waves; t++) {
    float *term = column + t * width;
    if (bottom < n + radius) __builtin_memset(term + bottom, 0, sizeof(float) * radius);
    if (top > -radius) __builtin_memset(term + top - radius, 0, sizeof(float) * radius);
    if (top > -radius && a->stride) for (int k = 1; k <= radius; k++) term[top - k] = term[top + k - (t < waves)];
  }
  for (int z = 0; z < n; z += LANES, sums += PLANES * ROWS * waves * LANES) {
    fetch(due);
    EACH_WAVE(u) {
      T v[2 * MAX_RADIUS + 1], sum = SPLAT(0);
      UNROLL for (int axial = 0; axial < waves; axial++) {
        neighbours(v, column + (2 * axial + u) * width + z, 2, 1, radius);
        UNROLL for (int k = 1; k <= radius; k++)
          sum = odd_term(sum, SPLAT((axial ? a->centred : a->second)[2][k - 1]), v[radius - k], v[radius + k - !axial]);
      }
      put(sums + u * LANES, sum);
    }
  }
}

/* Adds the differences along y to the sums of the brick a lag before, if there are any. */
INLINE void row_sums(float *sums, float *carried, Terms t, Fetcher *due, const Args *a, const int waves, const int radius) {
  for (int i = 0; i < PLANES; i++) EACH_WAVE(u) {
    T whole[PLANES];
    fetch(due);
    carry(whole, carried, t, a, i, u, 1, waves, radius);
    if (sums) UNROLL for (int k = 0; k < PLANES; k++) {
      float *sum = sums + ((i * PLANES + k) * waves + u) * LANES;
      put(sum, load(sum) + whole[k]);
    }
  }
}

/* Adds the differences along x, and so ends the step of s, the brick a lag before, whose rows have n cells left. */
INLINE void finish(const Brick *s, const float *sums, float *carried, Terms t, Fetcher *due, const Args *a, long z, int n,
                   const int waves, const int dims, const int radius) {
  for (int k = 0; k < s->hi[1]; k++) EACH_WAVE(u) {
    T whole[PLANES];
    fetch(due);
    carry(whole, carried, t, a, k, u, 0, waves, radius);
    UNROLL for (int i = 0; i < PLANES; i++) {
      if (i % 2 == 0) fetch(due);
      if (i >= s->hi[0]) continue;
      float *next = AT(OF_WAVE(u, NEXT), i, k);
      const T sum = load(sums + ((i * ROWS + k) * waves + u) * LANES) + whole[i];
      store(next, leapfrog(load(next), load(AT(OF_WAVE(u, NOW), i, k)), load(AT(INERTIA, i, k)), sum), n);
    }
  }
}

enum { MOST_STRETCHES = 2 * (2 * MAX_RADIUS + 2 * PLANES + 1) + 9 * PLANES + 2 * (2 * MAX_RADIUS + PLANES) + 1 };

/* Lists what the brick after the one at (x, y) reads and this one does not, in stretches of ROWS rows. */
INLINE void list_next(const float **list, const Job *j, const Box *b, const Room *r, int x, int y, const int waves, const int dims, const int radius) {
  const int solid = dims == 3; /* or else the planes of the stencil and the room are still at hand */
  if ((y += ROWS) >= b->hi[1] + solid * LAG) x += PLANES, y = b->lo[1] - solid * LAG;
  for (int u = 0; u < waves; u++) {
    for (int i = solid ? -radius : radius; i < PLANES + radius; i++) *list++ = ROW(j, OF_WAVE(u, NOW), b, x + i, y + (solid && i >= 0 && i < PLANES) * radius);
    for (int i = !solid; i <= PLANES; i++) *list++ = ROW(j, OF_WAVE(u, STIFFNESS), b, x + i, y + solid);
  }
  for (int f = AXIS; waves == 2 && f <= GAMMA; f++)
    for (int i = 0; i < PLANES && (solid || f != AXIS + 1); i++) *list++ = ROW(j, f, b, x + i, y);
  if (y >= b->lo[1] && y < b->hi[1]) {
    for (int i = 0; x - LAG >= b->first && i < PLANES; i++) {
      *list++ = ROW(j, INERTIA, b, x - LAG + i, y);
      for (int u = 0; u < waves; u++) *list++ = ROW(j, OF_WAVE(u, NEXT), b, x - LAG + i, y);
    }
    const long words = ROWS * r->depth / waves;
    for (int i = 0; solid && i < CARRIED * waves; i++) *list++ = carried_of(r, y - b->lo[1], radius) + i * words;
    for (int i = 0; solid && i < PLANES * waves; i++) *list++ = sums_of(r, x - b->first, y - b->lo[1], radius) + i * words;
  }
  *list = 0;
}

/* Both stages on the brick from cell (x, y). One in the rim serves only the axis along which the tile lies. */
INLINE void sweep_brick(const Job *j, const Box *b, const Room *r, int x, int y, const int waves, const int dims, const int radius) {
  const Args *a = &j->args;
  const int dx = x - b->first, dy = y - b->lo[1], planes = dx >= 0 && x < b->end, rows = dy >= 0 && y < b->hi[1];
  if (!planes && !rows) return;
  const int written = 1 << NEXT | 1 << SHEAR_NEXT | 1 << INERTIA, all = (1 << (waves == 2 ? GAMMA + 1 : SHEAR_NEXT)) - 1;
  Brick s, done;
  place(&s, j, b, x, y, radius, all & ~written, dims);
  place(&done, j, b, x - LAG, y, 0, all & (written | 1 << NOW | 1 << SHEAR_NOW), dims);
  if (dx < LAG) done.hi[0] = 0;
  Terms t;
  if ((s.hi[0] - s.lo[0]) * (s.hi[1] - s.lo[1]) < PLANES * ROWS) __builtin_memset(t, 0, sizeof t);
  const float *list[MOST_STRETCHES];
  Fetcher due = {.next = list, .words = ROWS * a->view[NOW].sy};
  list_next(list, j, b, r, x, y, waves, dims, radius);

  const int n = b->hi[2] - b->lo[2], own = planes && rows, end = n + own * clamp(a->within[1][2] - b->hi[2], 0, radius);
  float *sums = sums_of(r, dx, dy, radius), *behind = sums_of(r, dx, dy - LAG, radius), *carried = carried_of(r, dy, radius);
  for (long z = own && b->lo[2] > a->within[0][2] ? -(radius + LANES - 1) / LANES * LANES : 0; z < end; z += LANES) {
    strain(t, &r->columns, &due, a, &s, z, waves, dims, radius);
    if (z < 0 || z >= n) continue;
    const long above = z * waves * ROWS; /* words of a plane's sums */
    if (dims == 3 && planes) row_sums(dy < LAG ? 0 : behind + above * PLANES, r->carried[1] + above * CARRIED, t, &due, afresh(a), waves, radius);
    if (rows) finish(&done, sums + above * PLANES, carried + above * CARRIED, t, &due, afresh(a), z, n - z, waves, dims, radius);
  }
  for (int c = 0; own && c < PLANES * ROWS; c++)
    column_sums(sums + c * waves * LANES, column_of(&r->columns, c, waves), r->columns.width, &due, a, b, waves, dims, radius);
}

/* Ends the step of every brick that starts in the planes of b. They follow those of the call before, unless they are the tile's first. */
INLINE void sweep_planes(const Job *j, const Box *b, const int waves, const int dims, const int radius) {
  const Room r = divide(b, waves, dims, radius);
  const int rim = dims == 3 ? LAG : 0, first = b->first + (b->lo[0] - b->first + PLANES - 1) / PLANES * PLANES;
  for (int x = first == b->first ? first - LAG : first + LAG; x < b->hi[0] + LAG; x += PLANES)
    for (int y = b->lo[1] - rim; y < b->hi[1] + rim; y += ROWS) sweep_brick(j, b, &r, x, y, waves, dims, radius);
}

INLINE void dense_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 1, dims, radius); }
INLINE void tilted_box(const Job *j, const Box *b, const int dims, const int radius) { sweep_planes(j, b, 2, dims, radius); }

SPECIALISE(dense, j->dims == 2, 2, 3)
SPECIALISE(tilted, j->dims == 2, 2, 3)

static void sweep(const Job *j, const Box *b) { (j->buffer[SHEAR_NEXT] ? tilted : dense)(j, b); }
