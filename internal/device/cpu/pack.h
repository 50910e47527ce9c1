/* Pack and Unpack compress a snapshot to 16 bits a cell, with one scale for each BLOCK cells:

     scale = max |value| / 32767
     integer = round(value / scale)

   A packed block is the float scale and then the integers. The loops assume that z is not negative.
   Pack counts the cells of a block that lie outside its box as zero, so no other box may share
   the block. The loops of fixed length are written for the compiler to vectorise. */

typedef union {
  float value[BLOCK];
  int32_t bits[BLOCK];
} Block;

INLINE void pack_block(float *packed, Block v) {
  union {
    float value;
    int32_t bits;
  } peak = {0};
  for (int k = 0; k < BLOCK; k++) {
    /* Without their signs, floats have the same order as their bits. */
    const int32_t magnitude = v.bits[k] & 0x7fffffff;
    peak.bits = magnitude > peak.bits ? magnitude : peak.bits;
  }
  const float factor = PACK_FACTOR(peak.value);
  int16_t integers[BLOCK];
  /* Adding 1.5·2²³ rounds a value to an integer, and leaves that in the float's low bits. */
  for (int k = 0; k < BLOCK; k++) v.value[k] = v.value[k] * factor + 0x1.8p23f;
  for (int k = 0; k < BLOCK; k++) integers[k] = (int16_t)v.bits[k];
  packed[0] = PACK_SCALE(peak.value);
  __builtin_memcpy(packed + 1, integers, sizeof integers);
}

INLINE Block unpack_block(const float *packed) {
  Block v;
  int16_t integers[BLOCK];
  __builtin_memcpy(integers, packed + 1, sizeof integers);
  for (int k = 0; k < BLOCK; k++) v.value[k] = packed[0] * integers[k];
  return v;
}

INLINE void pack_or_unpack(const Job *j, const Box *b, const int packing) {
  const int cells_field = packing ? FROM : TO;
  const int packed_field = packing ? TO : FROM;
  const int lo = b->lo[2];
  const int hi = b->hi[2];
  EACH_ROW(b, x, y) {
    float *cells = j->buffer[cells_field] + CELL(j->args, cells_field, x, y, 0);
    float *packed =
        j->buffer[packed_field] + CELL(j->args, packed_field, x, y, lo / BLOCK * BLOCK_WORDS);
    for (int z = lo / BLOCK * BLOCK; z < hi; z += BLOCK, packed += BLOCK_WORDS) {
      /* The cells of this block from first up to end lie in the box. */
      const int first = z < lo ? lo - z : 0;
      const int end = hi - z < BLOCK ? hi - z : BLOCK;
      Block v = packing ? (Block){{0}} : unpack_block(packed);
      float *to = packing ? v.value : cells + z;
      float *from = packing ? cells + z : v.value;
      if (end - first == BLOCK) __builtin_memcpy(to, from, sizeof v); /* This needs no call. */
      else __builtin_memcpy(to + first, from + first, sizeof(float) * (end - first));
      if (packing) pack_block(packed, v);
    }
  }
}

static void pack(const Job *j, const Box *b) { pack_or_unpack(j, b, 1); }
static void unpack(const Job *j, const Box *b) { pack_or_unpack(j, b, 0); }
