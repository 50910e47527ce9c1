/* The operation on the lines of gathers, with one thread per cell. kernel.go has its formula. */

KERNEL(gradient, CELL_THREADS) {
  FIND_CELL();
  GLOBAL const int *lines = (GLOBAL const int *)f5 + a.view[5].base;
  const int i = lines[x], j = lines[a.view[5].sx + y];
  if (i < 0 || j < 0) return;
  GLOBAL const float *receiver = f4 + AT(4);
  EACH_AXIS(axis, DIMS) {
    const long stride = STEP(a, 4, axis);
    float slope = 0.0f;
    UNROLL for (int k = 1; k <= RADIUS; k++) slope = odd_term(slope, a.second[axis][k - 1], receiver[-k * stride], receiver[k * stride]);
    GLOBAL float *g = (axis == 0 ? f0 : axis == 1 ? f1 : f2) + CELL(a, axis, i, j, z);
    *g = MAD(f3[AT(3)], slope, *g);
  }
}
