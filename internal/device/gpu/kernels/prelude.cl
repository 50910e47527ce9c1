/* The GPU kernels are one source text for CUDA and OpenCL. This file defines the few words in which
   the two differ. source.go joins the files, after it has defined
     DIMS, RADIUS    the number of dimensions, and the stencil's half-width in cells
     TILE_Y, TILE_Z  the threads of an AcousticStep work group along y and z
     CELL_THREADS    the threads of every other kernel's work group
     CACHED          if AcousticStep should not use shared memory */

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define ENTRY(threads) __kernel
#define INLINE static inline
#define GLOBAL __global
#define SHARED __local
#define RESTRICT restrict
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define AS_INT(v) as_int(v)
#define FLOAT4(a, b, c, d) ((float4)(a, b, c, d))
#else
#define ENTRY(threads) extern "C" __global__ __launch_bounds__(threads)
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define BARRIER() __syncthreads()
#define THREAD ((int)threadIdx.x)
#define GROUP ((int)blockIdx.x)
#define AS_INT(v) __float_as_int(v)
#define FLOAT4(a, b, c, d) make_float4(a, b, c, d)
#endif

/* kernel.h needs these. */
#define T float
#define MAD(a, b, c) fma(a, b, c)
#define UNROLL _Pragma("unroll")
#define SHIFTED_INTEGER(v, left) ((float)((int)((unsigned)AS_INT(v) << (left)) >> 16))

/* Every kernel takes the buffers of all FIELDS fields, and then the argument block a.
   Fields may share a buffer but never a word, so the pointers are declared not to alias. */
#define POINTER GLOBAL float *RESTRICT
#define KERNEL(name, threads) \
  ENTRY(threads) void name(POINTER f0, POINTER f1, POINTER f2, POINTER f3, \
                           POINTER f4, POINTER f5, POINTER f6, POINTER f7, \
                           POINTER f8, POINTER f9, POINTER f10, POINTER f11, \
                           POINTER f12, POINTER f13, POINTER f14, POINTER f15, \
                           POINTER f16, const Args a)

/* BUFFER is the buffer of a field, which must be a name from constants.h: BUFFER(STEP_NOW) is f1. */
#define BUFFER(field) BUFFER_NUMBER(field)
#define BUFFER_NUMBER(n) f##n
