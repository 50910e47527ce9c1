package plan

import (
	"encoding/binary"
	"fmt"
	"hash/crc64"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/image/stack"
)

// A ModelledFile describes the file of a plan's modelled shots to package restart.
type ModelledFile struct{ Plan *Plan }

// Settings returns all that must agree for a run to go on from the file's saved shots.
func (m ModelledFile) Settings() stack.Manifest {
	return stack.Manifest{Grid: m.Plan.Manifest.Grid, Fingerprint: m.Plan.modellingFingerprint()}
}

// Shots returns the number of shots in the file.
func (m ModelledFile) Shots() int { return len(m.Plan.Survey.Shots) }

// Create makes the file, with room for all its traces.
func (m ModelledFile) Create(path string) error { return m.Plan.Survey.CreateRecords(path) }

// Extent returns where a shot's traces lie in the file, in bytes.
func (m ModelledFile) Extent(shot int) (offset, length int64) {
	s, e := m.Plan.Survey.Shots[shot], m.Plan.Survey.Records
	offset = e.Offset(s.Preceding)
	return offset, e.Offset(s.Preceding+s.Traces) - offset
}

// Verify refuses a saved shot whose geometry, given by its digest, is no longer that of the survey.
func (m ModelledFile) Verify(shot int, geometry uint64) error {
	number := m.Plan.Survey.Shots[shot].Number
	g, err := m.Plan.Survey.Geometry(shot)
	if err != nil {
		return fmt.Errorf("shot %d is saved, but cannot be compared with data.files: %w", number, err)
	}
	if GeometryDigest(g) != geometry {
		return fmt.Errorf("the receivers or recording delays of shot %d in data.files have changed since it was modelled", number)
	}
	return nil
}

// GeometryDigest sums up where and when a shot's traces are recorded.
func GeometryDigest(g *survey.Gather) uint64 {
	hash := crc64.New(crc64.MakeTable(crc64.ECMA))
	for _, t := range g.Traces {
		_ = binary.Write(hash, binary.LittleEndian, []float64{t.Receiver[grid.X], t.Receiver[grid.Y] + t.Aside, t.Receiver[grid.Z], t.Start}) // a hash never fails
	}
	return hash.Sum64()
}
