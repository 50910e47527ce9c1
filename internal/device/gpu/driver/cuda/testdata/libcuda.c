// A stand-in for the driver, built on the real cuda.h, that runs the suite's kernel on the host.
// Like the driver it wants a current context on the calling thread. It has one card, and does all work at once.
#include <cuda.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Thread_local unsigned thread[3];
static _Thread_local CUcontext current;
static atomic_int handles;

#define KERNEL static void
#define GLOBAL
#define INDEX(a) thread[a]
#include "../../drivertest/kernel.cl"

#define DEVICE 7
#define MEMORY (1 << 30)
#define REQUIRE(ok, error) if (!(ok)) return CUDA_ERROR_##error
#define IN_CONTEXT(work) { REQUIRE(current, INVALID_CONTEXT); work; return CUDA_SUCCESS; }
#define ON_DEVICE(work) { REQUIRE(d == DEVICE, INVALID_DEVICE); work; return CUDA_SUCCESS; }

static void *take(size_t bytes) { handles++; return malloc(bytes); }
static void give(void *p) { handles--; free(p); }

CUresult cuInit(unsigned flags) {
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	return visible && !strcmp(visible, "-1") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
	*name = error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : error == CUDA_ERROR_INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE" : NULL;
	return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice d) ON_DEVICE(
	*value = which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024
	       : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK ? 49152
	       : which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 132
	       : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0)

CUresult cuDriverGetVersion(int *version) { return *version = CUDA_VERSION, CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = 1, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *d, int index) { return *d = DEVICE + index, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext c) { return current = c, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int size, CUdevice d) ON_DEVICE(strncpy(name, "Stand-in", size))
CUresult cuDeviceGetUuid(CUuuid *id, CUdevice d) ON_DEVICE(for (int i = 0; i < 16; i++) id->bytes[i] = 17 * i)
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice d) ON_DEVICE(*bytes = MEMORY)
CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice d) ON_DEVICE(*c = (CUcontext)&handles)
CUresult cuDevicePrimaryCtxRelease(CUdevice d) ON_DEVICE(REQUIRE(handles == 0, ILLEGAL_STATE))

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) IN_CONTEXT(*least = 0; *greatest = -5)
CUresult cuModuleLoadData(CUmodule *m, const void *image) IN_CONTEXT(REQUIRE(!memcmp(image, "\177ELF", 4), INVALID_IMAGE); *m = take(1))
CUresult cuModuleUnload(CUmodule m) IN_CONTEXT(give(m))
CUresult cuModuleGetFunction(CUfunction *f, CUmodule m, const char *name) IN_CONTEXT(REQUIRE(!strcmp(name, "combine"), NOT_FOUND); *f = (CUfunction)m)
CUresult cuMemGetInfo(size_t *unused, size_t *total) IN_CONTEXT(*unused = MEMORY / 2; *total = MEMORY)
CUresult cuMemAlloc(CUdeviceptr *p, size_t bytes) IN_CONTEXT(REQUIRE(bytes < MEMORY, OUT_OF_MEMORY); *p = (CUdeviceptr)take(bytes))
CUresult cuMemFree(CUdeviceptr p) IN_CONTEXT(give((void *)p))
CUresult cuMemHostAlloc(void **p, size_t bytes, unsigned flags) IN_CONTEXT(*p = take(bytes))
CUresult cuMemFreeHost(void *p) IN_CONTEXT(give(p))
CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void *src, size_t bytes, CUstream s) IN_CONTEXT(memcpy((void *)dst, src, bytes))
CUresult cuMemcpyDtoHAsync(void *dst, CUdeviceptr src, size_t bytes, CUstream s) IN_CONTEXT(memcpy(dst, (void *)src, bytes))
CUresult cuStreamCreateWithPriority(CUstream *s, unsigned flags, int priority) IN_CONTEXT(*s = take(1))
CUresult cuStreamDestroy(CUstream s) IN_CONTEXT(give(s))
CUresult cuStreamSynchronize(CUstream s) IN_CONTEXT(REQUIRE(s, INVALID_HANDLE))
CUresult cuStreamWaitEvent(CUstream s, CUevent e, unsigned flags) IN_CONTEXT(REQUIRE(s && e, INVALID_HANDLE))

struct CUevent_st { unsigned flags; struct timespec at; };
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *ms, CUevent a, CUevent b) IN_CONTEXT(
	REQUIRE(!((a->flags | b->flags) & CU_EVENT_DISABLE_TIMING) && a->at.tv_sec && b->at.tv_sec, INVALID_HANDLE);
	*ms = 1e3 * (b->at.tv_sec - a->at.tv_sec) + 1e-6 * (b->at.tv_nsec - a->at.tv_nsec))
CUresult cuEventCreate(CUevent *e, unsigned flags) IN_CONTEXT(*e = take(sizeof **e); **e = (struct CUevent_st){flags})
CUresult cuEventDestroy(CUevent e) IN_CONTEXT(give(e))
CUresult cuEventRecord(CUevent e, CUstream s) IN_CONTEXT(REQUIRE(s && e, INVALID_HANDLE); timespec_get(&e->at, TIME_UTC))
CUresult cuEventSynchronize(CUevent e) IN_CONTEXT(REQUIRE(e, INVALID_HANDLE))

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned tx, unsigned ty, unsigned tz,
                        unsigned shared, CUstream s, void **parameters, void **extra) {
	REQUIRE(current, INVALID_CONTEXT);
	REQUIRE(f && s && !extra && tx * ty * tz <= 1024, INVALID_VALUE);
	float ***b = (float ***)parameters;
	for (thread[2] = 0; thread[2] < gz * tz; thread[2]++)
		for (thread[1] = 0; thread[1] < gy * ty; thread[1]++)
			for (thread[0] = 0; thread[0] < gx * tx; thread[0]++)
				combine(*b[0], *b[1], *b[2], *b[3], *b[4], *b[5], *(struct Args *)parameters[6]);
	return CUDA_SUCCESS;
}
