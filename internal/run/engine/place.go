package engine

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/run/plan"
	"rtm.example/rtm/internal/run/topology"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/sys/watch"
)

// A place is where a rank runs, and with what.
type place struct {
	device  device.Tunable
	cards   int // GPUs on this host
	threads int
	seats   []seat // of every rank
	network *topology.Network
}

// A seat is what a rank tells the others of its place. Sizes are in bytes, and the host's or card's in all.
type seat struct {
	topology.Rank
	Device                       string
	Memory, Resident, Card, Disk int
	MemoryOrigin                 string
	Addresses                    host.AddressSpace // of its process
	OnHost, OnCard               int               // ranks that share them
	Process, Held                int               // its id, and what its Go runtime held at the start
}

// settle starts the watchdog, opens this rank's device and learns where the others are.
func (s *session) settle(ctx context.Context) error {
	if err := s.agree(ctx, Refusal(s.config.Check())); err != nil {
		return err
	}
	s.claim = host.NewClaim()
	s.later(s.claim.Release)
	c := s.config.Compute
	guarded := watch.Guard(c.Timeout, "starting", s.abort)
	hosts, err := fromAll(ctx, s, topology.Here("").Host)
	if guarded(); err != nil {
		return err
	}
	stop := watch.Start(s.World, hosts, c.Timeout, s.heartbeat, s.abort)
	s.later(func() error { stop(); return nil })
	var mates []int
	for rank, name := range hosts {
		if name == hosts[s.rank] {
			mates = append(mates, rank)
		}
	}
	local := slices.Index(mates, s.rank)

	s.heartbeat.Enter("opening the device")
	choice, err := pick.GPU(c.Device, local)
	if err != nil {
		err = Refusal(fmt.Errorf("compute.device = %q on %s: %w", c.Device, hosts[s.rank], err))
	} else if s.device = choice.GPU; s.device != nil {
		s.later(s.device.Close)
	}
	if err := s.agree(ctx, err); err != nil {
		return err
	}
	if s.cards = choice.Cards; choice.Note != "" {
		s.say("%s", choice.Note)
	}
	if s.seats, err = fromAll(ctx, s, s.seat(len(mates), local)); err != nil {
		return err
	}
	if err := s.agree(ctx, Refusal(s.takeCores(mates, local))); err != nil {
		return err
	}
	if s.device == nil {
		s.device = choice.Device(s.threads)
		s.later(s.device.Close)
	}
	return s.agree(ctx, Refusal(s.connect()))
}

func (s *session) scratch() string { return cmp.Or(s.config.Compute.Scratch, os.TempDir()) }

func (s *session) seat(mates, local int) seat {
	info := device.Info{Kind: "cpu"}
	if s.device != nil {
		info = s.device.Info()
	}
	debug.FreeOSMemory() // What an earlier run in this process has left must not count against this one.
	me := seat{Rank: topology.Here(info.UUID), Device: info.Kind, Resident: host.ResidentMemory(), Card: info.Free, OnHost: mates, OnCard: 1}
	if s.cards > 0 {
		me.OnCard = (mates - local%s.cards + s.cards - 1) / s.cards
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	me.Process, me.Held = os.Getpid(), int(stats.Sys-stats.HeapReleased)
	me.Memory, me.MemoryOrigin = host.Memory()
	me.Addresses = host.Addresses()
	if free, inMemory, err := host.Disk(s.scratch()); err == nil && !inMemory {
		me.Disk = free
	}
	return me
}

// takeCores binds this rank near its GPU, and takes its share of the host's cores.
func (s *session) takeCores(mates []int, local int) error {
	ranks, masks := make([]topology.Rank, len(mates)), make([][]int, len(mates))
	used := map[int]bool{}
	for i, rank := range mates {
		ranks[i] = s.seats[rank].Rank
		for _, core := range ranks[i].Cores {
			used[core] = true
		}
	}
	for i := range masks {
		if masks[i] = topology.NearCores(i, ranks); masks[i] == nil {
			masks[i] = ranks[i].Cores
		}
	}
	if !slices.Equal(masks[local], ranks[local].Cores) {
		if err := s.claim.Bind(masks[local]); err != nil {
			s.say("warning: cannot bind to the cores near the GPU: %v", err)
		}
	}
	automatic := min(host.Threads(masks[local], masks), bounded.MaxThreads)
	threads, err := host.FitThreads(int(s.config.Compute.Threads), automatic, len(mates))
	if err != nil {
		return fmt.Errorf("compute.threads %w", err)
	}
	s.threads = threads
	if s.device == nil && s.size > 1 && len(used) < host.Online() && os.Getenv("SLURM_JOB_ID") == "" && host.Quota() == 0 {
		s.say("warning: the launcher bound this host's ranks to %d of its %d cores; to use them all, add --bind-to none (Open MPI) or set I_MPI_PIN=0 (Intel MPI)", len(used), host.Online())
	}
	const background = 2                     // messages, saves and heartbeats must not queue behind the kernels' threads
	running := min(s.threads, host.Online()) // the runtime starts threads of its own for each that may run at once
	s.claim.RaiseProcs(running + background)
	return nil
}

// connect builds the network, and checks that all ranks compute alike.
func (s *session) connect() (err error) {
	ranks := make([]topology.Rank, s.size)
	for i, seat := range s.seats {
		if first := s.seats[0]; seat.Device != first.Device {
			return fmt.Errorf("rank 0 on %s would use the device %q, and rank %d on %s %q; set compute.device, or leave the odd host out",
				first.Host, first.Device, i, seat.Host, seat.Device)
		}
		ranks[i] = seat.Rank
	}
	s.network, err = topology.New(ranks, s.config.Compute.Topology)
	return err
}

// machine returns the least that any rank has.
func (s *session) machine() plan.Machine {
	info := s.device.Info()
	m := plan.Machine{
		Network: s.network, Device: info.Kind, DeviceName: info.Name, Threads: s.threads, ScratchDir: s.scratch(),
		Memory: math.MaxInt, GPUMemory: math.MaxInt, Disk: math.MaxInt,
	}
	for _, seat := range s.seats {
		if memory := shareOf(seat.Memory, seat.OnHost); memory < m.Memory {
			m.Memory, m.MemoryOrigin = memory, fmt.Sprintf("its share of %s on %s", seat.MemoryOrigin, seat.Host)
		}
		m.Resident, m.GPUMemory, m.Disk = max(m.Resident, seat.Resident), min(m.GPUMemory, shareOf(seat.Card, seat.OnCard)), min(m.Disk, shareOf(seat.Disk, seat.OnHost))
	}
	if limit := int(s.config.Compute.Memory); limit > 0 {
		m.Memory, m.MemoryOrigin = limit, "compute.memory"
	}
	s.limitToAddressSpace(&m)
	return m
}

// shareOf returns what each of some ranks may use of the bytes that are free now.
func shareOf(bytes, ranks int) int {
	const usable = 0.9
	return int(usable*float64(bytes)) / ranks
}

// limitToAddressSpace lowers the memory to what ulimit -v and ulimit -d leave to every rank.
// It lowers a stated compute.memory too, since a process that passes these limits crashes.
func (s *session) limitToAddressSpace(m *plan.Machine) {
	type process struct {
		host string
		id   int
	}
	ranks := map[process]int{}
	for _, seat := range s.seats {
		ranks[process{seat.Host, seat.Process}]++
	}
	planner := s.seats[s.rank]
	planner.Addresses = host.Addresses() // reading the inputs has mapped more since
	for _, seat := range append([]seat{planner}, s.seats...) {
		if seat.Addresses.Origin == "" {
			continue
		}
		sharing := ranks[process{seat.Host, seat.Process}]
		// The plan counts resident memory, which is already mapped.
		memory := m.Resident + shareOf(seat.Addresses.Room(sharing*s.threads), sharing)
		if memory < m.Memory {
			m.Memory = memory
			m.MemoryOrigin = fmt.Sprintf("what %s leaves on %s, beside the program and the stacks of %s",
				seat.Addresses.Origin, seat.Host, count(s.threads, "thread"))
		}
	}
}

// imagine replaces the job's ranks by that many on hosts like this one, with a rank for each GPU or else for each host.
func (s *session) imagine(ranks int) (err error) {
	perHost := min(max(s.cards, 1), ranks)
	s.seats = s.seats[:1]
	s.seats[0].OnHost, s.seats[0].OnCard = perHost, 1
	s.network, err = topology.Assume(ranks, perHost, s.config.Compute.Topology)
	return err
}
