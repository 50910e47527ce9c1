// Wrappers that find each NVML function in a library opened by dlopen, since Go cannot call a C
// function pointer. Nothing here refers to a symbol of NVML, so rtm links and starts without it.

#include <dlfcn.h>
#include <stddef.h>

#include "api.h"

// RETURN_CALL calls a function of `library`, with the type that api.h declares for it.
// An old driver may lack the function.
#define RETURN_CALL(name, ...)                          \
	__typeof__(name) *function = dlsym(library, #name); \
	return function ? function(__VA_ARGS__) : NVML_ERROR_FUNCTION_NOT_FOUND

static inline nvmlReturn_t call_init(void *library) { RETURN_CALL(nvmlInit_v2); }

static inline nvmlReturn_t call_shutdown(void *library) { RETURN_CALL(nvmlShutdown); }

static inline const char *call_error_string(void *library, nvmlReturn_t result) {
	__typeof__(nvmlErrorString) *function = dlsym(library, "nvmlErrorString");
	return function ? function(result) : "unknown error";
}

static inline nvmlReturn_t call_count(void *library, unsigned int *count) {
	RETURN_CALL(nvmlDeviceGetCount_v2, count);
}

static inline nvmlReturn_t call_by_index(void *library, unsigned int index, nvmlDevice_t *device) {
	RETURN_CALL(nvmlDeviceGetHandleByIndex_v2, index, device);
}

static inline nvmlReturn_t call_by_uuid(void *library, const char *uuid, nvmlDevice_t *device) {
	RETURN_CALL(nvmlDeviceGetHandleByUUID, uuid, device);
}

static inline nvmlReturn_t call_uuid(void *library, nvmlDevice_t device, char *uuid,
                                     unsigned int length) {
	RETURN_CALL(nvmlDeviceGetUUID, device, uuid, length);
}

static inline nvmlReturn_t call_cpu_affinity(void *library, nvmlDevice_t device, unsigned int words,
                                             unsigned long *mask) {
	RETURN_CALL(nvmlDeviceGetCpuAffinity, device, words, mask);
}

static inline nvmlReturn_t call_pci_info(void *library, nvmlDevice_t device, nvmlPciInfo_t *pci) {
	RETURN_CALL(nvmlDeviceGetPciInfo_v3, device, pci);
}

static inline nvmlReturn_t call_link_state(void *library, nvmlDevice_t device, unsigned int link,
                                           nvmlEnableState_t *state) {
	RETURN_CALL(nvmlDeviceGetNvLinkState, device, link, state);
}

static inline nvmlReturn_t call_link_remote(void *library, nvmlDevice_t device, unsigned int link,
                                            nvmlPciInfo_t *pci) {
	RETURN_CALL(nvmlDeviceGetNvLinkRemotePciInfo_v2, device, link, pci);
}

static inline nvmlReturn_t call_nvlink_status(void *library, nvmlDevice_t a, nvmlDevice_t b,
                                              nvmlGpuP2PStatus_t *status) {
	RETURN_CALL(nvmlDeviceGetP2PStatus, a, b, NVML_P2P_CAPS_INDEX_NVLINK, status);
}

static inline nvmlReturn_t call_common_ancestor(void *library, nvmlDevice_t a, nvmlDevice_t b,
                                                nvmlGpuTopologyLevel_t *level) {
	RETURN_CALL(nvmlDeviceGetTopologyCommonAncestor, a, b, level);
}

static inline nvmlReturn_t call_energy(void *library, nvmlDevice_t device,
                                       unsigned long long *millijoules) {
	RETURN_CALL(nvmlDeviceGetTotalEnergyConsumption, device, millijoules);
}
