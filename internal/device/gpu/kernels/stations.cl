/* These kernels inject sources and sample receivers. A station lies between the cells, and is tied
   to those around it by TAPS weights along each axis. arguments.go describes the tables. */

/* Inject: next += (v·dt)²·Σ amplitude·horizontal weight·vertical weight, over a strip's sources.

   A row has TAPS threads, and each takes the cell z of every strip in the row. The kernel assumes
   that strips do not overlap, so it needs no atomic operations. */
KERNEL(inject, CELL_THREADS) {
  LOCATE(0, TAPS, 1);
  GLOBAL const int *row_strips = (GLOBAL const int *)BUFFER(INJECT_ROWS) + CELL(a, INJECT_ROWS, x, y, 0);
  GLOBAL const float *amplitudes = TABLE(INJECT_AMPLITUDES);
  GLOBAL const float *entries = TABLE(INJECT_ENTRIES);
  GLOBAL const float *depths = TABLE(INJECT_DEPTHS);
  for (long i = row_strips[0]; i < row_strips[1]; i++) {
    GLOBAL const int *strip =
        (GLOBAL const int *)BUFFER(INJECT_STRIPS) + a.view[INJECT_STRIPS].base + i * STRIP_WORDS;
    const int depth = strip[STRIP_TOP] + z;
    if (depth < a.lo[2] || depth >= a.hi[2]) continue;
    float sum = 0.0f;
    for (long e = strip[STRIP_FIRST_ENTRY]; e < strip[STRIP_WORDS + STRIP_FIRST_ENTRY]; e++) {
      const int offset = AS_INT(entries[ENTRY_WORDS * e + ENTRY_OFFSET]);
      sum = MAD(amplitudes[SOURCE_OF(offset)] * entries[ENTRY_WORDS * e + ENTRY_WEIGHT],
                depths[offset + z], sum);
    }
    BUFFER(INJECT_NEXT)[CELL(a, INJECT_NEXT, x, y, depth)] =
        MAD(BUFFER(INJECT_COEFFICIENT)[CELL(a, INJECT_COEFFICIENT, x, y, depth)], sum,
            BUFFER(INJECT_NEXT)[CELL(a, INJECT_NEXT, x, y, depth)]);
  }
}

/* Sample: value = Σ wx·wy·wz·now, over the cells of a receiver's probe.

   The box counts receivers along x, and a thread takes one. A probe lists only cells that the
   field has. */
KERNEL(sample, CELL_THREADS) {
  const long i = a.lo[0] + THREAD_NUMBER;
  if (i >= a.hi[0]) return;
  GLOBAL const float *probe = TABLE(SAMPLE_PROBES) + i * PROBE_WORDS;
  GLOBAL const float *weight = probe + PROBE_WEIGHTS;
  GLOBAL const int *first = (GLOBAL const int *)probe + PROBE_FIRST;
  GLOBAL const int *count = (GLOBAL const int *)probe + PROBE_COUNT;
  float value = 0.0f;
  for (int x = 0; x < count[0]; x++)
    for (int y = 0; y < count[1]; y++) {
      GLOBAL const float *now =
          BUFFER(SAMPLE_NOW) + CELL(a, SAMPLE_NOW, first[0] + x, first[1] + y, first[2]);
      float sum = 0.0f;
      for (int z = 0; z < count[2]; z++) sum = MAD(weight[2 * TAPS + z], now[z], sum);
      value = MAD(weight[x] * weight[TAPS + y], sum, value);
    }
  BUFFER(SAMPLE_VALUES)[a.view[SAMPLE_VALUES].base + i] = value;
}
