package counters

import (
	"fmt"
	"strings"

	"rtm.example/rtm/internal/sys/energy"
	"rtm.example/rtm/rtm/result"
)

// Energy adds up the energy meters of a run of that many shots. It also sets each share's
// Rank.Joules, by dividing each meter's reading evenly among the ranks on its hardware.
//
// A kind of meter counts only if every meter of that kind could be read, since a sum over some of
// the hosts would be taken for the whole.
func Energy(shares []Share, shots int) result.Energy {
	if shots == 0 {
		return result.Energy{Unknown: "no shot was run"}
	}
	var e result.Energy
	var unknown []string
	for _, kind := range []meterKind{{"nvml", "GPUs", gpuMeter}, {"rapl", "processors", processorMeter}} {
		joules, err := kind.apportion(shares)
		if err != nil {
			unknown = append(unknown, err.Error())
		} else if joules > 0 {
			e.Joules += joules
			e.Sources = append(e.Sources, kind.source)
		}
	}
	e.JoulesPerShot = e.Joules / float64(shots)
	e.Unknown = strings.Join(unknown, "; ")
	return e
}

// A meterKind describes all the meters of one sort of hardware.
type meterKind struct {
	// source is the name in result.Energy.Sources, and covers names the hardware in messages.
	source, covers string
	// meter returns the meter that a rank draws from, and its reading if that rank took it.
	meter func(*Share) (meterID, *energy.Reading)
}

// A meterID names one GPU of a host or, if card is "", the host's processors.
type meterID struct{ host, card string }

func gpuMeter(s *Share) (meterID, *energy.Reading) {
	return meterID{s.Rank.Host, s.Rank.Device}, s.Card
}

func processorMeter(s *Share) (meterID, *energy.Reading) {
	return meterID{host: s.Rank.Host}, s.Processors
}

// apportion adds each rank's part of its meter to the rank's joules, and returns the total.
// If any meter could not be read, it changes nothing.
func (k meterKind) apportion(shares []Share) (total float64, err error) {
	joules := map[meterID]float64{}
	ranks := map[meterID]int{}
	for i := range shares {
		id, reading := k.meter(&shares[i])
		ranks[id]++
		if reading == nil {
			continue
		}
		if reading.Unknown != "" {
			return 0, fmt.Errorf("the %s of %s: %s", k.covers, id.host, reading.Unknown)
		}
		joules[id] += reading.Joules
		total += reading.Joules
	}
	for i := range shares {
		id, _ := k.meter(&shares[i])
		r := &shares[i].Rank
		r.Joules = fiveDigits(float64(r.Joules) + joules[id]/float64(ranks[id]))
	}
	return total, nil
}
