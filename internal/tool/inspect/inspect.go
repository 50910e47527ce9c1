package inspect

import (
	"context"
	"math"
	"path/filepath"
	"strings"

	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// Options say how to read a file.
type Options struct {
	Model config.Model // for a volume; the properties are not used
	Data  config.Data  // for shots; the files and the choice of shots are not used
	// Glance, if not 0, is how many traces of a SEG-Y or SU file have their samples read. Velocities are then not checked.
	Glance int
}

// File reads all of a file once, in a few megabytes and some bytes for each shot, or for each trace of a model.
// Its errors are all bad input. What a migration would refuse in a file that can be read is a warning.
func File(ctx context.Context, path string, o Options) (*Summary, error) {
	s := &Summary{Version: result.Version, File: path, Format: formatOf(path), Warnings: []string{}}
	read := s.readArray
	if s.Format == "segy" || s.Format == "su" {
		read = s.readTraces
	}
	if err := read(ctx, o); err != nil {
		return nil, err
	}
	return s, ctx.Err()
}

func formatOf(path string) string {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".sgy", ".segy":
		return "segy"
	case ".rsf", ".hh":
		return "rsf"
	case ".su", ".npy":
		return extension[1:]
	}
	return "raw"
}

// chunk is about the most samples that are held at once.
const chunk = 1 << 20

// A tally adds up samples.
type tally struct {
	finite                     Range
	sum                        float64
	count, negative, nonFinite int
}

func (t *tally) add(samples []float32) {
	low, high := float32(math.Inf(1)), float32(math.Inf(-1))
	for _, v := range samples {
		size := math.Abs(float64(v))
		if !(size <= math.MaxFloat32) {
			t.nonFinite++
			continue
		}
		t.sum += size
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		t.negative += int(math.Float32bits(v) >> 31)
	}
	if t.count += len(samples); low <= high {
		t.finite.Include(float64(low), float64(high))
	}
}

// speeds reports whether the values could be velocities in any unit, perhaps with some nulls among them.
func (t *tally) speeds() bool {
	const slowest = 1.2 // km/s; Thomsen's parameters stay below it
	return t.finite.Max >= slowest && t.negative <= t.count/5
}

// adopt stores the tally, and warns of samples that no recording or model holds.
func (s *Summary) adopt(t tally) {
	const wildest = 1e30
	s.Values = Values{Number(t.finite.Min), Number(t.finite.Max), Number(t.sum), t.nonFinite}
	if t.nonFinite > 0 {
		s.warn("%d samples are NaN or infinite; a migration leaves out such traces, and refuses such a model", t.nonFinite)
	}
	switch {
	case t.finite.zero() && t.nonFinite == 0:
		s.warn("every sample is 0")
	case max(-s.Min, s.Max) > wildest:
		s.warn("samples reach %.3g; check the file's sample format and byte order", max(-s.Min, s.Max))
	}
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}
