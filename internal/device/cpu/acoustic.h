/* AcousticStep is the leapfrog step of the constant-density acoustic wave equation:

     next = 2·now − next + (v·dt)²·∇²now

   The loops assume that now has a halo of radius cells around the box, and that next and now are
   different fields. The Laplacian is summed in the order centre, x, y, z. The parameters planes,
   dims and radius are constants once the functions are inlined. */

/* acoustic_vector updates the first n cells of one vector in each of that many x planes.
   Neighbouring planes share most of their stencil along x, and all of the weights. */
INLINE void acoustic_vector(const Args *a, float *next, const float *now, const float *coefficient,
                            int n, const int planes, const int dims, const int radius) {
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

  /* Start each Laplacian with its centre and its terms along x. */
  UNROLL for (int i = 0; i < planes; i++) {
    sum[i] = SPLAT(a->centre) * along_x[i + radius];
    UNROLL for (int k = 1; k <= radius; k++)
      sum[i] = d2_term(sum[i], SPLAT(a->weights[0][k - 1]), along_x[i + radius - k],
                       along_x[i + radius + k]);
  }

  /* Add the terms along y and z, and take the time step. */
  const float *past = next;
  UNROLL for (int i = 0; i < planes; i++) {
    prefetch_rows(past, dims == 3 ? a->view[STEP_NEXT].sy : planes * a->view[STEP_NEXT].sx);
    prefetch_rows(coefficient,
                  dims == 3 ? a->view[STEP_COEFFICIENT].sy : planes * a->view[STEP_COEFFICIENT].sx);
    if (dims == 3) prefetch_l1(now + radius * sy);
    T v[2 * MAX_RADIUS + 1];
    UNROLL for (int axis = dims == 3 ? 1 : 2; axis < 3; axis++) {
      load_neighbours(v, now, axis, sy, radius);
      UNROLL for (int k = 1; k <= radius; k++)
        sum[i] = d2_term(sum[i], SPLAT(a->weights[axis][k - 1]), v[radius - k], v[radius + k]);
    }
    sum[i] = leapfrog(load(past), v[radius], load(coefficient), sum[i]);
    now = advance(now, sx);
    past = advance(past, a->view[STEP_NEXT].sx);
    coefficient = advance(coefficient, a->view[STEP_COEFFICIENT].sx);
  }

  UNROLL for (int i = 0; i < planes; i++, next = advance(next, a->view[STEP_NEXT].sx))
    store(next, sum[i], n);
}

/* acoustic_planes updates that many planes of the box, from plane x. */
INLINE void acoustic_planes(const Job *j, const Box *b, int x, const int planes, const int dims,
                            const int radius) {
  for (int y = b->lo[1]; y < b->hi[1]; y++) {
    float *next = ROW(j, STEP_NEXT, b, x, y);
    const float *now = ROW(j, STEP_NOW, b, x, y);
    const float *coefficient = ROW(j, STEP_COEFFICIENT, b, x, y);
    EACH_VECTOR(b, z, n)
      acoustic_vector(&j->args, next + z, now + z, coefficient + z, n, planes, dims, radius);
  }
}

INLINE void acoustic_step_box(const Job *j, const Box *b, const int dims, const int radius) {
  int x = b->lo[0];
  for (; x + PLANES <= b->hi[0]; x += PLANES) acoustic_planes(j, b, x, PLANES, dims, radius);
  for (; x < b->hi[0]; x++) acoustic_planes(j, b, x, 1, dims, radius);
}

SPECIALISE_DIMS(acoustic_step)
