/* Fetches the memory of the next piece of work, in the order of its addresses, during this one.

   A core can have only so many lines on their way from memory. Asked for in bursts, they hold up the arithmetic
   as if they had not been asked for, so a kernel calls fetch at even intervals. */

typedef struct {
  const float *at, *end; /* what is left of one stretch */
  const float **next;    /* the starts of the others, up to a null */
  long words;            /* in each */
} Fetcher;

INLINE void fetch(Fetcher *due) {
  if (due->at >= due->end) {
    if (!*due->next) return;
    due->at = *due->next++, due->end = due->at + due->words;
  }
  UNROLL for (int i = 0; i < 4 * LANES; i += LINE) later(due->at + i);
  due->at += 4 * LANES;
}
