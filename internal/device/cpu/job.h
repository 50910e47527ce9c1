/* What Go hands to the kernels of one instruction set. */

#include <stdint.h>

/* Go sees integers, or it would check every one of them at every call. None points into its heap. */
#ifdef LANES
typedef float *Address;
#else
typedef uintptr_t Address;
#endif

typedef struct {
  Args args; /* lo and hi are the op's whole box */
  Address buffer[FIELDS];
  int dims, radius;
} Job;

typedef struct {
  int lo[3], hi[3];
  int first, end; /* the job's planes in the whole tile, of which lo and hi are a few */
  Address room;   /* the thread's own memory, for Sweep */
} Box;

/* Each applies the jobs, in order, to their cells in one tile. */
typedef void (*Runner)(const Job *jobs, int count, const Box *tile);
void rtm_avx512(const Job *jobs, int count, const Box *tile);
void rtm_avx2(const Job *jobs, int count, const Box *tile);
void rtm_sse2(const Job *jobs, int count, const Box *tile);
void rtm_neon(const Job *jobs, int count, const Box *tile);
