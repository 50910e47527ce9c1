package doctor

import (
	"slices"

	"rtm.example/rtm/comm/mpi"
	"rtm.example/rtm/internal/run/topology"
)

// A Report is the doctor's findings. As JSON it can serve as compute.topology.
type Report struct {
	topology.Measured

	MPI   *Library `json:"mpi,omitempty"` // nil without a launcher
	Ranks int      `json:"ranks"`
	Hosts []Host   `json:"hosts"`

	Rounds int     `json:"rounds"`
	Routes []Route `json:"routes,omitempty"`
	// LeavesComplete is false if the rounds ran out, so that one switch may appear as several leaves.
	LeavesComplete bool `json:"leaves_complete"`

	Slow        []string `json:"slow_hosts,omitempty"`
	Unreachable []string `json:"unreachable_hosts,omitempty"` // those whose names rank 0 knows
	SilentRanks []int    `json:"silent_ranks,omitempty"`      // never heard from
	// MustAbort means that messages were lost, so finalising MPI would hang.
	MustAbort bool `json:"must_abort"`

	Problems    []string `json:"problems,omitempty"` // each with its cure
	Suggestions []string `json:"suggestions,omitempty"`
}

// A Library is the MPI that rank 0 loaded.
type Library struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Family  string `json:"family"`
	CUDA    bool   `json:"cuda"`
}

// A Host is one machine that answered.
type Host struct {
	Name      string   `json:"name"`
	Switch    string   `json:"slurm_switch,omitempty"`
	Processor string   `json:"processor"`
	Memory    int      `json:"memory_bytes"` // that its ranks may use
	Cores     int      `json:"cores"`        // logical
	Idle      int      `json:"idle_cores"`   // in no rank's mask
	Ranks     []Rank   `json:"ranks"`
	Devices   []Device `json:"devices,omitempty"`
	NoDevices []string `json:"no_devices,omitempty"` // why CUDA or OpenCL offers none
}

// A Rank is one process, and the cores it is bound to.
type Rank struct {
	Rank  int   `json:"rank"`
	Cores []int `json:"cores"`
}

// A Device is one that CUDA or OpenCL offers to some rank of a host.
type Device struct {
	API    string `json:"api"`
	Name   string `json:"name"`
	GPU    bool   `json:"gpu"`
	UUID   string `json:"uuid,omitempty"`
	Memory int    `json:"memory_bytes"`
}

// A Route is one measurement, made beside the others of its round. A bandwidth of 0 means that it failed.
type Route struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Round int    `json:"round"`
	topology.Speed
}

func (d *director) report(lib mpi.Library, f findings) *Report {
	r := &Report{Measured: topology.Measured{Version: topology.Version}, Rounds: f.rounds}
	if _, r.Ranks = d.c.Place(); lib != (mpi.Library{}) {
		r.MPI = &Library{Path: lib.Path, Version: lib.Version, Family: lib.Family, CUDA: lib.CUDA}
	}
	var names []string
	for h, ranks := range d.hosts {
		r.Hosts = append(r.Hosts, d.host(ranks))
		if names = append(names, r.Hosts[h].Name); f.silent[h] {
			r.Unreachable = append(r.Unreachable, names[h])
		}
	}
	for rank := range r.Ranks {
		if _, heard := d.members[rank]; !heard {
			r.SilentRanks = append(r.SilentRanks, rank)
		}
	}
	if len(r.SilentRanks) > 0 {
		r.Unreachable = append(r.Unreachable, d.absentHosts()...)
	}
	for _, s := range slices.Concat(f.samples, f.broken) {
		r.Routes = append(r.Routes, Route{names[s.pair[0]], names[s.pair[1]], s.round, s.Speed})
	}
	r.Leaves, r.LeavesComplete = f.leaves(names)
	r.MustAbort = len(r.SilentRanks)+len(f.silent)+len(f.broken) > 0
	r.diagnoseNetwork()
	r.diagnoseHosts(d.members[0].Srun != "")
	r.suggest()
	return r
}

// host sums up the members of one host.
func (d *director) host(ranks []int) Host {
	m := d.members[ranks[0]]
	h := Host{Name: m.Where.Host, Switch: m.Where.Switch, Processor: m.Processor, Memory: m.Memory, Cores: m.Online, Devices: m.Devices, NoDevices: m.NoDevices}
	bound := map[int]bool{}
	for _, rank := range ranks {
		m := d.members[rank]
		h.Ranks = append(h.Ranks, Rank{rank, m.Where.Cores})
		for _, core := range m.Where.Cores {
			bound[core] = true
		}
		for _, device := range m.Devices { // Slurm may show each rank only its own
			if !slices.Contains(h.Devices, device) {
				h.Devices = append(h.Devices, device)
			}
		}
	}
	h.Idle = max(0, h.Cores-len(bound))
	return h
}

// absentHosts returns the hosts of srun's step from which no rank was heard.
func (d *director) absentHosts() []string {
	heard := map[string]bool{}
	for _, m := range d.members {
		heard[m.Where.Node], heard[m.Where.Host] = true, true
	}
	all, _ := topology.Hostlist(d.members[0].Srun)
	return slices.DeleteFunc(all, func(name string) bool { return heard[name] })
}
