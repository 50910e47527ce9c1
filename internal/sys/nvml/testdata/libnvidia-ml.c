// A stand-in for NVML on a host with four GPUs.
//
// GPU 1 is hidden from this user. GPUs 0 and 2 are joined by two NVLinks, and GPUs 2 and 3 share a
// PCIe switch. GPU 3 has one NVLink to an NVSwitch, and no energy counter.
// With -DOLD_DRIVER the library lacks the functions for NVLink and energy.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../api.h"

enum { GPUS = 4, SWITCH_BUS = 99 };

struct nvmlDevice_st {
	unsigned int bus;
};

static struct nvmlDevice_st gpus[GPUS] = {{0}, {1}, {2}, {3}};
static int sessions;

nvmlReturn_t nvmlInit_v2(void) {
	if (getenv("STANDIN_NVML_FAILS")) return NVML_ERROR_NOT_SUPPORTED;
	// The tests use one session at a time, so a second means that the first was not closed.
	if (sessions++ != 0) abort();
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void) {
	if (--sessions != 0) abort();
	return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
	return result == NVML_ERROR_NOT_SUPPORTED ? "Not Supported" : "Not Found";
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count) {
	if (sessions == 0) abort();
	*count = GPUS;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device) {
	if (sessions == 0) abort();
	if (index == 1 || index >= GPUS) return NVML_ERROR_NOT_FOUND;
	*device = &gpus[index];
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
	unsigned int index;
	if (sscanf(uuid, "GPU-%u", &index) != 1) return NVML_ERROR_NOT_FOUND;
	return nvmlDeviceGetHandleByIndex_v2(index, device);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length) {
	snprintf(uuid, length, "GPU-%u", device->bus);
	return NVML_SUCCESS;
}

// GPU n is near the cores 64n and 64n + 63.
nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned int words, unsigned long *mask) {
	memset(mask, 0, words * sizeof *mask);
	mask[device->bus] = 1ul | 1ul << 63;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
	*pci = (nvmlPciInfo_t){.bus = device->bus};
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t a, nvmlDevice_t b,
                                                 nvmlGpuTopologyLevel_t *level) {
	*level = a->bus / 2 == b->bus / 2 ? NVML_TOPOLOGY_MULTIPLE : NVML_TOPOLOGY_HOSTBRIDGE;
	return NVML_SUCCESS;
}

#ifndef OLD_DRIVER

// Each GPU has three links, of which the first is never active.
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned int link,
                                      nvmlEnableState_t *state) {
	if (link >= 3) return NVML_ERROR_INVALID_ARGUMENT;
	int active = device->bus == 3 ? link == 1 : link >= 1;
	*state = active ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned int link,
                                                 nvmlPciInfo_t *pci) {
	*pci = (nvmlPciInfo_t){.bus = device->bus == 3 ? SWITCH_BUS : device->bus ^ 2};
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t a, nvmlDevice_t b,
                                    nvmlGpuP2PCapsIndex_t capability, nvmlGpuP2PStatus_t *status) {
	if (capability != NVML_P2P_CAPS_INDEX_NVLINK) return NVML_ERROR_INVALID_ARGUMENT;
	*status = (a->bus ^ 2) == b->bus ? NVML_P2P_STATUS_OK : NVML_P2P_STATUS_NOT_SUPPORTED;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long *millijoules) {
	if (device->bus == 3) return NVML_ERROR_NOT_SUPPORTED;
	*millijoules = 7000000000ull + device->bus;
	return NVML_SUCCESS;
}

#endif
