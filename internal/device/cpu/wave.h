/* The stencils. radius, dims and planes are constants once inlined. */

/* next = 2 now - next + gain * laplacian(now), on that many x planes from x.
   Neighbouring planes share most of their x stencil, and all of the weights. */
INLINE void update_planes(const Job *j, const Box *b, int x, const int planes, const int dims, const int radius) {
  const Args *a = &j->args;
  const long sx = a->view[1].sx, sy = a->view[1].sy, next_sx = a->view[0].sx, gain_sx = a->view[2].sx;
  for (int y = b->lo[1]; y < b->hi[1]; y++) {
    float *next = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) {
      const float *p = now + z;
      T sum[PLANES];
      /* The next row of each stream that comes from memory: there are too many for the hardware to follow. */
      if (dims == 3 && planes > 1) UNROLL for (int i = 0; i < planes; i++) {
        __builtin_prefetch(p + (radius + i) * sx + sy, 0, 2);
        __builtin_prefetch(next + i * next_sx + z + a->view[0].sy, 0, 2);
        __builtin_prefetch(gain + i * gain_sx + z + a->view[2].sy, 0, 2);
      }
      UNROLL for (int i = 0; i < planes; i++) sum[i] = SPLAT(a->centre) * load(p + i * sx);
      UNROLL for (int axis = 0; axis < dims - 1; axis++) {
        const long step = axis == 0 ? sx : sy;
        UNROLL for (int k = 1; k <= radius; k++) {
          const T weight = SPLAT(a->second[axis][k - 1]);
          UNROLL for (int i = 0; i < planes; i++)
            sum[i] = even_term(sum[i], weight, load(p + i * sx - k * step), load(p + i * sx + k * step));
        }
      }
      UNROLL for (int i = 0; i < planes; i++) {
        T v[2 * MAX_RADIUS + 1];
        neighbours(v, p + i * sx, 2, 1, radius);
        UNROLL for (int k = 1; k <= radius; k++) sum[i] = even_term(sum[i], SPLAT(a->second[2][k - 1]), v[radius - k], v[radius + k]);
        sum[i] = leapfrog(load(next + i * next_sx + z), v[radius], load(gain + i * gain_sx + z), sum[i]);
      }
      UNROLL for (int i = 0; i < planes; i++) store(next + i * next_sx + z, sum[i], n);
    }
  }
}

INLINE void update_box(const Job *j, const Box *b, const int dims, const int radius) {
  int x = b->lo[0];
  for (; x + PLANES <= b->hi[0]; x += PLANES) update_planes(j, b, x, PLANES, dims, radius);
  for (; x < b->hi[0]; x++) update_planes(j, b, x, 1, dims, radius);
}

INLINE T first_difference(const Args *a, const float *p, long step, const int radius) {
  T sum = SPLAT(0);
  UNROLL for (int k = 1; k <= radius; k++) sum = odd_term(sum, SPLAT(a->first[k - 1]), load(p - k * step), load(p + k * step));
  return sum;
}

INLINE T second_difference(const Args *a, const float *p, long step, const int radius) {
  T sum = SPLAT(a->centre) * load(p);
  UNROLL for (int k = 1; k <= radius; k++)
    sum = even_term(sum, SPLAT(a->second[0][k - 1]), load(p - k * step), load(p + k * step));
  return sum;
}

/* Advances a layer's memory at the cells from (x, y, z), with the profile in field f. */
INLINE T damp(const Job *j, int f, T memory, T input, int x, int y, int z, const int vertical) {
  const float *a = j->buffer[f] + j->args.view[f].base + (vertical ? z : j->args.axis == 0 ? x : y);
  const float *b = a + j->args.view[f].sx;
  return vertical ? remember(memory, load(a), load(b), input) : remember(memory, SPLAT(*a), SPLAT(*b), input);
}

INLINE void slope_box(const Job *j, const Box *b, const int vertical, const int radius) {
  const long step = vertical ? 1 : ALONG(j->args, 1);
  EACH_ROW(b, x, y) {
    float *psi = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y);
    EACH_VECTOR(b, z, n) {
      const T slope = first_difference(&j->args, now + z, step, radius);
      store(psi + z, damp(j, 2, load(psi + z), slope, x, y, b->lo[2] + z, vertical), n);
    }
  }
}

INLINE void absorb_box(const Job *j, const Box *b, const int vertical, const int radius) {
  const long step = vertical ? 1 : ALONG(j->args, 1), psi_step = vertical ? 1 : ALONG(j->args, 3);
  EACH_ROW(b, x, y) {
    float *next = ROW(j, 0, b, x, y), *zeta = ROW(j, 4, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y), *psi = ROW(j, 3, b, x, y);
    EACH_VECTOR(b, z, n) {
      const T dpsi = first_difference(&j->args, psi + z, psi_step, radius);
      const T curve = second_difference(&j->args, now + z, step, radius) + dpsi;
      const T memory = damp(j, 5, load(zeta + z), curve, x, y, b->lo[2] + z, vertical);
      const T value = MAD(load(gain + z), dpsi + memory, load(next + z));
      store(zeta + z, memory, n);
      store(next + z, value, n);
    }
  }
}

SPECIALISE(update, j->dims == 2, 2, 3)
SPECIALISE(slope, j->args.axis == 2, 1, 0)
SPECIALISE(absorb, j->args.axis == 2, 1, 0)
