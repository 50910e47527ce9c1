/* FusedStep is a whole time step with variable density, or in a TTI medium, in one pass over memory:

     next = 2·now − next + c·Σ (D⁻ flux + D1(n·g)), for each wavefield

   It gives the same bits as the separate stages of staggered.h, which has the notation, because
   its sums keep their order. Read that file first, and then fused_fluxes.h.

   The tile and its halo are taken brick by brick, along y and then along x. A brick's terms along x
   and y never leave the first-level cache: they are added at once to the partial sums of all the
   cells whose stencils reach them. A cell's sum along an axis is complete when the brick that lies
   LAG cells further on has been added. So the work on the brick at (x, y)

     finds its terms                                              (brick_fluxes)
     completes the sums along y of the brick at (x, y − LAG)      (add_y_differences)
     completes those along x at (x − LAG, y), and takes the step  (step_brick)
     starts its own divergences with their differences along z    (start_with_z_differences)

   The loops assume that
     - the calls for one tile come in order of x, on one thread, and each has all the tile's rows;
     - the fields have halos wide enough for the fluxes within radius cells of the tile;
     - no operation of the same list writes now, because neighbouring tiles read it too. */

/* LAG is the stencil's radius, rounded up to whole bricks. PENDING is the number of cells on a line
   whose sums one brick leaves incomplete for the next. */
#define LAG ((radius + PLANES - 1) / PLANES * PLANES)
#define PENDING (LAG + radius)

/* Scratch is the layout of the thread's memory. Each array lies in the order in which it is used.
   workingSet.scratchWords in tiles.go must allow for all of it. */
typedef struct {
  /* These are the pending sums along x, of the whole tile, and those along y, of one brick. */
  float *pending[2];
  /* This ring holds, for LAG planes, the part of each divergence that comes from z and y. */
  float *partial;
  ZTerms z_terms;
  /* This is the number of words in one row's sums, for all the wavefields. */
  long row_words;
  /* This is the number of rows in the tile, rounded up to whole bricks. */
  int rows;
} Scratch;

INLINE Scratch lay_out_scratch(const Box *b, const int waves, const int dims, const int radius) {
  const long depth = (b->hi[2] - b->lo[2] + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  Scratch s = {
      .pending = {b->scratch},
      .row_words = depth * waves,
      .rows = (b->hi[1] - b->lo[1] + ROWS - 1) / ROWS * ROWS,
  };
  s.pending[1] = s.pending[0] + PENDING * s.rows * s.row_words;
  s.partial = s.pending[1] + PENDING * PLANES * s.row_words;
  s.z_terms = (ZTerms){s.partial + LAG * s.rows * s.row_words, depth + 2 * Z_MARGIN};
  return s;
}

/* partial_of returns the partial divergences of the brick that lies (dx, dy) cells into the tile. */
INLINE float *partial_of(const Scratch *s, int dx, int dy, const int radius) {
  return s->partial + ((dx + LAG) % LAG * s->rows + dy * PLANES) * s->row_words;
}

/* pending_x_of returns the pending sums along x of the bricks that lie dy rows into the tile. */
INLINE float *pending_x_of(const Scratch *s, int dy, const int radius) {
  return s->pending[0] + dy * PENDING * s->row_words;
}

/* accumulate_line adds wavefield u's terms on one line of the brick, along x or y, to that line's
   pending sums. It sets complete to the PLANES sums that are now complete, which are those of the
   brick LAG cells back, and moves the others up for the next brick. */
INLINE void accumulate_line(T *complete, float *pending, XYTerms xy, const Args *a, int line, int u,
                            const int axis, const int waves, const int radius) {
  T sum[2 * MAX_RADIUS + PLANES]; /* sum[c] belongs to the cell c − LAG from the brick's first. */
  pending += (line * waves + u) * PENDING * LANES;
  UNROLL for (int c = 0; c < PENDING + PLANES; c++)
    sum[c] = c < PENDING ? load(pending + c * LANES) : (T)SPLAT(0);
  UNROLL for (int from = 0; from < PLANES; from++) {
    const T *terms = axis ? xy[1][line][from] : xy[0][from][line];
    UNROLL for (int c = 0; c < PENDING + PLANES; c++) {
      sum[c] = add_flux_term(sum[c], a, axis, from + LAG - c, terms[u], radius);
      if (waves == 2)
        sum[c] = add_axial_term(sum[c], a, axis, from + LAG - c, terms[AXIAL_TERM + u], radius);
    }
  }
  UNROLL for (int c = 0; c < PENDING; c++) store_all(pending + c * LANES, sum[PLANES + c]);
  UNROLL for (int c = 0; c < PLANES; c++) complete[c] = sum[c];
}

/* start_with_z_differences sets one row's partial divergences to the differences of its terms along
   z. Outside the operation's Within the terms are zero, or above a free surface they are mirrored. */
INLINE void start_with_z_differences(float *restrict partial, float *z_terms, long width,
                                     Prefetcher *ahead, const Args *a, const Box *b,
                                     const int waves, const int dims, const int radius) {
  const int top = a->within[0][2] - b->lo[2];
  const int bottom = a->within[1][2] - b->lo[2];
  const int n = b->hi[2] - b->lo[2];
  UNROLL for (int t = 0; t < waves * waves; t++) {
    float *term = z_terms + t * width;
    if (bottom < n + radius) __builtin_memset(term + bottom, 0, sizeof(float) * radius);
    if (top > -radius) __builtin_memset(term + top - radius, 0, sizeof(float) * radius);
    /* A nonzero stride asks for a free surface. A flux (t < waves) lies half a cell below its
       index, so its mirror image is one index nearer than an axial term's. */
    if (top > -radius && a->stride)
      for (int k = 1; k <= radius; k++) term[top - k] = term[top + k - (t < waves)];
  }
  for (int z = 0; z < n; z += LANES, partial += PLANES * ROWS * waves * LANES) {
    prefetch_some(ahead);
    EACH_WAVE(u) {
      T v[2 * MAX_RADIUS + 1];
      T sum = SPLAT(0);
      /* This takes D⁻ of the flux and then, for TTI, D1 of the axial term. */
      UNROLL for (int axial = 0; axial < waves; axial++) {
        load_neighbours(v, z_terms + (AXIAL_TERM * axial + u) * width + z, 2, 1, radius);
        UNROLL for (int k = 1; k <= radius; k++)
          sum = d1_term(sum, SPLAT((axial ? a->centred : a->weights)[2][k - 1]), v[radius - k],
                        v[radius + k - !axial]);
      }
      store_all(partial + u * LANES, sum);
    }
  }
}

/* add_y_differences accumulates a brick's terms along y. It adds the sums that this completes to
   partial, the divergences of the brick LAG rows back, which is null if that is outside the tile. */
INLINE void add_y_differences(float *partial, float *pending, XYTerms xy, Prefetcher *ahead,
                              const Args *a, const int waves, const int radius) {
  for (int i = 0; i < PLANES; i++) EACH_WAVE(u) {
    T complete[PLANES];
    prefetch_some(ahead);
    accumulate_line(complete, pending, xy, a, i, u, 1, waves, radius);
    if (partial) UNROLL for (int k = 0; k < PLANES; k++) {
      float *sum = partial + ((i * PLANES + k) * waves + u) * LANES;
      store_all(sum, load(sum) + complete[k]);
    }
  }
}

/* step_brick accumulates a brick's terms along x. That completes the divergences of lagging, the
   brick LAG planes back, so it takes the time step there. The rows have n cells left from z. */
INLINE void step_brick(const Brick *lagging, const float *partial, float *pending, XYTerms xy,
                       Prefetcher *ahead, const Args *a, long z, int n, const int waves,
                       const int dims, const int radius) {
  for (int k = 0; k < lagging->hi[1]; k++) EACH_WAVE(u) {
    T complete[PLANES];
    prefetch_some(ahead);
    accumulate_line(complete, pending, xy, a, k, u, 0, waves, radius);
    UNROLL for (int i = 0; i < PLANES; i++) {
      if (i % 2 == 0) prefetch_some(ahead);
      if (i >= lagging->hi[0]) continue;
      float *next = BRICK_AT(lagging, WAVE_FIELD(u, NEXT), i, k, z);
      const T divergence = load(partial + ((i * ROWS + k) * waves + u) * LANES) + complete[i];
      const T value = leapfrog(load(next), load(BRICK_AT(lagging, WAVE_FIELD(u, NOW), i, k, z)),
                               load(BRICK_AT(lagging, FUSED_COEFFICIENT, i, k, z)), divergence);
      store(next, value, n);
    }
  }
}

/* This bounds the list of list_prefetches: now of two wavefields, three averaged coefficients, six
   other fields, the scratch of two wavefields, and the final null. */
enum {
  MAX_PREFETCH_RANGES =
      2 * (2 * MAX_RADIUS + PLANES) + 3 * (PLANES + 1) + 6 * PLANES + 2 * (2 * MAX_RADIUS + PLANES) + 1
};

/* list_prefetches lists the memory that the next brick reads and the one at (x, y) does not, as
   ranges of ROWS rows. In 2D the stencil's earlier planes and the scratch are still in cache. */
INLINE void list_prefetches(const float **list, const Job *j, const Box *b, const Scratch *s, int x,
                            int y, const int waves, const int dims, const int radius) {
  const int in_3d = dims == 3;
  y += ROWS;
  if (y >= b->hi[1] + in_3d * LAG) {
    x += PLANES;
    y = b->lo[1] - in_3d * LAG;
  }

  /* The first stage reads these. */
  for (int u = 0; u < waves; u++)
    for (int i = in_3d ? -radius : radius; i < PLANES + radius; i++)
      *list++ = ROW(j, WAVE_FIELD(u, NOW), b, x + i, y + (in_3d && i >= 0 && i < PLANES) * radius);
  EACH_AVERAGED(e)
    for (int i = !in_3d; i <= PLANES; i++) *list++ = ROW(j, FUSED_BUOYANCY + e, b, x + i, y + in_3d);
  for (int f = FUSED_AXIS_X; waves == 2 && f <= FUSED_AXIS_Z; f++)
    for (int i = 0; i < PLANES && (in_3d || f != FUSED_AXIS_Y); i++) *list++ = ROW(j, f, b, x + i, y);

  /* The second stage reads these, in the tile's own rows. */
  if (y >= b->lo[1] && y < b->hi[1]) {
    for (int i = 0; x - LAG >= b->first_plane && i < PLANES; i++) {
      *list++ = ROW(j, FUSED_COEFFICIENT, b, x - LAG + i, y);
      for (int u = 0; u < waves; u++) *list++ = ROW(j, WAVE_FIELD(u, NEXT), b, x - LAG + i, y);
    }
    const long words = ROWS * s->row_words / waves;
    for (int i = 0; in_3d && i < PENDING * waves; i++)
      *list++ = pending_x_of(s, y - b->lo[1], radius) + i * words;
    for (int i = 0; in_3d && i < PLANES * waves; i++)
      *list++ = partial_of(s, x - b->first_plane, y - b->lo[1], radius) + i * words;
  }
  *list = 0;
}

/* fused_brick does the work on the brick whose first row is (x, y). A brick in the tile's halo adds
   only to the sums along the axis on which it faces the tile, and one in a corner adds to none. */
INLINE void fused_brick(const Job *j, const Box *b, const Scratch *s, int x, int y, const int waves,
                        const int dims, const int radius) {
  const Args *a = &j->args;
  const int dx = x - b->first_plane;
  const int dy = y - b->lo[1];
  const int in_planes = dx >= 0 && x < b->end_plane;
  const int in_rows = dy >= 0 && y < b->hi[1];
  if (!in_planes && !in_rows) return;

  /* These bit masks say which fields each stage needs. */
  const int all = (1 << (waves == 2 ? FUSED_FIELDS : FUSED_STIFFNESS)) - 1;
  const int step_only = 1 << FUSED_NEXT_P | 1 << FUSED_NEXT_M | 1 << FUSED_COEFFICIENT;
  const int step_fields = step_only | 1 << FUSED_NOW_P | 1 << FUSED_NOW_M;
  Brick brick, lagging;
  locate_brick(&brick, j, b, x, y, radius, all & ~step_only, dims);
  locate_brick(&lagging, j, b, x - LAG, y, 0, all & step_fields, dims);
  if (dx < LAG) lagging.hi[0] = 0;

  /* The terms of the rows that are not computed count as zero. */
  XYTerms xy;
  if ((brick.hi[0] - brick.lo[0]) * (brick.hi[1] - brick.lo[1]) < PLANES * ROWS)
    __builtin_memset(xy, 0, sizeof xy);

  const float *ranges[MAX_PREFETCH_RANGES];
  Prefetcher ahead = {.next = ranges, .words = ROWS * a->view[FUSED_NOW_P].sy};
  list_prefetches(ranges, j, b, s, x, y, waves, dims, radius);

  /* A brick of the tile itself also needs the terms along z of radius cells above and below. */
  const int n = b->hi[2] - b->lo[2];
  const int in_tile = in_planes && in_rows;
  const int end = n + in_tile * clamp(a->within[1][2] - b->hi[2], 0, radius);
  float *partial = partial_of(s, dx, dy, radius);
  float *partial_behind = partial_of(s, dx, dy - LAG, radius);
  float *pending_x = pending_x_of(s, dy, radius);
  const long start = in_tile && b->lo[2] > a->within[0][2] ? -(radius + LANES - 1) / LANES * LANES : 0;
  for (long z = start; z < end; z += LANES) {
    brick_fluxes(xy, &s->z_terms, &ahead, a, &brick, z, waves, dims, radius);
    if (z < 0 || z >= n) continue;
    const long above = z * waves * ROWS; /* This counts the words of one plane's sums above z. */
    if (dims == 3 && in_planes)
      add_y_differences(dy < LAG ? 0 : partial_behind + above * PLANES,
                        s->pending[1] + above * PENDING, xy, &ahead, reload_args(a), waves, radius);
    if (in_rows)
      step_brick(&lagging, partial + above * PLANES, pending_x + above * PENDING, xy, &ahead,
                 reload_args(a), z, n - z, waves, dims, radius);
  }

  /* The lagging brick has left its place in the ring, and this one takes it. */
  for (int row = 0; in_tile && row < PLANES * ROWS; row++)
    start_with_z_differences(partial + row * waves * LANES, z_terms_of(&s->z_terms, row, waves),
                             s->z_terms.width, &ahead, a, b, waves, dims, radius);
}

/* fused_planes completes the step of every brick that starts in the planes of b, so it works LAG
   planes ahead of them. The tile's first call starts in the halo, and each later call resumes where
   the one before stopped. */
INLINE void fused_planes(const Job *j, const Box *b, const int waves, const int dims,
                         const int radius) {
  const Scratch s = lay_out_scratch(b, waves, dims, radius);
  const int y_halo = dims == 3 ? LAG : 0;
  const int first = b->first_plane + (b->lo[0] - b->first_plane + PLANES - 1) / PLANES * PLANES;
  for (int x = first == b->first_plane ? first - LAG : first + LAG; x < b->hi[0] + LAG; x += PLANES)
    for (int y = b->lo[1] - y_halo; y < b->hi[1] + y_halo; y += ROWS)
      fused_brick(j, b, &s, x, y, waves, dims, radius);
}

INLINE void fused_density_box(const Job *j, const Box *b, const int dims, const int radius) {
  fused_planes(j, b, 1, dims, radius);
}

INLINE void fused_tti_box(const Job *j, const Box *b, const int dims, const int radius) {
  fused_planes(j, b, 2, dims, radius);
}

SPECIALISE_DIMS(fused_density)
SPECIALISE_DIMS(fused_tti)

static void fused_step(const Job *j, const Box *b) {
  (j->buffer[FUSED_NEXT_M] ? fused_tti : fused_density)(j, b);
}
