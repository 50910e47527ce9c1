package survey_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/io/segy"
)

// savedAndAged writes a shot in a new folder with an empty cache, and waits until its time stamp can be trusted.
func savedAndAged(t *testing.T) survey.Options {
	t.Chdir(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	files := save(t, "shot.sgy", trace(1, 100, 10), trace(1, 100, 20))
	awaitTrustedStamp(t, "shot.sgy")
	return survey.Options{Files: files}
}

// awaitTrustedStamp waits until a file is older than the resolution of its time stamp.
func awaitTrustedStamp(t testing.TB, path string) {
	var info syscall.Stat_t
	must(t, syscall.Stat(path, &info))
	age := 30 * time.Millisecond
	if info.Ctim.Nsec == 0 { // The file system keeps whole seconds.
		age += 2 * time.Second
	}
	time.Sleep(age)
}

func indexPath(s *survey.Survey) string {
	return filepath.Join(os.Getenv("XDG_CACHE_HOME"), "rtm", "index", s.IndexFile.Name)
}

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info
}

func TestTheCacheServesUntilAFileChanges(t *testing.T) {
	o := savedAndAged(t)
	first := index(t, o, section())
	made, written := stat(t, indexPath(first)), stat(t, "shot.sgy").ModTime()
	if again := index(t, o, section()); !reflect.DeepEqual(again, first) || !os.SameFile(made, stat(t, indexPath(first))) {
		t.Errorf("the index was made anew, or %+v became %+v", first, again)
	}
	for _, wait := range []time.Duration{30 * time.Millisecond, 0, 0} { // size, inode and modification time all stay
		record := first.Shots[0].Number + 1
		save(t, "shot.sgy", trace(record, 100, 10), trace(record, 100, 20))
		must(t, os.Chtimes("shot.sgy", written, written))
		time.Sleep(wait)
		first = index(t, o, section())
		if first.Shots[0].Number != record {
			t.Errorf("after %v the shot is %d, want %d", wait, first.Shots[0].Number, record)
		}
	}
}

func TestOtherKeysGetAnotherIndex(t *testing.T) {
	o := savedAndAged(t)
	index(t, o, section())
	o.CoordinateScalar = 2
	moved := section()
	moved.Frame.Origin[0] = -50
	if scaled, both := index(t, o, section()), index(t, o, moved); scaled.Shots[0].Source[0] != 200 || both.Shots[0].Source[0] != 250 {
		t.Errorf("got %+v and %+v", scaled.Shots, both.Shots)
	}
}

func TestADamagedIndexIsMadeAnew(t *testing.T) {
	o := savedAndAged(t)
	want := index(t, o, section())
	whole, err := os.ReadFile(indexPath(want))
	must(t, err)
	for at := 0; at < len(whole); at += 23 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			must(t, os.WriteFile(indexPath(want), damaged, 0o666))
			if got := index(t, o, section()); !reflect.DeepEqual(got, want) || !slices.Equal(receiverXs(t, got, 0), []float32{10, 20}) {
				t.Fatalf("with damage at byte %d: got %+v", at, got)
			}
		}
	}
}

func TestAHostWithAnotherCacheReadsTheShots(t *testing.T) {
	s := index(t, savedAndAged(t), section())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	release, err := s.Hold(t.Context())
	must(t, errors.Join(err, os.Remove(indexPath(s))))
	if got := receiverXs(t, s, 0); !slices.Equal(got, []float32{10, 20}) {
		t.Errorf("got %v", got)
	}
	must(t, release())
}

func TestWithoutAHomeOnlyTheUsersOwnTemporaryFolderServes(t *testing.T) {
	o := savedAndAged(t)
	file, err := filepath.Abs("shot.sgy")
	must(t, err)
	t.Setenv("XDG_CACHE_HOME", file)
	if got := receiverXs(t, index(t, o, section()), 0); len(got) != 2 {
		t.Errorf("got %v", got)
	}
	spare, old := filepath.Join(os.TempDir(), fmt.Sprint("rtm-index-", os.Getuid())), time.Now().AddDate(-1, 0, 0)
	must(t, errors.Join(os.RemoveAll(spare), os.Symlink(filepath.Dir(file), spare), os.Chtimes(file, old, old)))
	_, err = survey.Index(t.Context(), o, section())
	wantError(t, err, "cannot be written|XDG_CACHE_HOME")
	stat(t, file)
}

func TestMoreFilesThanMayBeOpen(t *testing.T) {
	files, limit := 500, syscall.Rlimit{}
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	lowered := syscall.Rlimit{Cur: 64, Max: limit.Max}
	if need.Long() {
		files, lowered.Cur = 10_000, 1024
	}
	t.Chdir(t.TempDir())
	var want []float32
	for i := range files {
		save(t, fmt.Sprintf("%05d.sgy", i), trace(1, 100, i, fields{segy.CoordinateScalar: -10}))
		want = append(want, float32(i))
	}
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &lowered))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	if got := receiverXs(t, index(t, survey.Options{Files: []string{"*.sgy"}}, section()), 0); !slices.Equal(got, want) {
		t.Errorf("got %d traces, or in another order", len(got))
	}
}

// So many runs do not fit in the memory that the table allows itself, so each shot's lie in several blocks.
func TestShuffledTracesAreAllFoundInTheirOrder(t *testing.T) {
	const shots, traces = 40, 300_000
	t.Chdir(t.TempDir())
	want, random := make([][]float32, shots), rand.New(rand.NewPCG(1, 2))
	e, out := segy.Encoder{Samples: 2, Interval: 4000}, new(bytes.Buffer)
	err := e.WriteHeaders(out, nil)
	for i := range traces {
		var h segy.Header
		shot := random.IntN(shots)
		want[shot] = append(want[shot], float32(i))
		err = errors.Join(err, h.Set(segy.FieldRecord, shot), h.Set(segy.CoordinateScalar, -1000), h.Set(segy.ReceiverX, i), e.WriteTrace(out, h, []float32{0, float32(i)}))
	}
	must(t, errors.Join(err, os.WriteFile("shuffled.sgy", out.Bytes(), 0o666)))
	s := index(t, survey.Options{Files: []string{"shuffled.sgy"}}, section())
	for _, shot := range []int{0, 17, shots - 1} {
		if got := receiverXs(t, s, shot); !slices.Equal(got, want[shot]) {
			t.Errorf("shot %d: got %d traces, want %d in the file's order", shot, len(got), len(want[shot]))
		}
	}
}

// The file is sparse, and the empty headers before its last trace make a shot of their own.
func TestAShotBeyondFourGigabytes(t *testing.T) {
	t.Chdir(t.TempDir())
	e, samples := segy.Encoder{Samples: 65000, Interval: 1000}, make([]float32, 65000)
	samples[1] = 7
	f, err := os.Create("large.sgy")
	must(t, errors.Join(err, e.WriteHeaders(f, nil)))
	var h segy.Header
	_, err = f.Seek(e.Offset(17000), 0)
	must(t, errors.Join(err, h.SetAll(trace(5, 100, 10)), e.WriteTrace(f, h, samples), f.Close()))
	if got := receiverXs(t, index(t, survey.Options{Files: []string{"large.sgy"}, Shots: "5"}, section()), 0); !slices.Equal(got, []float32{7}) {
		t.Errorf("got %v", got)
	}
}

// FuzzStoredIndex checks that whatever lies in the cache, the survey is that of the headers.
func FuzzStoredIndex(f *testing.F) {
	o := survey.Options{Files: save(f, filepath.Join(f.TempDir(), "shot.sgy"), trace(1, 100, 10), trace(1, 100, 20))}
	awaitTrustedStamp(f, o.Files[0])
	want, err := survey.Index(f.Context(), o, section())
	must(f, err)
	whole, err := os.ReadFile(indexPath(want))
	must(f, err)
	f.Add(uint16(0), []byte{})
	f.Add(uint16(len(whole)-104), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		from := int(at) % len(whole)
		must(t, os.WriteFile(indexPath(want), slices.Concat(whole[:from], patch, whole[min(from+len(patch), len(whole)):]), 0o666))
		if got := index(t, o, section()); !reflect.DeepEqual(got.Shots, want.Shots) || !slices.Equal(receiverXs(t, got, 0), []float32{10, 20}) {
			t.Errorf("got %+v", got)
		}
	})
}
