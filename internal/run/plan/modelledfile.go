package plan

import (
	"fmt"

	"rtm.example/rtm/internal/image/stack"
)

// A ModelledFile describes the file of a plan's modelled shots to package restart, which saves the
// shots as they finish and resumes from them.
type ModelledFile struct{ Plan *Plan }

// Settings returns all that must agree for a run to resume from the file's saved shots.
func (m ModelledFile) Settings() stack.Manifest {
	return stack.Manifest{Grid: m.Plan.Manifest.Grid, Fingerprint: m.Plan.modellingFingerprint()}
}

// Shots returns the number of shots in the file.
func (m ModelledFile) Shots() int { return len(m.Plan.Survey.Shots) }

// Create makes the file, with room for all its traces.
func (m ModelledFile) Create(path string) error { return m.Plan.Survey.CreateRecords(path) }

// Extent returns where a shot's traces lie in the file, in bytes.
func (m ModelledFile) Extent(shot int) (offset, length int64) {
	s := m.Plan.Survey.Shots[shot]
	records := m.Plan.Survey.Records
	offset = records.Offset(s.Preceding)
	return offset, records.Offset(s.Preceding+s.Traces) - offset
}

// Verify refuses a saved shot whose [GeometryDigest] is no longer that of the survey's shot.
func (m ModelledFile) Verify(shot int, digest uint64) error {
	number := m.Plan.Survey.Shots[shot].Number
	g, err := m.Plan.Survey.Geometry(shot)
	if err != nil {
		return fmt.Errorf("shot %d is saved, but cannot be compared with data.files: %w", number, err)
	}
	if GeometryDigest(g) != digest {
		return fmt.Errorf("the receivers or recording delays of shot %d in data.files have changed "+
			"since it was modelled", number)
	}
	return nil
}
