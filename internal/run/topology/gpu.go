package topology

import (
	"math/bits"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

const (
	nvLinkBandwidth = 25e9 // bytes per second each way on one link of NVLink 2 to 4
	mostCores       = 8192 // the most that Linux can be built for
)

// gpus describes each GPU that NVML shows, in the GPU fields of a Rank.
// Without a driver there is none, and no device call is made: one would kill the process.
func gpus(lib nvml.Interface) []Rank {
	if lib.Init() != nvml.SUCCESS {
		return nil
	}
	defer lib.Shutdown() //nolint:errcheck // the answers are already in hand
	var all []Rank
	var devices []nvml.Device
	count, _ := lib.DeviceGetCount()
	for i := range count {
		if d, ret := lib.DeviceGetHandleByIndex(i); ret == nvml.SUCCESS {
			uuid, _ := d.GetUUID()
			all, devices = append(all, Rank{GPU: uuid, Near: nearCores(d), NVLink: map[string]float64{}}), append(devices, d)
		}
	}
	for i, d := range devices {
		direct, switched := nvLinks(d, devices)
		for j, peer := range devices {
			if i == j {
				continue
			}
			if status, ret := d.GetP2PStatus(peer, nvml.P2P_CAPS_INDEX_NVLINK); ret == nvml.SUCCESS && status == nvml.P2P_STATUS_OK && direct[j]+switched > 0 {
				all[i].NVLink[all[j].GPU] = nvLinkBandwidth * float64(direct[j])
				if direct[j] == 0 {
					all[i].NVLink[all[j].GPU] = nvLinkBandwidth * float64(switched)
				}
			}
			if level, ret := d.GetTopologyCommonAncestor(peer); ret == nvml.SUCCESS && level <= nvml.TOPOLOGY_MULTIPLE {
				all[i].PCIe = append(all[i].PCIe, all[j].GPU)
			}
		}
	}
	return all
}

// nvLinks counts the active links of d that end at each of the devices, and those that end elsewhere, as at an NVSwitch.
func nvLinks(d nvml.Device, devices []nvml.Device) (direct []int, switched int) {
	direct = make([]int, len(devices))
	for link := range nvml.NVLINK_MAX_LINKS {
		if state, ret := d.GetNvLinkState(link); ret != nvml.SUCCESS || state != nvml.FEATURE_ENABLED {
			continue
		}
		switched++
		far, known := d.GetNvLinkRemotePciInfo(link)
		for j, peer := range devices {
			at, ret := peer.GetPciInfo()
			if known == nvml.SUCCESS && ret == nvml.SUCCESS && at.Domain == far.Domain && at.Bus == far.Bus && at.Device == far.Device {
				direct[j]++
				switched--
			}
		}
	}
	return direct, switched
}

func nearCores(d nvml.Device) []int {
	mask, ret := d.GetCpuAffinity(mostCores)
	if ret != nvml.SUCCESS {
		return nil
	}
	var cores []int
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			cores = append(cores, i*bits.UintSize+bits.TrailingZeros(word))
		}
	}
	return cores
}
