/* AcousticStep is the leapfrog step of the constant-density acoustic wave equation:

     next = 2·now − next + (v·dt)²·∇²now

   The loops assume that now has a halo of radius cells around the box, and that next and now are
   different fields. The parameters planes, dims and radius are constants once the functions are inlined. */

/* PROFILES is the address, in the first row of STEP_PROFILES, of the top of the box b. */
#define PROFILES(j, b) ((j)->buffer[STEP_PROFILES] + PROFILE_CELL((j)->args, 0, (b)->lo[2]))

/* load_profile returns the vector of one row of STEP_PROFILES, given its address in the first row. */
INLINE T load_profile(const Args *a, const float *profiles, const int row) {
  return load(profiles + row * a->view[STEP_PROFILES].sx);
}

/* load_depth_weights sets w[radius + k] to the weight, in D2 along z, of the cell k rows further down. */
INLINE void load_depth_weights(T *w, const Args *a, const float *profiles, const int radius) {
  const long sx = a->view[STEP_PROFILES].sx;
  const float *p = advance(profiles, (PROFILE_CENTRE - radius) * sx);
  UNROLL for (int k = 0; k <= 2 * radius; k++, p = advance(p, sx)) w[k] = load(p);
}

/* depth_difference returns D2 along z at v[radius], with the weights of load_depth_weights. */
INLINE T depth_difference(const T *w, const T *v, const int radius) {
  T sum = w[0] * v[0];
  UNROLL for (int k = 1; k <= 2 * radius; k++) sum = MAD(w[k], v[k], sum);
  return sum;
}

/* add_second_difference adds to sum D2 along an axis at v[radius], for equal cells. */
INLINE T add_second_difference(T sum, const Args *a, const int axis, const T *v, const int radius) {
  sum = MAD(SPLAT(a->centre[axis]), v[radius], sum);
  UNROLL for (int k = 1; k <= radius; k++)
    sum = d2_term(sum, SPLAT(a->second[axis][k - 1]), v[radius - k], v[radius + k]);
  return sum;
}

/* acoustic_vector updates the first n cells of one vector in each of that many x planes.
   Neighbouring planes share most of their stencil along x, and all of the weights. */
INLINE void acoustic_vector(const Args *a, float *next, const float *now, const float *coefficient,
                            const float *profiles, int n, const int planes, const int equal_rows,
                            const int dims, const int radius) {
  const long sx = a->view[STEP_NOW].sx;
  const long sy = a->view[STEP_NOW].sy;

  /* Load now in every plane that the stencils reach along x. */
  T along_x[PLANES + 2 * MAX_RADIUS] = {0};
  T sum[PLANES];
  const float *p = advance(now, -radius * sx);
  UNROLL for (int i = 0; i < planes + 2 * radius; i++, p = advance(p, sx)) {
    along_x[i] = load(p);
    if (i >= 2 * radius) prefetch_rows(p, dims == 3 ? sy : planes * sx);
    else if (i < planes && dims == 3) prefetch_l1(p);
  }

  /* Start each Laplacian with its terms along x. */
  UNROLL for (int i = 0; i < planes; i++) sum[i] = add_second_difference(SPLAT(0), a, 0, along_x + i, radius);

  /* Add the terms along y and z, and take the time step. */
  T w[2 * MAX_RADIUS + 1] = {0};
  if (!equal_rows) load_depth_weights(w, a, profiles, radius);
  const T own = equal_rows ? (T)SPLAT(1) : load_profile(a, profiles, PROFILE_OWN);
  const float *past = next;
  UNROLL for (int i = 0; i < planes; i++) {
    prefetch_rows(past, dims == 3 ? a->view[STEP_NEXT].sy : planes * a->view[STEP_NEXT].sx);
    prefetch_rows(coefficient,
                  dims == 3 ? a->view[STEP_COEFFICIENT].sy : planes * a->view[STEP_COEFFICIENT].sx);
    if (dims == 3) prefetch_l1(now + radius * sy);
    T v[2 * MAX_RADIUS + 1];
    if (dims == 3) {
      load_neighbours(v, now, 1, sy, radius);
      sum[i] = add_second_difference(sum[i], a, 1, v, radius);
    }
    load_neighbours(v, now, 2, 1, radius);
    const T laplacian = equal_rows ? add_second_difference(sum[i], a, 2, v, radius)
                                   : (T)MAD(own, sum[i], depth_difference(w, v, radius));
    sum[i] = leapfrog(load(past), v[radius], own, load(coefficient), laplacian);
    now = advance(now, sx);
    past = advance(past, a->view[STEP_NEXT].sx);
    coefficient = advance(coefficient, a->view[STEP_COEFFICIENT].sx);
  }

  UNROLL for (int i = 0; i < planes; i++, next = advance(next, a->view[STEP_NEXT].sx))
    store(next, sum[i], n);
}

/* acoustic_planes updates that many planes of the box, from plane x. */
INLINE void acoustic_planes(const Job *j, const Box *b, int x, const int planes, const int equal_rows,
                            const int dims, const int radius) {
  for (int y = b->lo[1]; y < b->hi[1]; y++) {
    float *next = ROW(j, STEP_NEXT, b, x, y);
    const float *now = ROW(j, STEP_NOW, b, x, y);
    const float *coefficient = ROW(j, STEP_COEFFICIENT, b, x, y);
    EACH_VECTOR(b, z, n)
      acoustic_vector(&j->args, next + z, now + z, coefficient + z, PROFILES(j, b) + z, n, planes,
                      equal_rows, dims, radius);
  }
}

INLINE void acoustic_box(const Job *j, const Box *b, const int equal_rows, const int dims, const int radius) {
  int x = b->lo[0];
  for (; x + PLANES <= b->hi[0]; x += PLANES) acoustic_planes(j, b, x, PLANES, equal_rows, dims, radius);
  for (; x < b->hi[0]; x++) acoustic_planes(j, b, x, 1, equal_rows, dims, radius);
}

INLINE void graded_rows_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  acoustic_box(j, b, 0, dims, radius);
}

INLINE void equal_rows_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  acoustic_box(j, b, 1, dims, radius);
}

SPECIALISE_DIMS(graded_rows_step)
SPECIALISE_DIMS(equal_rows_step)

static void acoustic_step(const Job *j, const Box *b) {
  (j->args.flags & EQUAL_ROWS ? equal_rows_step : graded_rows_step)(j, b);
}
