package restart

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/internal/image/stack"
)

// threeShots is a file with a header of four bytes, and then three shots of eight.
type threeShots struct {
	frequency string
	geometry  uint64
}

func (s threeShots) Settings() stack.Manifest {
	m := wanted(s.frequency)
	m.Components = nil
	return m
}

func (threeShots) Shots() int                     { return 3 }
func (threeShots) Extent(shot int) (int64, int64) { return int64(4 + 8*shot), 8 }

func (threeShots) Create(path string) error {
	return os.WriteFile(path, append([]byte("head"), make([]byte, 24)...), 0o666)
}

func (s threeShots) Verify(_ int, geometry uint64) error {
	if geometry != s.geometry {
		return errors.New("the receivers have moved")
	}
	return nil
}

// storedRecords returns a copy of testdata/records-1, which every release must resume. It holds the first and the last of threeShots.
func storedRecords(t *testing.T) (string, threeShots) {
	dir := filepath.Join(t.TempDir(), "shots.sgy.work")
	must(t, os.CopyFS(dir, os.DirFS("../../../testdata/records-1")))
	return dir, threeShots{"12", 77}
}

func wantResumed(t *testing.T, dir string, s threeShots, o Options, want ...int) {
	t.Helper()
	r, err := ClaimRecords(dir, s, o)
	must(t, err)
	if !slices.Equal(r.Resumed, want) || r.Count() != len(want) {
		t.Errorf("the shots %v are resumed, of %d saved; want %v", r.Resumed, r.Count(), want)
	}
	must(t, r.Release())
}

func rewrite(t *testing.T, path, old, replacement string) {
	t.Helper()
	contents, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(contents, []byte(old), []byte(replacement), 1), 0o666))
}

func TestStoredRecordsResumeButForADamagedShot(t *testing.T) {
	dir, s := storedRecords(t)
	wantResumed(t, dir, s, Options{}, 0, 2)
	rewrite(t, RecordsPath(dir), "shot two", "shot tw0")
	wantResumed(t, dir, s, Options{}, 0)
}

func TestRecordsOfOtherInputsAreKeptAndRefused(t *testing.T) {
	dir, s := storedRecords(t)
	_, err := ClaimRecords(dir, threeShots{"10", s.geometry}, Options{})
	wantError(t, err, "source.peak_frequency was 12 and is now 10", "-discard-state")
	_, err = ClaimRecords(dir, threeShots{s.frequency, 78}, Options{})
	wantError(t, err, "the receivers have moved", "-discard-state")
	wantResumed(t, dir, s, Options{Discard: true})
	if exists(dir) {
		t.Errorf("a folder without shots is left: %v", listing(dir))
	}
	wantResumed(t, dir+".backup-1/shots.sgy.work", s, Options{}, 0, 2)
}

func TestRecordsWithUnreadableSettingsAreKeptAndRefused(t *testing.T) {
	for want, change := range map[string][2]string{"format version 2": {"records 1", "records 2"}, "damaged": {`"12"`, `"13"`}} {
		dir, s := storedRecords(t)
		before := listing(dir)
		rewrite(t, filepath.Join(dir, settingsFile), change[0], change[1])
		_, err := ClaimRecords(dir, s, Options{})
		wantError(t, err, want)
		if !slices.Equal(listing(dir), before) {
			t.Errorf("the refusal left %v of %v", listing(dir), before)
		}
	}
}
