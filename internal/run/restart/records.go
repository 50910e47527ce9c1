package restart

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/bounded"
	"rtm.example/rtm/internal/sys/disk"
)

// The files in the work folder of a modelling run.
const (
	settingsFile = "rtm-settings" // the version, and all that decides the traces
	marksFile    = "rtm-marks"    // a mark for each finished shot
	recordsFile  = "rtm-records"  // what will become output.shots, with a place for each shot
)

// recordsVersion is the version of that folder's format.
const recordsVersion = 1

// recordsHeader is the first line of the settings: the version and the CRC-32 of the JSON that follows.
const recordsHeader = "rtm records %d %08x\n"

type storedSettings struct {
	Grid        grid.Grid         `json:"grid"`
	Fingerprint map[string]string `json:"fingerprint"`
}

// A Survey describes the file of shots that a modelling run is to write.
type Survey interface {
	// Settings returns the grid and the fingerprint: all that must agree for saved shots to be kept.
	Settings() stack.Manifest
	Shots() int
	// Create fills the empty file at path with its headers, and a place for each shot.
	Create(path string) error
	// Extent returns the bytes of a shot's place.
	Extent(shot int) (offset, length int64)
	// Verify returns an error unless a shot still has the geometry with which it was saved.
	Verify(shot int, geometry uint64) error
}

// RecordsPath returns the file, in a modelling run's work folder, to which any rank writes a shot before [SaveRecords].
func RecordsPath(dir string) string { return filepath.Join(dir, recordsFile) }

// Records is the claimed work folder of a modelling run.
type Records struct {
	*hold
	Resumed []int // the shots that were already saved
	survey  Survey
}

// ClaimRecords is [Claim] for a modelling run.
func ClaimRecords(dir string, s Survey, o Options) (*Records, error) {
	h, err := newHold("output.shots", dir, o)
	if err != nil {
		return nil, err
	}
	r := &Records{hold: h, survey: s}
	if err := r.open(); err != nil {
		_ = r.Release() // the first error says more
		return nil, fmt.Errorf("output.shots: %w", err)
	}
	return r, nil
}

func (r *Records) path(name string) string { return filepath.Join(r.dir, name) }

func (r *Records) open() error {
	switch {
	case r.empty():
		return r.create()
	case !r.Discard:
		return r.resume()
	}
	if err := backup.MoveMembers(r.Backups, r.dir, r.present()); err != nil {
		return err
	}
	return r.create()
}

func (r *Records) present() []string {
	return slices.DeleteFunc([]string{recordsFile, settingsFile, marksFile}, func(name string) bool { return !exists(r.path(name)) })
}

func (r *Records) remove() error {
	for _, name := range r.present() {
		if err := disk.RemoveIfExists(r.Files, r.path(name)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Records) create() error {
	if err := r.remove(); err != nil {
		return err
	}
	want := r.survey.Settings()
	body, err := json.Marshal(storedSettings{want.Grid, want.Fingerprint})
	if err != nil {
		return err
	}
	if err := disk.Write(r.Files, r.path(recordsFile), strings.NewReader("")); err != nil {
		return err
	}
	if err := r.survey.Create(r.path(recordsFile)); err != nil {
		return err
	}
	if err := disk.Write(r.Files, r.path(marksFile), bytes.NewReader(make([]byte, markBytes*r.survey.Shots()))); err != nil {
		return err
	}
	settings := append(fmt.Appendf(nil, recordsHeader, recordsVersion, crc32.ChecksumIEEE(body)), body...)
	if err := disk.Write(r.Files, r.path(settingsFile), bytes.NewReader(settings)); err != nil {
		return err
	}
	return r.Files.SyncDir(r.dir)
}

// resume checks the settings, and then each marked shot. One whose bytes are not those that were marked is modelled again.
func (r *Records) resume() error {
	if err := r.checkSettings(); err != nil {
		return err
	}
	marks, err := readMarks(r.dir)
	if err != nil {
		return err
	}
	for shot, m := range marks[:min(len(marks), r.survey.Shots())] {
		if !m.done() {
			continue
		}
		if err := r.survey.Verify(shot, m.Geometry); err != nil {
			return fmt.Errorf("%w; restore them, or start afresh with -discard-state", err)
		}
		sum, err := checksum(r.dir, r.survey, shot)
		if err != nil {
			return err
		}
		if sum == m.Sum {
			r.Resumed = append(r.Resumed, shot)
		} else if err := writeMark(r.dir, shot, mark{}); err != nil {
			return err
		}
	}
	return nil
}

func (r *Records) checkSettings() error {
	saved, err := readSettings(r.path(settingsFile))
	if err != nil {
		return err
	}
	if differences := stack.Differences(stack.Manifest{Grid: saved.Grid, Fingerprint: saved.Fingerprint}, r.survey.Settings()); len(differences) > 0 {
		return otherInputs(r.dir, "modelled", differences)
	}
	return nil
}

func readSettings(path string) (s storedSettings, err error) {
	const largest = 1 << 20 // bytes
	file, err := bounded.ReadFile(path, largest)
	if err != nil {
		return s, fmt.Errorf("%w; restore it, or start afresh with -discard-state", err)
	}
	var version int
	var sum uint32
	first, body, _ := bytes.Cut(file, []byte("\n"))
	_, err = fmt.Sscanf(string(first)+"\n", recordsHeader, &version, &sum)
	if err == nil && version != recordsVersion {
		return s, fmt.Errorf("%s has format version %d, and this rtm reads version %d: use the rtm that wrote it", path, version, recordsVersion)
	}
	if err != nil || crc32.ChecksumIEEE(body) != sum || json.Unmarshal(body, &s) != nil {
		return s, fmt.Errorf("%s is %w: restore it, or start afresh with -discard-state", path, stack.ErrDamaged)
	}
	return s, nil
}

// Count returns how many shots are marked as saved.
func (r *Records) Count() (saved int) {
	marks, _ := readMarks(r.dir) // none, if they cannot be read
	for _, m := range marks {
		if m.done() {
			saved++
		}
	}
	return saved
}

// empty reports whether the folder certainly holds no finished shot. Any other bytes among the marks may be a later format's.
func (r *Records) empty() bool {
	if !exists(r.path(recordsFile)) {
		return true
	}
	marks, err := readMarks(r.dir)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) && !exists(r.path(settingsFile))
	}
	return !slices.ContainsFunc(marks, func(m mark) bool { return m != mark{} })
}

// Finish commits the outputs, which must have adopted the file of shots, and releases the folder.
func (r *Records) Finish(outputs *atomicfile.Batch) error {
	if err := r.lease.Renew(); err != nil {
		return err
	}
	if err := outputs.Commit(nil); err != nil {
		return err
	}
	return r.Release()
}

// Release gives up the leases, and keeps the folder only if it holds saved shots. After Finish or Release it does nothing.
func (r *Records) Release() error {
	if r.lease == nil {
		return nil
	}
	err := r.lease.Renew()
	if err == nil && r.empty() { // without the lease, the files are another job's
		err = r.remove()
	}
	return cmp.Or(err, r.release())
}
