package counters

import (
	"fmt"
	"strings"

	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// Energy adds up the meters over that many shots, and divides each meter's joules evenly among the ranks on its hardware.
// A kind of meter counts only if all of that kind could be read: a sum over some hosts would pass for the whole.
func Energy(shares []Share, shots int) (e result.Energy) {
	if shots == 0 {
		return result.Energy{Unknown: "no shot was run"}
	}
	var unknown []string
	for _, source := range []meters{
		{"nvml", "GPUs", func(s *Share) (*energy.Reading, hardware) { return s.Card, hardware{s.Rank.Host, s.Rank.Device} }},
		{"rapl", "processors", func(s *Share) (*energy.Reading, hardware) { return s.Processors, hardware{host: s.Rank.Host} }},
	} {
		joules, err := source.divide(shares)
		if err != nil {
			unknown = append(unknown, err.Error())
		} else if joules > 0 {
			e.Joules, e.Sources = e.Joules+joules, append(e.Sources, source.name)
		}
	}
	e.JoulesPerShot, e.Unknown = e.Joules/float64(shots), strings.Join(unknown, "; ")
	return e
}

type hardware struct{ host, card string }

// meters are all those of one kind.
type meters struct {
	name, covers string
	of           func(*Share) (*energy.Reading, hardware)
}

func (m meters) divide(shares []Share) (total float64, err error) {
	joules, ranks := map[hardware]float64{}, map[hardware]int{}
	for i := range shares {
		r, on := m.of(&shares[i])
		if ranks[on]++; r == nil {
			continue
		}
		if r.Unknown != "" {
			return 0, fmt.Errorf("the %s of %s: %s", m.covers, on.host, r.Unknown)
		}
		joules[on], total = joules[on]+r.Joules, total+r.Joules
	}
	for i := range shares {
		_, on := m.of(&shares[i])
		r := &shares[i].Rank
		r.Joules = short(float64(r.Joules) + joules[on]/float64(ranks[on]))
	}
	return total, nil
}
