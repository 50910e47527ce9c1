// These are the calls that Go makes into OpenCL.
#include "api.h"

enum { CONSTANTS(CONSTANT) };
TABLE(OpenCL, FUNCTIONS)

#define OPENCL_CALL(...) CALL(OpenCL, __VA_ARGS__)
FUNCTIONS(OPENCL_CALL)

static inline const char *errorName(int status) {
#define NAME(name, value) if (status == value) return #name;
	ERRORS(NAME)
	return NULL;
}

// A Launch is the shape of a launch, and the count buffers that it passes.
typedef struct {
	size_t global[3], local[3];
	cl_mem buffers[17];
	unsigned count;
} Launch;

// launch sets the kernel's arguments, with the struct args last, and starts it.
static inline int launch(const OpenCL *cl, cl_command_queue q, cl_kernel k, Launch l, const char *args, size_t size) {
	int status = cl->clSetKernelArg(k, l.count, size, args);
	for (unsigned i = 0; i < l.count && !status; i++)
		status = cl->clSetKernelArg(k, i, sizeof(cl_mem), &l.buffers[i]);
	if (!status) status = cl->clEnqueueNDRangeKernel(q, k, 3, NULL, l.global, l.local, 0, NULL, NULL);
	return status ? status : cl->clFlush(q);
}

// await waits for an event, and gives up one reference to it.
static inline int await(const OpenCL *cl, cl_event e) {
	int status = cl->clWaitForEvents(1, &e);
	cl->clReleaseEvent(e);
	return status;
}

typedef struct {
	int status;
	int64_t nanoseconds;
} Elapsed;

// The result goes by value, since Go would move a variable that C points to onto its heap.
static inline Elapsed elapsed(const OpenCL *cl, cl_event from, cl_event to) {
	uint64_t a = 0, b = 0;
	int status = cl->clGetEventProfilingInfo(from, k_CL_PROFILING_COMMAND_END, sizeof a, &a, NULL);
	if (!status) status = cl->clGetEventProfilingInfo(to, k_CL_PROFILING_COMMAND_END, sizeof b, &b, NULL);
	return (Elapsed){status, status ? 0 : b - a};
}
