/* Operations without a stencil. */

static void zero(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *f = ROW(j, 0, b, x, y);
    EACH_VECTOR(b, z, n) store(f + z, SPLAT(0), n);
  }
}

static void copy(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *to = ROW(j, 0, b, x, y);
    const float *from = ROW(j, 1, b, x, y);
    EACH_VECTOR(b, z, n) store(to + z, load(from + z), n);
  }
}

static void blend(const Job *j, const Box *b) {
  const long stride = j->args.stride;
  T taps[TAPS];
  UNROLL for (int k = 0; k < TAPS; k++) taps[k] = SPLAT(j->args.first[k]);
  EACH_ROW(b, x, y) {
    float *to = ROW(j, 0, b, x, y);
    const float *from = ROW(j, 1, b, x, y);
    EACH_VECTOR(b, z, n) {
      T sum = SPLAT(0);
      UNROLL for (int k = 0; k < TAPS; k++) sum = MAD(taps[k], load(from + k * stride + z), sum);
      store(to + z, sum, n);
    }
  }
}

/* Triad and Correlate. */
static void triad(const Job *j, const Box *b) {
  EACH_ROW(b, x, y) {
    float *next = ROW(j, 0, b, x, y);
    const float *now = ROW(j, 1, b, x, y), *gain = ROW(j, 2, b, x, y);
    EACH_VECTOR(b, z, n) store(next + z, MAD(load(gain + z), load(now + z), load(next + z)), n);
  }
}

/* The fixed-length loops of the next two are written for the auto-vectoriser. */

typedef union {
  float value[BLOCK];
  int32_t bits[BLOCK];
} Block;

INLINE void pack_block(float *coded, Block v) {
  union {
    float value;
    int32_t bits;
  } peak = {0};
  for (int k = 0; k < BLOCK; k++) {
    const int32_t size = v.bits[k] & 0x7fffffff; /* magnitudes order as their bits do */
    peak.bits = size > peak.bits ? size : peak.bits;
  }
  const float gain = PACK_GAIN(peak.value);
  int16_t pairs[BLOCK];
  for (int k = 0; k < BLOCK; k++) v.value[k] = v.value[k] * gain + 0x1.8p23f; /* rounds into the low bits */
  for (int k = 0; k < BLOCK; k++) pairs[k] = (int16_t)v.bits[k];
  coded[0] = PACK_SCALE(peak.value);
  __builtin_memcpy(coded + 1, pairs, sizeof pairs);
}

INLINE Block unpack_block(const float *coded) {
  Block v;
  int16_t pairs[BLOCK];
  __builtin_memcpy(pairs, coded + 1, sizeof pairs);
  for (int k = 0; k < BLOCK; k++) v.value[k] = coded[0] * pairs[k];
  return v;
}

/* Packs field 1 into field 0, or unpacks field 1 into field 0. */
INLINE void code(const Job *j, const Box *b, const int packing) {
  const int lo = b->lo[2], hi = b->hi[2];
  EACH_ROW(b, x, y) {
    float *cells = j->buffer[packing] + CELL(j->args, packing, x, y, 0);
    float *coded = j->buffer[!packing] + CELL(j->args, !packing, x, y, lo / BLOCK * BLOCK_WORDS);
    for (int z = lo / BLOCK * BLOCK; z < hi; z += BLOCK, coded += BLOCK_WORDS) {
      const int first = z < lo ? lo - z : 0, end = hi - z < BLOCK ? hi - z : BLOCK;
      Block v = packing ? (Block){{0}} : unpack_block(coded);
      float *to = packing ? v.value : cells + z, *from = packing ? cells + z : v.value;
      if (end - first == BLOCK) __builtin_memcpy(to, from, sizeof v);
      else __builtin_memcpy(to + first, from + first, sizeof(float) * (end - first));
      if (packing) pack_block(coded, v);
    }
  }
}

static void pack(const Job *j, const Box *b) { code(j, b, 1); }
static void unpack(const Job *j, const Box *b) { code(j, b, 0); }
