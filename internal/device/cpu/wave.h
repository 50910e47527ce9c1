/* The acoustic stencil. radius, dims and planes are constants once inlined. */

/* next = 2 now - next + gain * laplacian(now), on that many x planes of a vector.
   Neighbouring planes share most of their x stencil, and all of the weights. */
INLINE void update_vector(const Args *a, float *next, const float *now, const float *gain, int n, const int planes, const int dims, const int radius) {
  const long sx = a->view[1].sx, sy = a->view[1].sy;
  T across[PLANES + 2 * MAX_RADIUS] = {0}, sum[PLANES];
  const float *p = walk(now, -radius * sx);
  UNROLL for (int i = 0; i < planes + 2 * radius; i++, p = walk(p, sx)) {
    across[i] = load(p);
    if (i >= 2 * radius) stream(p, dims == 3 ? sy : planes * sx);
    else if (i < planes && dims == 3) soon(p);
  }
  UNROLL for (int i = 0; i < planes; i++) {
    sum[i] = SPLAT(a->centre) * across[i + radius];
    UNROLL for (int k = 1; k <= radius; k++) sum[i] = even_term(sum[i], SPLAT(a->second[0][k - 1]), across[i + radius - k], across[i + radius + k]);
  }
  const float *past = next;
  UNROLL for (int i = 0; i < planes; i++, now = walk(now, sx), past = walk(past, a->view[0].sx), gain = walk(gain, a->view[2].sx)) {
    stream(past, dims == 3 ? a->view[0].sy : planes * a->view[0].sx);
    stream(gain, dims == 3 ? a->view[2].sy : planes * a->view[2].sx);
    if (dims == 3) soon(now + radius * sy);
    T v[2 * MAX_RADIUS + 1];
    UNROLL for (int axis = dims == 3 ? 1 : 2; axis < 3; axis++) {
      neighbours(v, now, axis, sy, radius);
      UNROLL for (int k = 1; k <= radius; k++) sum[i] = even_term(sum[i], SPLAT(a->second[axis][k - 1]), v[radius - k], v[radius + k]);
    }
    sum[i] = leapfrog(load(past), v[radius], load(gain), sum[i]);
  }
  UNROLL for (int i = 0; i < planes; i++, next = walk(next, a->view[0].sx)) store(next, sum[i], n);
}

INLINE void update_planes(const Job *j, const Box *b, int x, const int planes, const int dims, const int radius) {
  for (int y = b->lo[1]; y < b->hi[1]; y++) {
    float *next = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) update_vector(&j->args, next + z, now + z, gain + z, n, planes, dims, radius);
  }
}

INLINE void update_box(const Job *j, const Box *b, const int dims, const int radius) {
  int x = b->lo[0];
  for (; x + PLANES <= b->hi[0]; x += PLANES) update_planes(j, b, x, PLANES, dims, radius);
  for (; x < b->hi[0]; x++) update_planes(j, b, x, 1, dims, radius);
}

SPECIALISE(update, j->dims == 2, 2, 3)
