package restart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
)

// These are the files in the work folder of a modelling run.
const (
	// settingsFile holds the format's version, and everything that decides the traces.
	settingsFile = "rtm-settings"
	// marksFile holds a [mark] for each shot, which is zero until the shot is finished.
	marksFile = "rtm-marks"
	// recordsFile will become output.shots. From the start it has a place for each shot.
	recordsFile = "rtm-records"
)

// A Survey describes the file of shot records that a modelling run is to write.
type Survey interface {
	// Settings returns the grid and the fingerprint, which must agree for saved shots to be kept.
	Settings() stack.Manifest
	// Shots returns the number of shots.
	Shots() int
	// Create fills the empty file at path with its headers, and with a place for each shot.
	Create(path string) error
	// Extent returns the place of a shot in that file, in bytes.
	Extent(shot int) (offset, length int64)
	// Verify returns an error unless a shot still has the geometry whose digest was saved.
	Verify(shot int, geometry uint64) error
}

// RecordsPath returns the file of shot records in a modelling run's work folder. Any rank may write
// a shot to it, and then calls [SaveRecords].
func RecordsPath(dir string) string { return filepath.Join(dir, recordsFile) }

// Records is the claimed work folder of a modelling run.
type Records struct {
	*runLeases
	// Resumed holds the indices of the shots that were already saved.
	Resumed []int
	survey  Survey
}

// ClaimRecords is [Claim] for a modelling run.
func ClaimRecords(dir string, s Survey, o Options) (*Records, error) {
	leases, err := acquireLeases("output.shots", dir, o)
	if err != nil {
		return nil, err
	}
	r := &Records{runLeases: leases, survey: s}
	if err := r.open(); err != nil {
		_ = r.Release() // The first error is the one to report.
		return nil, fmt.Errorf("output.shots: %w", err)
	}
	return r, nil
}

func (r *Records) path(name string) string { return filepath.Join(r.dir, name) }

// open resumes from the saved shots, or else starts afresh.
func (r *Records) open() error {
	if r.holdsNoShot() {
		return r.createFiles()
	}
	if !r.Discard {
		return r.resume()
	}
	if err := backup.MoveMembers(r.Backups, r.dir, r.existingFiles()); err != nil {
		return err
	}
	return r.createFiles()
}

// existingFiles returns the names of those of the run's files that exist.
func (r *Records) existingFiles() []string {
	names := []string{recordsFile, settingsFile, marksFile}
	return slices.DeleteFunc(names, func(name string) bool { return !exists(r.path(name)) })
}

func (r *Records) removeFiles() error {
	for _, name := range r.existingFiles() {
		if err := disk.RemoveIfExists(r.Files, r.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// createFiles replaces the run's files by new ones, in which no shot is finished.
func (r *Records) createFiles() error {
	if err := r.removeFiles(); err != nil {
		return err
	}
	settings, err := encodeSettings(r.survey.Settings())
	if err != nil {
		return err
	}
	if err := r.writeFile(recordsFile, nil); err != nil {
		return err
	}
	if err := r.survey.Create(r.path(recordsFile)); err != nil {
		return err
	}
	if err := r.writeFile(marksFile, make([]byte, markBytes*r.survey.Shots())); err != nil {
		return err
	}
	if err := r.writeFile(settingsFile, settings); err != nil {
		return err
	}
	return r.Files.SyncDir(r.dir)
}

func (r *Records) writeFile(name string, contents []byte) error {
	return disk.Write(r.Files, r.path(name), bytes.NewReader(contents))
}

// resume checks the settings, and then each shot that is marked as finished.
func (r *Records) resume() error {
	saved, err := readSettings(r.path(settingsFile))
	if err != nil {
		return err
	}
	if differences := stack.Differences(saved, r.survey.Settings()); len(differences) > 0 {
		return changedInputsError(r.dir, "modelled", differences)
	}
	marks, err := readMarks(r.dir)
	if err != nil {
		return err
	}
	for shot, m := range marks[:min(len(marks), r.survey.Shots())] {
		if !m.finished() {
			continue
		}
		if err := r.resumeShot(shot, m); err != nil {
			return err
		}
	}
	return nil
}

// resumeShot keeps a finished shot if its checksum still matches. Otherwise it clears the shot's
// mark, so that the shot is modelled again.
func (r *Records) resumeShot(shot int, m mark) error {
	if err := r.survey.Verify(shot, m.Geometry); err != nil {
		return CannotResume(fmt.Errorf("%w; restore them, or start afresh with -discard-state", err))
	}
	sum, err := checksum(r.dir, r.survey, shot)
	if err != nil {
		return err
	}
	if sum != m.Sum {
		return writeMark(r.dir, shot, mark{})
	}
	r.Resumed = append(r.Resumed, shot)
	return nil
}

// Count returns how many shots are marked as finished, or 0 if the marks cannot be read.
func (r *Records) Count() int {
	marks, _ := readMarks(r.dir)
	finished := 0
	for _, m := range marks {
		if m.finished() {
			finished++
		}
	}
	return finished
}

// holdsNoShot reports whether the folder certainly holds no finished shot, so that its files can be
// removed. Any mark that is not zero counts as a shot, since a later release may have written it.
func (r *Records) holdsNoShot() bool {
	if !exists(r.path(recordsFile)) {
		return true
	}
	marks, err := readMarks(r.dir)
	if err != nil {
		// Without marks and settings, createFiles was interrupted.
		return errors.Is(err, fs.ErrNotExist) && !exists(r.path(settingsFile))
	}
	return !slices.ContainsFunc(marks, func(m mark) bool { return m != mark{} })
}

// Finish commits the outputs, and releases the folder. The caller must first have added the file at
// [RecordsPath] to the outputs, with [atomicfile.Batch.Adopt].
func (r *Records) Finish(outputs *atomicfile.Batch) error {
	if err := r.lease.Renew(); err != nil {
		return err
	}
	if err := outputs.Commit(nil); err != nil {
		return err
	}
	return r.Release()
}

// Release gives up the leases. It keeps the run's files only if they hold saved shots. After Finish
// or Release it does nothing.
func (r *Records) Release() error {
	if r.lease == nil {
		return nil
	}
	if err := r.lease.Renew(); err != nil {
		_ = r.release() // The files now belong to the job that took the lease, so they stay.
		return err
	}
	if !r.holdsNoShot() {
		return r.release()
	}
	err := r.removeFiles()
	return cmp.Or(err, r.release())
}
