package doctor

import (
	"fmt"
	"slices"
)

// Advice is what to tell the users of one family of MPI.
type advice struct{ unbind, fabric, gpu string }

func (r *Report) advice() advice {
	if r.MPI == nil {
		return advice{unbind: "widen the taskset or cpuset that rtm runs in"}
	}
	switch r.MPI.Family {
	case "Open MPI":
		return advice{
			"add --bind-to none to mpirun, or --map-by slot:PE=N for N cores a rank",
			"On InfiniBand or RoCE add --mca pml ucx to mpirun, which then fails rather than fall back to TCP. Over TCP, name the fast interface with --mca btl_tcp_if_include NAME.",
			"use an Open MPI built --with-cuda",
		}
	case "Intel MPI":
		return advice{
			"set I_MPI_PIN=0, or I_MPI_PIN_DOMAIN=auto",
			"Set FI_PROVIDER to mlx on InfiniBand, psm2 on Omni-Path or efa on AWS; I_MPI_DEBUG=1 prints the one in use. Over TCP, name the fast interface with FI_TCP_IFACE.",
			"set I_MPI_OFFLOAD=1, in a release that supports CUDA",
		}
	}
	return advice{
		"add -bind-to none to mpirun",
		"Name the fast interface with UCX_NET_DEVICES if MPICH was built on UCX, or the provider with FI_PROVIDER if on libfabric; mpichversion tells which.",
		"use an MPICH built --with-cuda, and set MPIR_CVAR_ENABLE_GPU=1",
	}
}

func (r *Report) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Report) diagnoseNetwork() {
	const cure = "Check the cables, the switches and any firewall, and that MPI uses an interface that joins all hosts."
	if len(r.Unreachable) > 0 {
		r.problem("Rank 0 cannot reach the hosts %s. %s", few(r.Unreachable), cure)
	}
	if len(r.SilentRanks) > 0 {
		r.problem("Ranks %s never answered; each that is running names its host on stderr. %s", ranges(r.SilentRanks), cure)
	}
	var broken []string
	for _, route := range r.Routes {
		if route.Bandwidth == 0 {
			broken = append(broken, route.From+" and "+route.To)
		}
	}
	if len(broken) > 0 {
		r.problem("These hosts cannot reach each other: %s. %s", few(broken), cure)
	}
	slow, usual := slowHosts(r.Leaves, r.LeavesComplete)
	for _, h := range slow {
		r.Slow = append(r.Slow, h.Name)
		r.problem("%s is slow: %s at best, where most hosts reach %s. Unless it is alone under its switch, check its port and cable, or leave it out.",
			h.Name, rate(h.Bandwidth), rate(usual))
	}
}

func (r *Report) diagnoseHosts(srun bool) {
	unbind := r.advice().unbind
	if srun {
		unbind = "give srun --cpus-per-task=N so that the tasks fill each node"
	}
	check := func(format string, faulty func(Host) bool) {
		var names []string
		for _, h := range r.Hosts {
			if faulty(h) {
				names = append(names, h.Name)
			}
		}
		if len(names) > 0 {
			r.problem(format, few(names))
		}
	}
	check("No rank may use some of the cores of %s. To compute on them, "+unbind+".", func(h Host) bool { return h.Idle > 0 })
	check("There are more ranks than cores for them on %s, which slows every exchange. Start fewer ranks on each host.",
		func(h Host) bool { return len(h.Ranks) > h.Cores-h.Idle })
	check("The ranks and GPUs of %s differ in number. Start one rank for each GPU.", func(h Host) bool { return h.gpus() > 0 && h.gpus() != len(h.Ranks) })
	if r.hasGPUs() {
		check("There is no GPU on %s, though other hosts have one. Check the driver there.", func(h Host) bool { return h.gpus() == 0 })
	}
}

// gpus counts a host's GPUs, of which CUDA and OpenCL may list the same ones.
func (h Host) gpus() (most int) {
	byAPI := map[string]int{}
	for _, d := range h.Devices {
		if d.GPU {
			byAPI[d.API]++
			most = max(most, byAPI[d.API])
		}
	}
	return most
}

func (r *Report) hasGPUs() bool {
	return slices.ContainsFunc(r.Hosts, func(h Host) bool { return h.gpus() > 0 })
}

func (r *Report) suggest() {
	add := func(when bool, text string) {
		if when {
			r.Suggestions = append(r.Suggestions, text)
		}
	}
	add(r.MPI == nil, "To test MPI and the network, run rtm doctor under mpirun or srun, as you would a migration.")
	add(r.MPI != nil && (len(r.Hosts) > 1 || r.MustAbort), r.advice().fabric)
	add(r.MPI != nil && !r.MPI.CUDA && r.hasGPUs(), "This MPI reports no CUDA support, so borders pass through host memory. On NVIDIA GPUs, "+r.advice().gpu+".")
	add(len(r.Leaves) > 1, "Save the output of rtm doctor -json and name it in compute.topology, so that shot groups stay under one switch.")
	add(!r.LeavesComplete, "Not every two leaves were compared, so one switch may appear as several. Prefer a Slurm topology.conf, or examine fewer hosts at once.")
}
