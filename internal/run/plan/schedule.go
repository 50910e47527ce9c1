package plan

import (
	"cmp"
	"slices"

	"rtm.example/rtm/decomp"
	"rtm.example/rtm/grid"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Schedule shares out the shots that are not yet stacked: it chooses the groups,
// their place on the network and the way to replay the source. Its errors are bad input.
func (p *Plan) Schedule(m Machine, c config.Compute) error {
	b := p.newBudget(m, c.Wavefield)
	shots := p.costs(b)
	choice, err := decomp.Choose(m.Network, decomp.Job{
		Shots: p.enqueue(shots), RanksPerShot: int(c.RanksPerShot), RankOrder: c.Placement == "rank-order",
		Memory: func(cuts decomp.Cuts) error {
			_, err := b.choose(cuts)
			return err
		},
	})
	if err != nil {
		return err
	}
	o, err := b.choose(choice.Cuts)
	if err != nil {
		return err
	}
	if p.Task != Model {
		if err := p.Manifest.CheckSize(len(p.Survey.Shots)); err != nil {
			return err
		}
	}
	p.Placement, p.Replay, p.ScratchDir, p.DeviceWords, p.UnsavedTileBytes, p.HeapLimit = choice.Placement, o.method, m.ScratchDir, o.words, o.pending, o.heap
	p.PropagationsPerShot = o.work
	p.summarise(b, o)
	p.Summary.ShotsResumed = len(p.Resumed)
	if p.Summary.Seconds = 0; len(p.Queue) > 0 {
		p.Summary.Seconds = choice.Seconds * o.work / nominalPasses
	}
	return nil
}

// nominalPasses is the propagations per shot by which group sizes are compared, before the replay is known.
const nominalPasses = 2

func (p *Plan) costs(b *budget) []decomp.Shot {
	shots := make([]decomp.Shot, len(p.Survey.Shots))
	for i := range shots {
		s := p.Shot(i)
		steps := nominalPasses * p.Steps(s)
		shots[i] = decomp.Shot{
			Domain:  s.Mesh.Domain(),
			Steps:   steps,
			Seconds: b.machine.seconds(s.Mesh.StepWork()*float64(steps), steps),
		}
	}
	return shots
}

// enqueue fills the queue, and returns its shots. If none is left it returns one all the same, to form groups by.
func (p *Plan) enqueue(shots []decomp.Shot) (left []decomp.Shot) {
	done := make([]bool, len(shots))
	p.Queue = nil
	for _, i := range p.Resumed {
		done[i] = true
	}
	for i, s := range shots {
		if !done[i] {
			p.Queue, left = append(p.Queue, i), append(left, s)
		}
	}
	slices.SortStableFunc(p.Queue, func(i, j int) int { return cmp.Compare(shots[j].Seconds, shots[i].Seconds) })
	if len(left) == 0 {
		return shots[:1]
	}
	return left
}

func (p *Plan) summarise(b *budget, o option) {
	s, m, cuts := &p.Summary, b.machine, p.Placement.Cuts
	s.Ranks, s.RanksPerShot, s.Cuts = m.Network.Ranks(), cuts.Pieces(), grid.PerAxis(p.Scheme.Grid.Dims, cuts)
	s.Device, s.DeviceName, s.Threads = m.Device, m.DeviceName, m.Threads
	s.PartShape = grid.PerAxis(p.Scheme.Grid.Dims, b.shot.Mesh.Domain().Largest(cuts).Size())
	s.Wavefield, s.SnapshotBits = o.Name, o.SnapshotBits
	s.MemoryBytes, s.DeviceMemoryBytes, s.DiskBytes = o.MemoryBytes, o.DeviceMemoryBytes, o.DiskBytes
	s.Steps, s.Wavefields, s.Groups, s.Bottleneck = p.Steps(b.shot), nil, nil, nil
	if p.Task != Model {
		for _, other := range b.options(cuts) {
			s.Wavefields = append(s.Wavefields, other.Wavefield)
		}
	}
	if at := p.Placement; cuts.Pieces() > 1 {
		s.Groups = at.Groups
		s.Bottleneck = &result.Link{
			Kind: at.Bottleneck.Kind, Ranks: at.Between, Hosts: [2]string{m.Network.Host(at.Between[0]), m.Network.Host(at.Between[1])},
			Gbps: 8e-9 * at.Bottleneck.Bandwidth, ExchangeSeconds: at.Exchange,
		}
	}
}
