/* The passes for density, anisotropy and a free surface, with one thread per cell.
   kernel.go has their formulas. */

/* This cell of the one of three fields, numbered from first, that belongs to an axis. */
#define AXIAL(axis, first, fx, fy, fz) (((axis) == 0 ? fx : (axis) == 1 ? fy : fz) + AT((first) + (axis)))

/* Adds to sum the pairs of a first difference: centred on p if shift is 0, and half a cell beyond it if 1. */
#define DIFFERENCE(sum, weights, p, step, shift) \
  UNROLL for (int k = 1; k <= RADIUS; k++) sum = odd_term(sum, (weights)[k - 1], (p)[((shift) - k) * (step)], (p)[k * (step)])

#define DIVERGENCE(sum, axis) \
  const int stride = STEP(a, 3 + axis, axis); \
  DIFFERENCE(sum, a.second[axis], AXIAL(axis, 3, f3, f4, f5) - stride, stride, 1)

KERNEL(flux, CELL_THREADS) {
  FIND_CELL();
  float f[3];
  EACH_AXIS(axis, DIMS) {
    float d = 0.0f;
    DIFFERENCE(d, a.second[axis], f3 + AT(3), STEP(a, 3, axis), 1);
    f[axis] = half_cell(f4[AT(4)], f4[AT(4) + STEP(a, 4, axis)], d);
  }
  EACH_AXIS(axis, DIMS) *AXIAL(axis, 0, f0, f1, f2) = f[axis];
}

KERNEL(diverge, CELL_THREADS) {
  FIND_CELL();
  float sum = 0.0f;
  EACH_AXIS_BACK(axis, DIMS) { DIVERGENCE(sum, axis); }
  f0[AT(0)] = leapfrog(f0[AT(0)], f1[AT(1)], f2[AT(2)], sum);
}

/* Adds to sum a field's derivative along the symmetry axis. */
#define ALONG_AXIS(sum, i) \
  EACH_AXIS(axis, DIMS) { \
    float d = 0.0f; \
    DIFFERENCE(d, a.centred[axis], f##i + AT(i), STEP(a, i, axis), 0); \
    sum = MAD(*AXIAL(axis, 4, f4, f5, f6), d, sum); \
  }

KERNEL(project, CELL_THREADS) {
  FIND_CELL();
  float p = 0.0f, m = 0.0f;
  ALONG_AXIS(p, 2);
  ALONG_AXIS(m, 3);
  const float alpha = f7[AT(7)], beta = f8[AT(8)], gamma = f9[AT(9)];
  f0[AT(0)] = combine(alpha, p, beta, m);
  f1[AT(1)] = combine(beta, p, gamma, m);
}

/* AMD's cards have too few scalar registers for all of a stencil's weights and offsets at once. */
#ifdef __AMDGCN__
#define PARTLY _Pragma("unroll 2")
#else
#define PARTLY UNROLL
#endif

KERNEL(spread, CELL_THREADS) {
  FIND_CELL();
  GLOBAL const float *g = f6 + AT(6);
  float sum = 0.0f;
  EACH_AXIS_BACK(axis, DIMS) {
    DIVERGENCE(sum, axis);
    GLOBAL const float *n = AXIAL(axis, 7, f7, f8, f9);
    const int dg = STEP(a, 6, axis), dn = STEP(a, 7 + axis, axis);
    PARTLY for (int k = 1; k <= RADIUS; k++) sum = odd_term(sum, a.centred[axis][k - 1], n[-k * dn] * g[-k * dg], n[k * dn] * g[k * dg]);
  }
  f0[AT(0)] = leapfrog(f0[AT(0)], f1[AT(1)], f2[AT(2)], sum);
}

KERNEL(mirror, CELL_THREADS) {
  FIND_CELL();
  f0[AT(0)] = a.first[0] * f0[CELL(a, 0, x, y, a.stride - z)];
}
