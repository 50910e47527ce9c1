/* Resample interpolates along x or y: to = factor·Σₖ weightₖ·from[first + k].

   Its rows are the few ghost rows of a block, and so are shorter than most vectors. It takes them eight cells at
   a time, in groups of rows that lie side by side and so share their weights. */

typedef float FourCells __attribute__((vector_size(16), aligned(4), may_alias));
typedef float EightCells __attribute__((vector_size(32), aligned(4), may_alias));

/* This is the most rows in a group, and how many rows along y the kernel prefetches ahead. */
enum { RESAMPLE_GROUP = 4, RESAMPLE_AHEAD = 8 };

/* resample_group computes that many rows, of which the first is (x, y). The others follow it across the axis. */
INLINE void resample_group(const Job *j, const Box *b, int x, int y, const int rows, const int axis) {
  const Args *a = &j->args;
  const float *taps = j->buffer[RESAMPLE_TAPS] + CELL(*a, RESAMPLE_TAPS, axis ? y : x, 0, 0);
  const int first = ((const Integer *)taps)[TAPS_FIRST], count = ((const Integer *)taps)[TAPS_COUNT];
  const long along = STRIDE(*a, FROM, axis), across = STRIDE(*a, FROM, !axis);

  for (int z = 0, n = b->hi[2] - b->lo[2]; n > 0; z += 8, n -= 8) {
    const float *from = (axis ? ROW(j, FROM, b, x, first) : ROW(j, FROM, b, first, y)) + z;
    EightCells sums[RESAMPLE_GROUP] = {0};
    for (int k = 0; k < count; k++, from += along)
      UNROLL for (int i = 0; i < rows; i++) sums[i] += taps[TAPS_WEIGHTS + k] * *(const EightCells *)(from + i * across);

    UNROLL for (int i = 0; i < rows; i++) {
      float *to = ROW(j, TO, b, x, y) + i * STRIDE(*a, TO, !axis) + z;
      __builtin_prefetch(to + RESAMPLE_AHEAD * a->view[TO].sy);
      if (axis) __builtin_prefetch(from + i * across + RESAMPLE_AHEAD * along);
      EightCells sum = sums[i];
      if (j->buffer[RESAMPLE_FACTOR])
        sum *= *(const EightCells *)(ROW(j, RESAMPLE_FACTOR, b, x, y) + i * STRIDE(*a, RESAMPLE_FACTOR, !axis) + z);
      if (a->flags & ACCUMULATE) sum += *(const EightCells *)to;
      if (n >= 8) *(EightCells *)to = sum;
      else if (n == 4) *(FourCells *)to = (FourCells){sum[0], sum[1], sum[2], sum[3]};
      else UNROLL for (int cell = 0; cell < 7; cell++) if (cell < n) to[cell] = sum[cell];
    }
  }
}

static void resample(const Job *job, const Box *box) {
  const Job j = *job;
  const Box b = *box;
  for (int x = b.lo[0]; j.args.axis == 0 && x < b.hi[0]; x++) {
    int y = b.lo[1];
    for (; y + RESAMPLE_GROUP <= b.hi[1]; y += RESAMPLE_GROUP) resample_group(&j, &b, x, y, RESAMPLE_GROUP, 0);
    for (; y < b.hi[1]; y++) resample_group(&j, &b, x, y, 1, 0);
  }
  if (j.args.axis == 0) return;
  int x = b.lo[0];
  for (; x + RESAMPLE_GROUP <= b.hi[0]; x += RESAMPLE_GROUP)
    for (int y = b.lo[1]; y < b.hi[1]; y++) resample_group(&j, &b, x, y, RESAMPLE_GROUP, 1);
  for (; x < b.hi[0]; x++)
    for (int y = b.lo[1]; y < b.hi[1]; y++) resample_group(&j, &b, x, y, 1, 1);
}
