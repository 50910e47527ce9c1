package topology

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
)

// A board is NVML on a host with eight GPUs: pairs share a PCIe switch, and fours a socket of four cores.
// Calls that it does not define panic.
type board struct {
	nvml.Interface
	init  nvml.Return
	wires func(gpu int) []int // the bus at the far end of each link; a GPU's bus is its number
}

const nvSwitchBus = 99

func (b board) Init() nvml.Return   { return b.init }
func (board) Shutdown() nvml.Return { return nvml.SUCCESS }

func (board) DeviceGetCount() (int, nvml.Return) { return 8, nvml.SUCCESS }

func (b board) DeviceGetHandleByIndex(i int) (nvml.Device, nvml.Return) {
	return card{bus: i, wires: b.wires(i)}, nvml.SUCCESS
}

type card struct {
	nvml.Device
	bus   int
	wires []int
}

func (c card) GetUUID() (string, nvml.Return) { return fmt.Sprint("GPU-", c.bus), nvml.SUCCESS }

func (c card) GetPciInfo() (nvml.PciInfo, nvml.Return) {
	return nvml.PciInfo{Bus: uint32(c.bus)}, nvml.SUCCESS
}

func (c card) GetCpuAffinity(int) ([]uint, nvml.Return) { //nolint:revive // NVML's spelling
	mask := make([]uint, 2)
	mask[c.bus/4] = 0b1111
	return mask, nvml.SUCCESS
}

func (c card) GetNvLinkState(link int) (nvml.EnableState, nvml.Return) {
	if link >= len(c.wires) {
		return 0, nvml.ERROR_INVALID_ARGUMENT
	}
	return nvml.FEATURE_ENABLED, nvml.SUCCESS
}

func (c card) GetNvLinkRemotePciInfo(link int) (nvml.PciInfo, nvml.Return) {
	return nvml.PciInfo{Bus: uint32(c.wires[link])}, nvml.SUCCESS
}

func (c card) GetP2PStatus(peer nvml.Device, _ nvml.GpuP2PCapsIndex) (nvml.GpuP2PStatus, nvml.Return) {
	if slices.Contains(c.wires, peer.(card).bus) || slices.Contains(c.wires, nvSwitchBus) {
		return nvml.P2P_STATUS_OK, nvml.SUCCESS
	}
	return nvml.P2P_STATUS_NOT_SUPPORTED, nvml.SUCCESS
}

func (c card) GetTopologyCommonAncestor(peer nvml.Device) (nvml.GpuTopologyLevel, nvml.Return) {
	if c.bus/2 == peer.(card).bus/2 {
		return nvml.TOPOLOGY_SINGLE, nvml.SUCCESS
	}
	return nvml.TOPOLOGY_SYSTEM, nvml.SUCCESS
}

// shuffled returns a rank on each of the board's GPUs, in the order 0, 4, 1, 5, 2, 6, 3, 7.
func shuffled(wires func(int) []int) (ranks []Rank) {
	cpus := fstest.MapFS{}
	cores := []int{0, 1, 2, 3, 64, 65, 66, 67}
	for _, core := range cores {
		cpus[fmt.Sprintf("cpu%d/node%d", core, core/64)] = &fstest.MapFile{}
	}
	all := gpus(board{wires: wires})
	for i := range all {
		r := all[i/2+i%2*4]
		r.Host, r.Cores = "a", cores
		r.NUMA = r.numa(cpus)
		ranks = append(ranks, r)
	}
	return ranks
}

func TestGroupsFollowNVLinkThenPCIeThenNUMA(t *testing.T) {
	plain := network(t, shuffled(func(int) []int { return nil }), "")
	wantGroups(t, plain, 2, "[[0 2] [4 6] [1 3] [5 7]] PCIe switch")
	wantGroups(t, plain, 4, "[[0 2 4 6] [1 3 5 7]] memory")
	wantGroups(t, plain, 8, "[[0 1 2 3 4 5 6 7]] memory across NUMA nodes")

	bridged := network(t, shuffled(func(gpu int) []int { return []int{gpu ^ 2, gpu ^ 2} }), "")
	wantGroups(t, bridged, 2, "[[0 4] [2 6] [1 5] [3 7]] NVLink")

	crossed := network(t, shuffled(func(gpu int) []int { return []int{gpu ^ 4} }), "")
	wantGroups(t, crossed, 2, "[[0 1] [2 3] [4 5] [6 7]] NVLink")

	switched := network(t, shuffled(func(int) []int { return slices.Repeat([]int{nvSwitchBus}, 18) }), "")
	wantGroups(t, switched, 8, "[[0 1 2 3 4 5 6 7]] NVLink")
	if two, all := bridged.Link(0, 4).Bandwidth, switched.Link(0, 7).Bandwidth; two != 50e9 || all != 450e9 {
		t.Errorf("2 links carry %g bytes/s and 18 carry %g, want 50e9 and 450e9", two, all)
	}
}

func TestRanksShareTheCoresNearTheirGPUs(t *testing.T) {
	ranks := shuffled(func(int) []int { return nil })[:6]
	ranks[3].Cores = []int{0, 1} // a mask far from its GPU
	ranks[4].Cores = []int{3}    // a mask that is near already
	ranks[5].Near = nil          // no GPU
	for me, want := range [][]int{{0, 2}, {64, 65, 66, 67}, {1, 3}, nil, nil, nil} {
		if got := NearCores(me, ranks); !slices.Equal(got, want) {
			t.Errorf("rank %d: got %v, want %v", me, got, want)
		}
	}
}

func TestAMissingDriverOrGPUDoesNoHarm(t *testing.T) {
	if all := gpus(board{init: nvml.ERROR_LIBRARY_NOT_FOUND}); all != nil {
		t.Errorf("found %v without a driver", all)
	}
	name, _ := os.Hostname()
	if r := Here("GPU-absent"); r.Host != name || r.GPU != "GPU-absent" || len(r.Cores) == 0 || r.Near != nil {
		t.Errorf("got %+v", r)
	}
}
