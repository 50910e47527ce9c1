/* The passes for density, anisotropy and a free surface, with one thread per cell.
   kernel.go has their formulas. */

#define EACH_AXIS(axis) UNROLL for (int axis = 0; axis < 3; axis += DIMS == 2 ? 2 : 1)

/* This cell of the one of three fields, numbered from first, that belongs to an axis. */
#define AXIAL(axis, first, fx, fy, fz) (((axis) == 0 ? fx : (axis) == 1 ? fy : fz) + AT((first) + (axis)))

/* Adds to sum the pairs of a first difference: centred on p if shift is 0, and half a cell beyond it if 1. */
#define DIFFERENCE(sum, axis, p, step, shift) \
  UNROLL for (int k = 1; k <= RADIUS; k++) sum = odd_term(sum, a.second[axis][k - 1], (p)[((shift) - k) * (step)], (p)[k * (step)])

KERNEL(flux, CELL_THREADS) {
  FIND_CELL();
  float f[3];
  EACH_AXIS(axis) {
    float d = 0.0f;
    DIFFERENCE(d, axis, f3 + AT(3), STEP(a, 3, axis), 1);
    f[axis] = half_cell(f4[AT(4)], f4[AT(4) + STEP(a, 4, axis)], d);
  }
  EACH_AXIS(axis) *AXIAL(axis, 0, f0, f1, f2) = f[axis];
}

KERNEL(diverge, CELL_THREADS) {
  FIND_CELL();
  float sum = 0.0f;
  EACH_AXIS(axis) {
    const long stride = STEP(a, 3 + axis, axis);
    DIFFERENCE(sum, axis, AXIAL(axis, 3, f3, f4, f5) - stride, stride, 1);
  }
  f0[AT(0)] = leapfrog(f0[AT(0)], f1[AT(1)], f2[AT(2)], sum);
}

KERNEL(project, CELL_THREADS) {
  FIND_CELL();
  float sum = 0.0f;
  EACH_AXIS(axis) {
    float d = 0.0f;
    DIFFERENCE(d, axis, f1 + AT(1), STEP(a, 1, axis), 0);
    sum = MAD(*AXIAL(axis, 2, f2, f3, f4), d, sum);
  }
  f0[AT(0)] = sum;
}

KERNEL(mix_pair, CELL_THREADS) {
  FIND_CELL();
  const float g = f0[AT(0)], h = f1[AT(1)], alpha = f2[AT(2)], beta = f3[AT(3)], gamma = f4[AT(4)];
  f0[AT(0)] = combine(alpha, g, beta, h);
  f1[AT(1)] = combine(beta, g, gamma, h);
}

KERNEL(spread, CELL_THREADS) {
  FIND_CELL();
  GLOBAL const float *g = f2 + AT(2);
  float sum = 0.0f;
  EACH_AXIS(axis) {
    GLOBAL const float *n = AXIAL(axis, 3, f3, f4, f5);
    const long dg = STEP(a, 2, axis), dn = STEP(a, 3 + axis, axis);
    UNROLL for (int k = 1; k <= RADIUS; k++) sum = odd_term(sum, a.second[axis][k - 1], n[-k * dn] * g[-k * dg], n[k * dn] * g[k * dg]);
  }
  f0[AT(0)] = MAD(f1[AT(1)], sum, f0[AT(0)]);
}

KERNEL(mirror, CELL_THREADS) {
  FIND_CELL();
  f0[AT(0)] = a.first[0] * f0[CELL(a, 0, x, y, a.stride - z)];
}
