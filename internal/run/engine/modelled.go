package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"maps"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/plan"
)

// modelled describes the file of a plan's modelled shots to package restart.
type modelled struct{ *plan.Plan }

// Settings returns the plan's fingerprint, and all else that decides the file but each shot's receivers.
// As there, the words must stay the same in later releases.
func (m modelled) Settings() stack.Manifest {
	s := m.Survey
	settings := maps.Clone(m.Manifest.Fingerprint)
	settings["the method"] = fmt.Sprint(plan.Method)
	sources := sha256.New()
	for _, shot := range s.Shots {
		fmt.Fprintln(sources, shot.Number, shot.MapSource, shot.Traces)
	}
	settings["the list of shots (from data.shots, and data.files or [survey])"] =
		fmt.Sprintf("%s with the digest %.8x", count(len(s.Shots), "shot"), sources.Sum(nil))
	settings["the traces' sampling"] = fmt.Sprintf("%d samples every %g s", s.Samplings[0].Count, s.Samplings[0].Interval)
	settings["output.shots_byte_order"] = "big"
	if s.Records.LittleEndian {
		settings["output.shots_byte_order"] = "little"
	}
	if l := s.Layout; l != nil {
		settings["survey.sources"], settings["survey.receivers"] = describeArray(l.Sources), describeArray(l.Receivers)
		settings["survey.duration"], settings["survey.interval"] = fmt.Sprint(l.Duration), fmt.Sprint(l.Interval)
	}
	return stack.Manifest{Grid: m.Manifest.Grid, Fingerprint: settings}
}

func describeArray(a survey.Array) string {
	return fmt.Sprintf("{ first = %v, step = %v, count = %v, moving = %t }", a.First, a.Step, a.Count, a.Moving)
}

func (m modelled) Shots() int { return len(m.Survey.Shots) }

func (m modelled) Create(path string) error { return m.Survey.CreateRecords(path) }

func (m modelled) Extent(shot int) (offset, length int64) {
	s, e := m.Survey.Shots[shot], m.Survey.Records
	offset = e.Offset(s.Preceding)
	return offset, e.Offset(s.Preceding+s.Traces) - offset
}

func (m modelled) Verify(shot int, geometry uint64) error {
	number := m.Survey.Shots[shot].Number
	g, err := m.Survey.Geometry(shot)
	if err != nil {
		return fmt.Errorf("shot %d is saved, but cannot be compared with data.files: %w", number, err)
	}
	if geometryDigest(g) != geometry {
		return fmt.Errorf("the receivers or recording delays of shot %d in data.files have changed since it was modelled", number)
	}
	return nil
}

// geometryDigest sums up where and when a shot's traces are recorded.
func geometryDigest(g *survey.Gather) uint64 {
	hash := crc64.New(crc64.MakeTable(crc64.ECMA))
	for _, t := range g.Traces {
		_ = binary.Write(hash, binary.LittleEndian, []float64{t.Receiver[grid.X], t.Receiver[grid.Y] + t.Aside, t.Receiver[grid.Z], t.Start}) // a hash never fails
	}
	return hash.Sum64()
}
