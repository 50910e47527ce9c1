/* The passes for density, anisotropy and a free surface. kernel.go has their formulas. */

/* Adds to sum the pairs of a first difference: centred on p if shift is 0, and half a cell beyond it if 1. */
INLINE T difference(T sum, const float *weights, const float *p, long step, const int shift, const int radius) {
  UNROLL for (int k = 1; k <= radius; k++) sum = odd_term(sum, SPLAT(weights[k - 1]), load(p + (shift - k) * step), load(p + k * step));
  return sum;
}

INLINE void flux_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    const float *now = ROW(j, 3, b, x, y), *stiffness = ROW(j, 4, b, x, y);
    EACH_VECTOR(b, z, n) EACH_AXIS(axis, dims) {
      const T slope = difference(SPLAT(0), a->second[axis], now + z, STEP(*a, 3, axis), 1, radius);
      store(ROW(j, axis, b, x, y) + z, half_cell(load(stiffness + z), load(stiffness + z + STEP(*a, 4, axis)), slope), n);
    }
  }
}

INLINE void diverge_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    float *next = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) {
      T sum = SPLAT(0);
      EACH_AXIS(axis, dims) {
        const long step = STEP(*a, 3 + axis, axis);
        sum = difference(sum, a->second[axis], ROW(j, 3 + axis, b, x, y) + z - step, step, 1, radius);
      }
      store(next + z, leapfrog(load(next + z), load(now + z), load(gain + z), sum), n);
    }
  }
}

INLINE void project_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    float *g = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y);
    EACH_VECTOR(b, z, n) {
      T sum = SPLAT(0);
      EACH_AXIS(axis, dims) {
        const T slope = difference(SPLAT(0), a->second[axis], now + z, STEP(*a, 1, axis), 0, radius);
        sum = MAD(load(ROW(j, 2 + axis, b, x, y) + z), slope, sum);
      }
      store(g + z, sum, n);
    }
  }
}

INLINE void spread_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    float *next = ROW(j, 0, b, x, y);
    const float *gain = ROW(j, 1, b, x, y), *g = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) {
      T sum = SPLAT(0);
      EACH_AXIS(axis, dims) {
        const float *axial = ROW(j, 3 + axis, b, x, y) + z;
        const long step = STEP(*a, 2, axis), axial_step = STEP(*a, 3 + axis, axis);
        UNROLL for (int k = 1; k <= radius; k++)
          sum = odd_term(sum, SPLAT(a->second[axis][k - 1]), load(axial - k * axial_step) * load(g + z - k * step),
                         load(axial + k * axial_step) * load(g + z + k * step));
      }
      store(next + z, MAD(load(gain + z), sum, load(next + z)), n);
    }
  }
}

SPECIALISE(flux, j->dims == 2, 2, 3)
SPECIALISE(diverge, j->dims == 2, 2, 3)
SPECIALISE(project, j->dims == 2, 2, 3)
SPECIALISE(spread, j->dims == 2, 2, 3)

static void mix(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *first = ROW(j, 0, b, x, y), *second = ROW(j, 1, b, x, y);
    const float *alpha = ROW(j, 2, b, x, y), *beta = ROW(j, 3, b, x, y), *gamma = ROW(j, 4, b, x, y);
    EACH_VECTOR(b, z, n) {
      const T g = load(first + z), h = load(second + z);
      store(first + z, combine(load(alpha + z), g, load(beta + z), h), n);
      store(second + z, combine(load(beta + z), g, load(gamma + z), h), n);
    }
  }
}

static void mirror(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *f = j->buffer[0] + CELL(j->args, 0, x, y, 0);
    for (int z = b->lo[2]; z < b->hi[2]; z++) f[z] = j->args.first[0] * f[j->args.stride - z];
  }
}
