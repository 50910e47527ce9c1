/* Sources and receivers. kernel.go describes the tables. */

typedef int32_t __attribute__((may_alias)) Word;

#define TABLE(j, f) ((j)->buffer[f] + (j)->args.view[f].base)

/* A vector wider than a strip reads on into the depths, and stores none of it. */
static void inject(const Job *j, const Box *b) {
  const float *amplitudes = TABLE(j, 2), *entries = TABLE(j, 5), *depths = TABLE(j, 6);
  EACH_ROW(b, x, y) {
    const Word *row = (const Word *)j->buffer[3] + CELL(j->args, 3, x, y, 0);
    float *next = j->buffer[0] + CELL(j->args, 0, x, y, 0);
    const float *gain = j->buffer[1] + CELL(j->args, 1, x, y, 0);
    for (long i = row[0]; i < row[1]; i++) {
      const Word *strip = (const Word *)TABLE(j, 4) + i * STRIP_WORDS;
      const int top = strip[0], end = top + TAPS < b->hi[2] ? top + TAPS : b->hi[2];
      for (int z = top > b->lo[2] ? top : b->lo[2]; z < end; z += LANES) {
        T sum = SPLAT(0);
        for (long e = strip[1]; e < strip[STRIP_WORDS + 1]; e++) {
          const unsigned offset = ((const Word *)entries)[2 * e];
          sum = MAD(SPLAT(amplitudes[POINT_OF(offset)] * entries[2 * e + 1]), load(depths + offset + z - top), sum);
        }
        store(next + z, MAD(load(gain + z), sum, load(next + z)), end - z);
      }
    }
  }
}

static void sample(const Job *j, const Box *b) {
  for (long i = b->lo[0]; i < b->hi[0]; i++) {
    const Word *cell = (const Word *)TABLE(j, 2) + i * PROBE_WORDS, *count = cell + 3;
    const float *weight = TABLE(j, 2) + i * PROBE_WORDS + 6;
    float value = 0;
    for (int z = 0; z < count[2]; z += LANES) {
      T sum = SPLAT(0);
      for (int x = 0; x < count[0]; x++)
        for (int y = 0; y < count[1]; y++) {
          const float *now = j->buffer[1] + CELL(j->args, 1, cell[0] + x, cell[1] + y, cell[2] + z);
          sum = MAD(SPLAT(weight[x] * weight[TAPS + y]), load(now), sum);
        }
      for (int k = 0; k < LANES && z + k < count[2]; k++) value += sum[k] * weight[2 * TAPS + z + k];
    }
    TABLE(j, 0)[i] = value;
  }
}
