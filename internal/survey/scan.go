package survey

import (
	"context"
	"fmt"
	"math"

	"rtm.example/rtm/internal/watch"
	"rtm.example/rtm/io/segy"
)

// A tally is what the headers of one file say, or of several once merged.
type tally struct {
	coverage
	shots     map[shotKey]*Shot  // selected, though perhaps left with no trace
	spreads   map[shotKey]uint64 // sums of the hashes of the kept traces' receivers and times
	records   map[int]bool       // numbers of the live traces, selected or not
	samplings map[Sampling]bool
	dead      int
	warnings  []string
}

func newTally() *tally {
	return &tally{shots: map[shotKey]*Shot{}, spreads: map[shotKey]uint64{}, records: map[int]bool{}, samplings: map[Sampling]bool{}}
}

// A scanner tallies one file.
type scanner struct {
	*tally
	file   *segy.File
	index  int // in Survey.Files
	depths Depths
	region region
	chosen selection

	angular, projected bool // some trace is flagged as being in degrees; some such trace cannot be
}

func (s *Survey) scan(ctx context.Context, index int, chosen selection) (*tally, error) {
	path := s.Files[index]
	f, err := segy.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Interval == 0 {
		return nil, fmt.Errorf("%s: no header gives a sample interval; set bytes 3217-3218, in microseconds", path)
	}
	sc := scanner{tally: newTally(), file: f, index: index, depths: s.Depths, region: regionOf(s.Model), chosen: chosen}
	sc.warnings = f.Warnings
	pulse := watch.From(ctx)
	err = f.Scan(0, f.Traces, func(trace int, h *segy.Header) error {
		sc.add(trace, h)
		if trace%256 == 0 {
			pulse.Advance(0, 256*240) // the headers' bytes
		}
		return ctx.Err()
	})
	switch {
	case err != nil:
		return nil, err
	case sc.angular && !sc.projected:
		return nil, fmt.Errorf("%s: its coordinates are in degrees (bytes 89-90); project the survey to the model's map coordinates", path)
	case sc.angular:
		sc.warnings = append(sc.warnings, path+": its coordinates are flagged as degrees but are plainly lengths; reading them as lengths")
	}
	return sc.tally, nil
}

func (sc *scanner) add(trace int, h *segy.Header) {
	if !h.Live() {
		sc.dead++
		return
	}
	sc.noteUnits(h)
	number := h.Get(segy.FieldRecord)
	sc.records[number] = true
	if !sc.chosen.has(number) {
		return
	}
	source, t := sc.depths.decode(sc.file, h)
	key := keyOf(number, source)
	shot := sc.shots[key]
	if shot == nil {
		shot = new(newShot(number, source, sc.region))
		sc.shots[key] = shot
		sc.sources.include(source)
	}
	sc.traces++
	sc.receivers.include(t.Receiver)
	from, to := sc.region.frame.Local(shot.MapSource), sc.region.frame.Local(t.Receiver)
	if !sc.region.holds(from) || !sc.region.holds(to) {
		return
	}
	sc.kept.include(from)
	sc.kept.include(to)
	sc.samplings[Sampling{t.Count, t.Interval}] = true
	shot.include(sc.region.clamp(to))
	shot.cover(t.Start, t.Start+float64(t.Count-1)*t.Interval, t.Interval)
	shot.append(sc.index, trace)
	sc.spreads[key] += hashStation(t)
}

// noteUnits looks for proof that coordinates flagged as angles are lengths: they are
// out of range, or the distance between them is the offset, which is always a length.
func (sc *scanner) noteUnits(h *segy.Header) {
	if flagged, _ := h.Angular(0, 0); !flagged || sc.projected {
		return
	}
	sx, sy, gx, gy := h.Coordinate(segy.SourceX), h.Coordinate(segy.SourceY), h.Coordinate(segy.ReceiverX), h.Coordinate(segy.ReceiverY)
	_, possible := h.Angular(max(math.Abs(sx), math.Abs(gx)), max(math.Abs(sy), math.Abs(gy)))
	offset := math.Abs(float64(h.Get(segy.Offset)))
	sc.angular, sc.projected = true, !possible || math.Abs(math.Hypot(gx-sx, gy-sy)-offset) < offset/100
}

// append adds a trace that lies after the shot's others in its file.
func (s *Shot) append(file, trace int) {
	s.Traces++
	if n := len(s.Runs); n > 0 {
		last := &s.Runs[n-1]
		if last.Count == 1 {
			last.Step = trace - last.First
		}
		if trace == last.First+last.Count*last.Step {
			last.Count++
			return
		}
	}
	s.Runs = append(s.Runs, Run{file, trace, 1, 1})
}
