/* TTIStep is a whole time step in a TTI medium, in one pass over memory:

     next = 2·now − next + (c/b)·Σ (β·L u + D1 flux + ζ), for u = (p, m)

   kinds.go has the notation, and tti_fluxes.h finds the fluxes. They never leave the thread's scratch
   memory, where rings hold the latest rows and planes of them. The tile is taken PLANES planes at a time,
   and those row by row along y. The work at row (x, y)

     finds its fluxes and β·L u                                         (row_fluxes)
     adds D1 of the fluxes along y and z in row (x, y − radius)         (add_section_divergence)
     adds D1 along x in row (x − radius, y − radius), and steps it      (step_row)

   The loops assume that
     - the calls for one tile come in order of x, on one thread, and each has all the tile's rows;
     - p and m have the same strides, and halos of twice the radius;
     - no operation of the same list writes now, because neighbouring tiles read it too. */

/* These are the lengths of the rings. The fluxes along x are kept for X_RING planes, and the unfinished sums
   for SUM_RING. The rest is kept for Y_RING rows of each of the planes in hand. */
#define X_RING (2 * radius + PLANES)
#define SUM_RING (radius + PLANES)
#define Y_RING (dims == 3 ? 2 * radius + 1 : 1)

/* Scratch is the layout of the thread's memory. scratchWords in tiles.go must allow for all of it. */
typedef struct {
  float *x_fluxes, *sums, *y_ring;
  /* This is the number of words in one wavefield's row, with its margins. */
  long row_words;
  /* This is the number of words in a plane of x_fluxes or sums. */
  long plane_words;
} Scratch;

INLINE Scratch lay_out_scratch(const Box *b, const int radius) {
  const long depth = (b->hi[2] - b->lo[2] + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
  /* An odd number of cache lines keeps the planes from competing for the same sets of the cache. */
  Scratch s = {.row_words = depth + 2 * Z_MARGIN, .plane_words = 2 * depth * (b->hi[1] - b->lo[1]) + CACHE_LINE};
  s.x_fluxes = b->scratch;
  s.sums = s.x_fluxes + X_RING * s.plane_words;
  s.y_ring = s.sums + SUM_RING * s.plane_words;
  return s;
}

/* plane_row returns row (x, y) of the tile in a ring of that many planes. */
INLINE float *plane_row(float *ring, const int planes, const Scratch *s, const Box *b, int x, int y) {
  const unsigned slot = (unsigned)(x - b->first_plane + planes) % planes;
  return ring + slot * s->plane_words + 2 * (y - b->lo[1]) * (s->row_words - 2 * Z_MARGIN);
}

/* ring_row returns row y of plane i of those in hand. Its x_fluxes is a place for those that are not wanted. */
INLINE Row ring_row(const Scratch *s, const Box *b, int i, int y, const int dims, const int radius) {
  const unsigned slot = (unsigned)(y - b->lo[1] + Y_RING) % Y_RING;
  float *row = s->y_ring + (i * Y_RING + slot) * (6 * s->row_words + CACHE_LINE);
  return (Row){
      .y_fluxes = row + 2 * Z_MARGIN,
      .forces = row + 2 * s->row_words + 2 * Z_MARGIN,
      .z_fluxes = row + 4 * s->row_words + Z_MARGIN,
      .z_stride = s->row_words,
      .x_fluxes = s->y_ring + PLANES * Y_RING * (6 * s->row_words + CACHE_LINE) + 2 * Z_MARGIN,
  };
}

/* absorb advances ζ of wavefield u in a layer across an axis, and returns it. The divergence is D1 of the flux
   along that axis, in the vector z cells down row (x, y). */
INLINE T absorb(Layer layer, T divergence, const Job *j, const Box *b, int x, int y, int z, const int u,
                const int axis, const int radius) {
  const Args *a = &j->args;
  const float *profiles = PROFILES(j, b) + z;
  T v[2 * MAX_RADIUS + 1], w[2 * MAX_RADIUS + 1] = {0}, second, weights[2];
  const float *now = ROW(j, u ? STEP_NOW_M : STEP_NOW, b, x, y) + z;
  if (a->flags & VARIABLE_DENSITY) {
    const float *s = ROW(j, STEP_ROOT_BUOYANCY, b, x, y) + z;
    second = load(s) * pair_sum(a, now, s, profiles, axis, radius);
  } else if (axis == 2) {
    load_neighbours(v, now, axis, 1, radius);
    load_depth_weights(w, a, profiles, radius);
    second = depth_difference(w, v, radius);
  } else {
    load_neighbours(v, now, axis, STRIDE(*a, STEP_NOW, axis), radius);
    second = load_profile(a, profiles, PROFILE_OWN) * add_second_difference(SPLAT(0), a, axis, v, radius);
  }
  UNROLL for (int i = 0; i < 2; i++) {
    const int row = PROFILE_CPML + 2 * axis + i;
    weights[i] = axis == 2 ? load_profile(a, profiles, row)
                           : (T)SPLAT(j->buffer[STEP_PROFILES][PROFILE_CELL(*a, row, axis ? y : x)]);
  }
  float *zeta = MEMORY(layer, LAYER_ZETA, u, z);
  prefetch_l2(zeta + NEXT_ROW(layer));
  const T value = cpml_recursion(load(zeta), weights[0], weights[1], MAD(SPLAT(ISOTROPIC(u)), second, divergence));
  store(zeta, value, b->hi[2] - b->lo[2] - z);
  return value;
}

/* ring_difference returns D1 along x or y of wavefield u's flux, given the rows around its own. */
INLINE T ring_difference(const float *weights, float *const *rows, int z, const int u, const int radius) {
  T v[2 * MAX_RADIUS + 1];
  UNROLL for (int k = 0; k <= 2 * radius; k++) v[k] = k == radius ? (T)SPLAT(0) : load(PAIR(rows[k], z, u));
  return first_difference(weights, v, radius);
}

/* find_fluxes does the first half of the step for row (x, y), which may lie in the halo of the tile. */
INLINE void find_fluxes(Row row, const Job *j, const Box *b, const Scratch *s, int x, int y, const int dims,
                        const int radius) {
  const Args *a = &j->args;
  const int depth = b->hi[2] - b->lo[2];
  const int in_planes = x >= b->first_plane && x < b->end_plane, in_rows = y >= b->lo[1] && y < b->hi[1];
  if (!in_planes && !in_rows) return;
  if (in_rows) row.x_fluxes = plane_row(s->x_fluxes, X_RING, s, b, x, y);
  if (x < a->within[0][0] || x >= a->within[1][0] || y < a->within[0][1] || y >= a->within[1][1]) {
    for (int z = 0; z < depth; z += LANES) EACH_WAVE(u) store_all(PAIR(in_rows ? row.x_fluxes : row.y_fluxes, z, u), SPLAT(0));
    return;
  }
  const int in_tile = in_planes && in_rows, uniform = !(a->flags & VARIABLE_DENSITY);
  if (in_tile && uniform) row_fluxes(row, j, b, x, y, 0, depth, 1, dims, radius);
  if (in_tile && !uniform) row_density_forces(row.forces, j, b, x, y, dims, radius);

  /* A row of the tile also needs the fluxes along z of radius cells above and below it. */
  const int top = a->within[0][2] - b->lo[2], bottom = a->within[1][2] - b->lo[2];
  const int below = (depth + LANES - 1) / LANES * LANES;
  const int ranges[3][2] = {
      {0, in_tile && uniform ? 0 : depth},
      {in_tile && top < 0 ? -(radius + LANES - 1) / LANES * LANES : 0, 0},
      {below, !in_tile ? 0 : bottom < depth + radius ? bottom : depth + radius},
  };
  for (int i = 0; i < 3; i++) {
    if (ranges[i][0] < ranges[i][1]) row_fluxes(row, j, b, x, y, ranges[i][0], ranges[i][1], 0, dims, radius);
    row.x_fluxes = ring_row(s, b, 0, y, dims, radius).x_fluxes;
  }
  if (in_tile) EACH_WAVE(u) {
    float *flux = row.z_fluxes + u * row.z_stride;
    if (bottom < depth + radius) __builtin_memset(flux + bottom, 0, sizeof(float) * radius);
    if (top <= -radius) continue;
    if (a->flags & FREE_SURFACE) UNROLL for (int k = 1; k <= radius; k++) flux[top - k] = flux[top + k];
    else __builtin_memset(flux + top - radius, 0, sizeof(float) * radius);
  }
}

/* add_section_divergence sets the sums of row (x, y), which is in plane i of those in hand, to β·L u and the
   terms along y and z. */
INLINE void add_section_divergence(const Job *j, const Box *b, const Scratch *s, int i, int x, int y,
                                   const int dims, const int radius) {
  const Row row = ring_row(s, b, i, y, dims, radius);
  float *sums = plane_row(s->sums, SUM_RING, s, b, x, y);
  float *y_fluxes[2 * MAX_RADIUS + 1];
  if (dims == 3) UNROLL for (int k = 0; k <= 2 * radius; k++)
    y_fluxes[k] = ring_row(s, b, i, y - radius + k, dims, radius).y_fluxes;
  const Layer side = dims == 3 ? layer_at(j, b, 1, x, y, 0) : (Layer){0};

  EACH_VECTOR(b, z, n) {
    const Args *a = &j->args;
    const Layer end = layer_at(j, b, 2, x, y, z);
    EACH_WAVE(u) {
      T v[2 * MAX_RADIUS + 1];
      load_neighbours(v, row.z_fluxes + u * row.z_stride + z, 2, 1, radius);
      const T along_z = load_profile(a, PROFILES(j, b) + z, PROFILE_INVERSE_HEIGHT) * first_difference(a->first[2], v, radius);
      T sum = load(PAIR(row.forces, z, u)) + along_z;
      if (end.memory) sum += absorb(end, along_z, j, b, x, y, z, u, 2, radius);
      if (dims == 3) {
        const T along_y = ring_difference(a->first[1], y_fluxes, z, u, radius);
        sum += along_y;
        if (side.memory) sum += absorb(side, along_y, j, b, x, y, z, u, 1, radius);
      }
      store_all(PAIR(sums, z, u), sum);
    }
  }
}

/* step_row adds the terms along x to the sums of row (x, y), and takes its time step. */
INLINE void step_row(const Job *j, const Box *b, const Scratch *s, int x, int y, const int dims, const int radius) {
  const Args *a = &j->args;
  const float *sums = plane_row(s->sums, SUM_RING, s, b, x, y);
  float *x_fluxes[2 * MAX_RADIUS + 1];
  UNROLL for (int k = 0; k <= 2 * radius; k++) x_fluxes[k] = plane_row(s->x_fluxes, X_RING, s, b, x - radius + k, y);
  const float *now[2] = {ROW(j, STEP_NOW, b, x, y), ROW(j, STEP_NOW_M, b, x, y)};
  float *next[2] = {ROW(j, STEP_NEXT, b, x, y), ROW(j, STEP_NEXT_M, b, x, y)};
  const float *coefficient = ROW(j, STEP_COEFFICIENT, b, x, y), *axis_z = ROW(j, STEP_AXIS_Z, b, x, y);
  const Layer side = layer_at(j, b, 0, x, y, 0);

  EACH_VECTOR(b, z, n) {
    prefetch_l2(coefficient + z + next_row(a, STEP_COEFFICIENT, 0, dims));
    prefetch_l2(axis_z + z + next_row(a, STEP_AXIS_Z, 0, dims));
    const T own = load_profile(a, PROFILES(j, b) + z, PROFILE_OWN);
    T c = load(coefficient + z);
    if (a->flags & VARIABLE_DENSITY) {
      const T root_buoyancy = load(ROW(j, STEP_ROOT_BUOYANCY, b, x, y) + z);
      c /= root_buoyancy * root_buoyancy;
    }
    EACH_WAVE(u) {
      prefetch_l2(next[u] + z + next_row(a, STEP_NEXT, 0, dims));
      const T along_x = ring_difference(a->first[0], x_fluxes, z, u, radius);
      T sum = load(PAIR(sums, z, u)) + along_x;
      if (side.memory) sum += absorb(side, along_x, j, b, x, y, z, u, 0, radius);
      T value = leapfrog(load(next[u] + z), load(now[u] + z), own, c, sum);
      if (u) value = damp_slow_wave(value, load(now[u] + z), own, SECOND_HALF(load(axis_z + z)));
      store(next[u] + z, value, n);
    }
  }
}

/* tti_step_box steps the planes of b, and so finds the fluxes radius planes ahead of them. The tile's first
   call starts in the halo, and each later call resumes where the one before stopped. */
INLINE void tti_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Scratch s = lay_out_scratch(b, radius);
  const int lag = dims == 3 ? radius : 0, end = b->hi[0] + radius;
  for (int first = b->lo[0] == b->first_plane ? b->lo[0] - radius : b->lo[0] + radius; first < end; first += PLANES) {
    const int planes = end - first < PLANES ? end - first : PLANES;
    for (int y = b->lo[1] - lag; y < b->hi[1] + lag; y++) {
      for (int i = 0; i < planes; i++) find_fluxes(ring_row(&s, b, i, y, dims, radius), j, b, &s, first + i, y, dims, radius);
      if (y - lag < b->lo[1]) continue;
      for (int i = 0, x = first; i < planes; i++, x++) {
        if (x >= b->first_plane && x < b->end_plane) add_section_divergence(j, b, &s, i, x, y - lag, dims, radius);
        if (x - radius >= b->first_plane) step_row(j, b, &s, x - radius, y - lag, dims, radius);
      }
    }
  }
}

SPECIALISE_DIMS(tti_step)
