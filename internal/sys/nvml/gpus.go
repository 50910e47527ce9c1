package nvml

// #include "call.h"
import "C"

import (
	"math/bits"
	"slices"
)

// A GPU describes how one GPU is connected. It names other GPUs by their index in the result of
// [GPUs]. Whatever NVML cannot report is left empty.
type GPU struct {
	UUID string
	// NearCores lists the logical CPUs that are closest to the GPU, in ascending order.
	NearCores []int
	// NVLinks holds, for each active NVLink, the GPU at its far end, or else [ToSwitch].
	NVLinks []int
	// NVLinkPeers lists the GPUs whose memory this one can access over NVLink.
	NVLinkPeers []int
	// PCIePeers lists the GPUs that this one reaches through PCIe switches alone.
	PCIePeers []int
}

// ToSwitch stands for the far end of an NVLink that ends at no GPU, but usually at an NVSwitch.
const ToSwitch = -1

// GPUs describes the NVIDIA GPUs of this host. Without a driver there are none.
func GPUs() []GPU { return describeGPUs(libraryName) }

func describeGPUs(path string) []GPU {
	lib, err := open(path)
	if err != nil {
		return nil
	}
	defer lib.close()

	devices := lib.devices()
	gpus := make([]GPU, len(devices))
	for i, device := range devices {
		gpu := &gpus[i]
		gpu.UUID = lib.uuid(device)
		gpu.NearCores = lib.nearCores(device)
		gpu.NVLinks = lib.nvLinks(device, devices)
		for j, peer := range devices {
			if j == i {
				continue
			}
			if lib.areNVLinkPeers(device, peer) {
				gpu.NVLinkPeers = append(gpu.NVLinkPeers, j)
			}
			if lib.arePCIePeers(device, peer) {
				gpu.PCIePeers = append(gpu.PCIePeers, j)
			}
		}
	}
	return gpus
}

// devices returns the handles of the GPUs that this process is allowed to query.
func (lib library) devices() []C.nvmlDevice_t {
	var count C.uint
	if C.call_count(lib.handle, &count) != C.NVML_SUCCESS {
		return nil
	}
	var devices []C.nvmlDevice_t
	for i := range count {
		var device C.nvmlDevice_t
		if C.call_by_index(lib.handle, i, &device) == C.NVML_SUCCESS {
			devices = append(devices, device)
		}
	}
	return devices
}

func (lib library) uuid(device C.nvmlDevice_t) string {
	var text [C.NVML_DEVICE_UUID_V2_BUFFER_SIZE]C.char
	if C.call_uuid(lib.handle, device, &text[0], C.uint(len(text))) != C.NVML_SUCCESS {
		return ""
	}
	return C.GoString(&text[0])
}

func (lib library) nearCores(device C.nvmlDevice_t) []int {
	const maxCores = 8192 // Linux cannot be built for more.
	var mask [maxCores / bits.UintSize]C.ulong
	if C.call_cpu_affinity(lib.handle, device, C.uint(len(mask)), &mask[0]) != C.NVML_SUCCESS {
		return nil
	}
	var cores []int
	for core := range maxCores {
		if mask[core/bits.UintSize]>>(core%bits.UintSize)&1 != 0 {
			cores = append(cores, core)
		}
	}
	return cores
}

// nvLinks returns the value of [GPU.NVLinks] for one of the devices.
func (lib library) nvLinks(device C.nvmlDevice_t, devices []C.nvmlDevice_t) []int {
	var ends []int
	for link := range C.uint(C.NVML_NVLINK_MAX_LINKS) {
		var state C.nvmlEnableState_t
		result := C.call_link_state(lib.handle, device, link, &state)
		if result == C.NVML_SUCCESS && state == C.NVML_FEATURE_ENABLED {
			ends = append(ends, lib.farEnd(device, link, devices))
		}
	}
	return ends
}

// farEnd returns the index of the device whose PCI address is at the far end of an NVLink.
func (lib library) farEnd(device C.nvmlDevice_t, link C.uint, devices []C.nvmlDevice_t) int {
	var far C.nvmlPciInfo_t
	if C.call_link_remote(lib.handle, device, link, &far) != C.NVML_SUCCESS {
		return ToSwitch
	}
	index := slices.IndexFunc(devices, func(peer C.nvmlDevice_t) bool {
		var pci C.nvmlPciInfo_t
		return C.call_pci_info(lib.handle, peer, &pci) == C.NVML_SUCCESS &&
			pci.domain == far.domain && pci.bus == far.bus && pci.device == far.device
	})
	if index < 0 {
		return ToSwitch
	}
	return index
}

func (lib library) areNVLinkPeers(a, b C.nvmlDevice_t) bool {
	var status C.nvmlGpuP2PStatus_t
	result := C.call_nvlink_status(lib.handle, a, b, &status)
	return result == C.NVML_SUCCESS && status == C.NVML_P2P_STATUS_OK
}

func (lib library) arePCIePeers(a, b C.nvmlDevice_t) bool {
	var level C.nvmlGpuTopologyLevel_t
	result := C.call_common_ancestor(lib.handle, a, b, &level)
	return result == C.NVML_SUCCESS && level <= C.NVML_TOPOLOGY_MULTIPLE
}
