/* The operation on the lines of gathers. kernel.go has its formula. */

INLINE void gradient_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  const int32_t *lines = (const int32_t *)j->buffer[5] + a->view[5].base;
  for (int x = b->lo[0]; x < b->hi[0]; x++)
    for (int y = b->lo[1]; y < b->hi[1] && lines[x] >= 0; y++) {
      if (lines[a->view[5].sx + y] < 0) continue;
      const float *source = ROW(j, 3, b, x, y), *receiver = ROW(j, 4, b, x, y);
      EACH_AXIS(axis, dims) {
        float *g = ROW(j, axis, b, lines[x], lines[a->view[5].sx + y]);
        const long step = STEP(*a, 4, axis);
        EACH_VECTOR(b, z, n) {
          T slope = SPLAT(0);
          UNROLL for (int k = 1; k <= radius; k++)
            slope = odd_term(slope, SPLAT(a->second[axis][k - 1]), load(receiver + z - k * step), load(receiver + z + k * step));
          store(g + z, MAD(load(source + z), slope, load(g + z)), n);
        }
      }
    }
}

SPECIALISE(gradient, j->dims == 2, 2, 3)
