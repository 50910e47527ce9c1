/* The few words in which CUDA and OpenCL differ. */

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
#define FOUR(a, b, c, d) ((float4)(a, b, c, d))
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
#define FOUR(a, b, c, d) make_float4(a, b, c, d)
#endif

#define T float
#define MAD(a, b, c) fma(a, b, c)
#define UNROLL _Pragma("unroll")

/* Every kernel takes the buffers of all FIELDS fields. Fields may share a buffer but never a word. */
#define BUFFER GLOBAL float *RESTRICT
#define KERNEL(name, threads) \
  ENTRY(threads) void name(BUFFER f0, BUFFER f1, BUFFER f2, BUFFER f3, BUFFER f4, BUFFER f5, BUFFER f6, BUFFER f7, \
                           BUFFER f8, BUFFER f9, BUFFER f10, BUFFER f11, BUFFER f12, BUFFER f13, BUFFER f14, BUFFER f15, const Args a)
