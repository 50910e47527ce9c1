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

/* These add to a divergence the flux, or the axial term, that lies offset cells away along an axis. */
INLINE T flux_term(T sum, const Args *a, const int axis, const int offset, T flux, const int radius) {
  if (offset < -radius || offset >= radius) return sum;
  return offset < 0 ? MAD(SPLAT(a->second[axis][-offset - 1]), -flux, sum) : MAD(SPLAT(a->second[axis][offset]), flux, sum);
}
INLINE T axial_term(T sum, const Args *a, const int axis, const int offset, T term, const int radius) {
  if (offset < -radius || offset > radius || !offset) return sum;
  return offset < 0 ? MAD(SPLAT(a->centred[axis][-offset - 1]), -term, sum) : MAD(SPLAT(a->centred[axis][offset - 1]), term, sum);
}

/* Diverge, or with the axial terms Spread. Along x and y a sum takes its terms in the order in which sweep.h finds them. */
INLINE void divergence(const Job *j, const Box *b, const int axial, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) {
    float *next = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) {
      T total = SPLAT(0);
      EACH_AXIS_BACK(axis, dims) {
        const long step = STEP(*a, 3 + axis, axis), dg = STEP(*a, 6, axis), dn = STEP(*a, 7 + axis, axis);
        const float *flux = ROW(j, 3 + axis, b, x, y) + z, *g = ROW(j, 6, b, x, y) + z, *unit = ROW(j, 7 + axis, b, x, y) + z;
        if (axis == 2) {
          total = difference(total, a->second[2], flux - 1, 1, 1, radius);
          if (axial) UNROLL for (int k = 1; k <= radius; k++)
            total = odd_term(total, SPLAT(a->centred[2][k - 1]), load(unit - k) * load(g - k), load(unit + k) * load(g + k));
          continue;
        }
        T sum = SPLAT(0);
        UNROLL for (int k = -radius; k <= radius; k++) {
          if (k < radius) sum = flux_term(sum, a, axis, k, load(flux + k * step), radius);
          if (axial) sum = axial_term(sum, a, axis, k, load(unit + k * dn) * load(g + k * dg), radius);
        }
        total += sum;
      }
      store(next + z, leapfrog(load(next + z), load(now + z), load(gain + z), total), n);
    }
  }
}

INLINE void diverge_box(const Job *j, const Box *b, const int dims, const int radius) { divergence(j, b, 0, dims, radius); }
INLINE void spread_box(const Job *j, const Box *b, const int dims, const int radius) { divergence(j, b, 1, dims, radius); }

INLINE void project_box(const Job *j, const Box *b, const int dims, const int radius) {
  const Args *a = &j->args;
  EACH_ROW(b, x, y) EACH_VECTOR(b, z, n) {
    T along[2] = {SPLAT(0), SPLAT(0)};
    EACH_AXIS(axis, dims) UNROLL for (int u = 0; u < 2; u++) {
      const T slope = difference(SPLAT(0), a->centred[axis], ROW(j, 2 + u, b, x, y) + z, STEP(*a, 2 + u, axis), 0, radius);
      along[u] = MAD(load(ROW(j, 4 + axis, b, x, y) + z), slope, along[u]);
    }
    UNROLL for (int u = 0; u < 2; u++)
      store(ROW(j, u, b, x, y) + z, combine(load(ROW(j, 7 + u, b, x, y) + z), along[0], load(ROW(j, 8 + u, b, x, y) + z), along[1]), n);
  }
}

SPECIALISE(flux, j->dims == 2, 2, 3)
SPECIALISE(diverge, j->dims == 2, 2, 3)
SPECIALISE(project, j->dims == 2, 2, 3)
SPECIALISE(spread, j->dims == 2, 2, 3)

static void mirror(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *f = j->buffer[0] + CELL(j->args, 0, x, y, 0);
    for (int z = b->lo[2]; z < b->hi[2]; z++) f[z] = j->args.first[0] * f[j->args.stride - z];
  }
}
