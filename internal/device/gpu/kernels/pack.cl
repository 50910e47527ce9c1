/* Pack and Unpack compress a snapshot to 16 bits a cell, with one scale for each BLOCK cells:

     scale = max |value| / 32767
     integer = round(value / scale)

   A packed block is the float scale and then the integers, two to a word with the first in the low
   bits. The kernels assume that z is not negative. */

/* A thread packs one block, and its z counts blocks. Cells outside the box count as zero. */
KERNEL(pack, CELL_THREADS) {
  LOCATE(a.lo[2] / BLOCK, (a.hi[2] + BLOCK - 1) / BLOCK, 1);
  float v[BLOCK];
  float peak = 0.0f;
  UNROLL for (int k = 0; k < BLOCK; k++) {
    const int depth = z * BLOCK + k;
    v[k] = depth >= a.lo[2] && depth < a.hi[2] ? BUFFER(FROM)[CELL(a, FROM, x, y, depth)] : 0.0f;
    peak = fmax(peak, fabs(v[k]));
  }
  const float factor = PACK_FACTOR(peak);
  GLOBAL float *packed = BUFFER(TO) + CELL(a, TO, x, y, z * BLOCK_WORDS);
  packed[0] = PACK_SCALE(peak);
  GLOBAL unsigned *words = (GLOBAL unsigned *)packed + 1;
  UNROLL for (int w = 0; w < BLOCK / 4; w++) {
    unsigned n[4];
    UNROLL for (int k = 0; k < 4; k++) n[k] = (unsigned)(int)rint(v[4 * w + k] * factor);
    words[2 * w] = (n[0] & 65535u) | n[1] << 16;
    words[2 * w + 1] = (n[2] & 65535u) | n[3] << 16;
  }
}

/* A thread unpacks one cell. It shifts the integer to the top of a word and back, to extend its sign. */
KERNEL(unpack, CELL_THREADS) {
  LOCATE_CELL();
  GLOBAL const float *packed = BUFFER(FROM) + CELL(a, FROM, x, y, z / BLOCK * BLOCK_WORDS);
  const int bit = z % BLOCK * PACKED_BITS;
  const float scale = packed[0];
  const unsigned word = ((GLOBAL const unsigned *)packed)[1 + bit / 32];
  VALUE(TO) = scale * (float)((int)(word << (16 - bit % 32)) >> 16);
}
