/* Operations with one thread per cell, or per block or probe.
   Threads run through the box in memory order, so thin layers fill a group too. */

#define ITEM ((unsigned)GROUP * CELL_THREADS + THREAD)

/* Declares this thread's x, y and z, with z / scale in [first, end); threads past the box return. */
#define FIND(first, end, scale) \
  const unsigned nz = (end) - (first), ny = a.hi[1] - a.lo[1], row = ITEM / nz; \
  const int x = a.lo[0] + row / ny, y = a.lo[1] + row % ny, z = ((first) + (int)(ITEM % nz)) * (scale); \
  if (x >= a.hi[0]) return
#define FIND_CELL() FIND(a.lo[2], a.hi[2], 1)
#define FIND_QUAD() FIND(a.lo[2] >> 2, (a.hi[2] + 3) >> 2, 4)

#define AT(f) CELL(a, f, x, y, z)
#define PROFILE(f, which) (a.view[f].base + (which) * a.view[f].sx + (a.axis == 0 ? x : a.axis == 1 ? y : z))

#define FIRST_DIFFERENCE(sum, p, step) \
  float sum = 0.0f; \
  UNROLL for (int k = 1; k <= RADIUS; k++) sum = odd_term(sum, a.first[k - 1], (p)[-k * (step)], (p)[k * (step)])

KERNEL(slope, CELL_THREADS) {
  FIND_CELL();
  FIRST_DIFFERENCE(d, f1 + AT(1), ALONG(a, 1));
  f0[AT(0)] = remember(f0[AT(0)], f2[PROFILE(2, 0)], f2[PROFILE(2, 1)], d);
}

KERNEL(absorb, CELL_THREADS) {
  FIND_CELL();
  FIRST_DIFFERENCE(dpsi, f3 + AT(3), ALONG(a, 3));
  GLOBAL const float *now = f1 + AT(1);
  float curve = a.centre * now[0];
  UNROLL for (int k = 1; k <= RADIUS; k++) curve = even_term(curve, a.second[0][k - 1], now[-k * ALONG(a, 1)], now[k * ALONG(a, 1)]);
  const float zeta = remember(f4[AT(4)], f5[PROFILE(5, 0)], f5[PROFILE(5, 1)], curve + dpsi);
  const float next = MAD(f2[AT(2)], dpsi + zeta, f0[AT(0)]);
  f4[AT(4)] = zeta;
  f0[AT(0)] = next;
}

KERNEL(zero, CELL_THREADS) {
  FIND_CELL();
  f0[AT(0)] = 0.0f;
}

KERNEL(copy, CELL_THREADS) {
  FIND_CELL();
  f0[AT(0)] = f1[AT(1)];
}

KERNEL(blend, CELL_THREADS) {
  FIND_CELL();
  float sum = 0.0f;
  UNROLL for (int k = 0; k < TAPS; k++) sum = MAD(a.first[k], f1[AT(1) + k * a.stride], sum);
  f0[AT(0)] = sum;
}

KERNEL(correlate, CELL_THREADS) {
  FIND_CELL();
  f0[AT(0)] = MAD(f1[AT(1)], f2[AT(2)], f0[AT(0)]);
}

KERNEL(triad, CELL_THREADS) {
  FIND_QUAD();
  const float4 n = QUAD(f0 + AT(0)), p = QUAD(f1 + AT(1)), g = QUAD(f2 + AT(2));
  store(f0 + AT(0), FOUR(MAD(g.x, p.x, n.x), MAD(g.y, p.y, n.y), MAD(g.z, p.z, n.z), MAD(g.w, p.w, n.w)), a.lo[2] - z, a.hi[2] - z);
}

KERNEL(pack, CELL_THREADS) {
  FIND(a.lo[2] / BLOCK, (a.hi[2] + BLOCK - 1) / BLOCK, 1);
  float v[BLOCK], peak = 0.0f;
  UNROLL for (int k = 0; k < BLOCK; k++) {
    const int depth = z * BLOCK + k;
    v[k] = depth >= a.lo[2] && depth < a.hi[2] ? f1[CELL(a, 1, x, y, depth)] : 0.0f;
    peak = fmax(peak, fabs(v[k]));
  }
  const float gain = PACK_GAIN(peak);
  GLOBAL float *coded = f0 + CELL(a, 0, x, y, z * BLOCK_WORDS);
  coded[0] = PACK_SCALE(peak);
  GLOBAL unsigned *words = (GLOBAL unsigned *)coded + 1;
  UNROLL for (int w = 0; w < BLOCK / 4; w++) {
    unsigned n[4];
    UNROLL for (int k = 0; k < 4; k++) n[k] = (unsigned)(int)rint(v[4 * w + k] * gain);
    words[2 * w] = (n[0] & 65535u) | n[1] << 16, words[2 * w + 1] = (n[2] & 65535u) | n[3] << 16;
  }
}

KERNEL(unpack, CELL_THREADS) {
  FIND_CELL();
  GLOBAL const float *coded = f1 + CELL(a, 1, x, y, z / BLOCK * BLOCK_WORDS);
  const int at = z % BLOCK * 16;
  f0[AT(0)] = coded[0] * (float)((int)(((GLOBAL const unsigned *)coded)[1 + at / 32] << (16 - at % 32)) >> 16);
}

/* A row has a thread for each cell of a strip. */
KERNEL(inject, CELL_THREADS) {
  FIND(0, TAPS, 1);
  GLOBAL const int *own = (GLOBAL const int *)f3 + CELL(a, 3, x, y, 0);
  GLOBAL const float *amplitudes = f2 + a.view[2].base, *entries = f5 + a.view[5].base, *depths = f6 + a.view[6].base;
  for (long i = own[0]; i < own[1]; i++) {
    GLOBAL const int *strip = (GLOBAL const int *)f4 + a.view[4].base + i * STRIP_WORDS;
    const int depth = strip[0] + z;
    if (depth < a.lo[2] || depth >= a.hi[2]) continue;
    float sum = 0.0f;
    for (long e = strip[1]; e < strip[STRIP_WORDS + 1]; e++) {
      const int offset = AS_INT(entries[2 * e]);
      sum = MAD(amplitudes[POINT_OF(offset)] * entries[2 * e + 1], depths[offset + z], sum);
    }
    f0[CELL(a, 0, x, y, depth)] = MAD(f1[CELL(a, 1, x, y, depth)], sum, f0[CELL(a, 0, x, y, depth)]);
  }
}

KERNEL(sample, CELL_THREADS) {
  const long i = a.lo[0] + ITEM;
  if (i >= a.hi[0]) return;
  GLOBAL const float *probe = f2 + a.view[2].base + i * PROBE_WORDS, *weight = probe + 6;
  GLOBAL const int *cell = (GLOBAL const int *)probe, *count = cell + 3;
  float value = 0.0f;
  for (int x = 0; x < count[0]; x++)
    for (int y = 0; y < count[1]; y++) {
      GLOBAL const float *now = f1 + CELL(a, 1, cell[0] + x, cell[1] + y, cell[2]);
      float sum = 0.0f;
      for (int z = 0; z < count[2]; z++) sum = MAD(weight[2 * TAPS + z], now[z], sum);
      value = MAD(weight[x] * weight[TAPS + y], sum, value);
    }
  f0[a.view[0].base + i] = value;
}
