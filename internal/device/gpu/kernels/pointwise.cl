/* These operations have no stencil, so their fields need no halo. */

/* Zero: to = 0. */
KERNEL(zero, CELL_THREADS) {
  LOCATE_CELL();
  VALUE(TO) = 0.0f;
}

/* Copy: to = from. */
KERNEL(copy, CELL_THREADS) {
  LOCATE_CELL();
  VALUE(TO) = VALUE(FROM);
}

/* Interpolate: to = Σₖ taps[k]·from[k·stride].
   The TAPS time levels have one layout, and lie stride words apart in one buffer. */
KERNEL(interpolate, CELL_THREADS) {
  LOCATE_CELL();
  float sum = 0.0f;
  UNROLL for (int k = 0; k < TAPS; k++)
    sum = MAD(a.taps[k], BUFFER(FROM)[WORD(FROM) + k * a.stride], sum);
  VALUE(TO) = sum;
}

/* Mirror: to(z) = sign·to(stride − z), with the sign in taps[0].
   The box is the halo above a free surface, and the cells that it reads lie below it. */
KERNEL(mirror, CELL_THREADS) {
  LOCATE_CELL();
  VALUE(TO) = a.taps[0] * BUFFER(TO)[CELL(a, TO, x, y, a.stride - z)];
}

/* Resample: to = factor·Σₖ weightₖ·from[first + k], along x or y. */
KERNEL(resample, CELL_THREADS) {
  LOCATE_CELL();
  GLOBAL const float *taps = BUFFER(RESAMPLE_TAPS) + CELL(a, RESAMPLE_TAPS, a.axis ? y : x, 0, 0);
  const int first = AS_INT(taps[TAPS_FIRST]), count = AS_INT(taps[TAPS_COUNT]);
  GLOBAL const float *from = BUFFER(FROM) + CELL(a, FROM, a.axis ? x : first, a.axis ? first : y, z);
  float sum = 0.0f;
  for (int k = 0; k < count; k++) sum = MAD(taps[TAPS_WEIGHTS + k], from[k * NORMAL_STRIDE(a, FROM)], sum);
  if (HAS(RESAMPLE_FACTOR)) sum *= VALUE(RESAMPLE_FACTOR);
  VALUE(TO) = a.flags & ACCUMULATE ? sum + VALUE(TO) : sum;
}

/* Triad: next += c·now. A thread has a quad, as in AcousticStep, so the layouts must be Padded. */
KERNEL(triad, CELL_THREADS) {
  LOCATE_QUAD();
  const float4 next = QUAD(ADDRESS(STEP_NEXT));
  const float4 now = QUAD(ADDRESS(STEP_NOW));
  const float4 c = QUAD(ADDRESS(STEP_COEFFICIENT));
  store_quad(ADDRESS(STEP_NEXT),
             FLOAT4(MAD(c.x, now.x, next.x), MAD(c.y, now.y, next.y), MAD(c.z, now.z, next.z),
                    MAD(c.w, now.w, next.w)),
             a.lo[2] - z, a.hi[2] - z);
}
