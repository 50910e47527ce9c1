package restart

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/disk/disktest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got %v, want %q in it", err, phrase)
		}
	}
	if slices.Contains(phrases, "-discard-state") && !errors.Is(err, ErrCannotResume) {
		t.Fatalf("%q advises -discard-state, but does not match ErrCannotResume", err)
	}
}

func wanted(frequency string) stack.Manifest {
	return stack.Manifest{
		Grid:        grid.Grid{Dims: 2, Shape: grid.Index{6, 1, 5}, Spacing: grid.Point{7.5, 1, 7.5}},
		Components:  []string{"image"},
		Fingerprint: map[string]string{"source.peak_frequency": frequency},
	}
}

func claim(t *testing.T, dir string) *Work {
	t.Helper()
	w, err := Claim(dir, wanted("12"), Options{Files: &disktest.FS{}})
	must(t, err)
	t.Cleanup(func() { _ = w.Release() })
	return w
}

func noOutputs() *atomicfile.Batch { return atomicfile.NewBatch(atomicfile.Options{}) }

// save commits a shot that adds its number to every cell.
func save(w *Work, shot int) error {
	m := w.Manifest()
	tiles := stack.NewTiles(m.Layout())
	block := grid.Block{Box: m.Grid.Box(), Data: slices.Repeat([]float32{float32(shot)}, m.Grid.Box().Cells())}
	if err := tiles.Add(stack.Part{Block: block}); err != nil {
		return err
	}
	writer := stack.NewWriter(w.folder, m.Layout(), 0, m.Packs, func(int) {})
	writer.Begin(stack.NewName())
	writer.Add(tiles)
	packs, err := writer.End(nil)
	if err != nil {
		return err
	}
	return w.Commit([]stack.Shot{{ID: strconv.Itoa(shot), Number: shot}}, packs)
}

// saved returns a released work folder with the shots 1, 10 and 100, saved one by one.
func saved(t *testing.T) (dir string, saves []stack.Manifest) {
	dir = filepath.Join(t.TempDir(), "deep", "image.work")
	w := claim(t, dir)
	for _, shot := range []int{1, 10, 100} {
		must(t, save(w, shot))
	}
	must(t, w.Release())
	return dir, w.saves
}

func expectSum(t *testing.T, dir string, want float32) {
	t.Helper()
	s, err := stack.Open(dir)
	must(t, err)
	defer s.Close()
	b := grid.NewBlock(s.Manifest().Grid.Box())
	must(t, s.Add(0, b))
	if slices.Min(b.Data) != want || slices.Max(b.Data) != want {
		t.Fatalf("%s holds %v, want %v in every cell", dir, b.Data, want)
	}
}

func listing(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	return paths
}

func TestChangedInputIsRefusedByNameUntilDiscarded(t *testing.T) {
	dir, _ := saved(t)
	before := listing(dir)
	_, err := Inspect(dir, wanted("10"))
	wantError(t, err, "source.peak_frequency was 12 and is now 10", "-discard-state")
	_, err = Claim(dir, wanted("10"), Options{})
	wantError(t, err, "source.peak_frequency was 12 and is now 10", "-discard-state")
	if shots, err := Inspect(dir, wanted("12")); err != nil || len(shots) != 3 || !slices.Equal(listing(dir), before) {
		t.Fatalf("after the refusal: %v, %v, %v", shots, err, listing(dir))
	}
	w, err := Claim(dir, wanted("10"), Options{Discard: true})
	must(t, err)
	must(t, w.Release())
	if _, err := os.Stat(dir); err == nil || w.Shots() != nil {
		t.Errorf("discarding left %v", listing(dir))
	}
}

func TestDamageFallsBackOneSaveAndIsThenRefused(t *testing.T) {
	manifest := func(m stack.Manifest) string { return "rtm-manifest." + strconv.Itoa(m.Save) }
	pack := func(m stack.Manifest) string { return "rtm-tiles." + m.Packs[0].Batch + ".0" }
	truncate := func(path string) error { return os.Truncate(path, 40) }
	zero := func(path string) error { return os.WriteFile(path, make([]byte, 200), 0o666) }
	for _, c := range []struct {
		file   func(stack.Manifest) string
		damage func(path string) error
	}{{manifest, truncate}, {manifest, zero}, {pack, truncate}, {pack, zero}, {pack, os.Remove}} {
		dir, saves := saved(t)
		must(t, c.damage(filepath.Join(dir, c.file(saves[0]))))
		w := claim(t, dir)
		wantError(t, w.Damage(), c.file(saves[0]))
		expectSum(t, dir, 11)
		must(t, save(w, 100))
		expectSum(t, dir, 111)
		must(t, w.Release())

		for _, m := range w.saves {
			must(t, c.damage(filepath.Join(dir, c.file(m))))
		}
		before := listing(dir)
		_, err := Claim(dir, wanted("12"), Options{})
		wantError(t, err, "damaged", "-discard-state")
		if !slices.Equal(listing(dir), before) {
			t.Fatalf("the refusal left %v of %v", listing(dir), before)
		}
	}
}

func TestOnlyOwnFilesAreDeleted(t *testing.T) {
	for _, target := range []string{"", "image.stack", "."} {
		t.Chdir(t.TempDir())
		must(t, os.Mkdir("image.stack", 0o777))
		theirs := []string{"run.toml", "rtm-manifest.txt", "rtm-tiles.notes", "rtm-lease.pdf", "rtm-partial.1", "image.stack/README"}
		for _, name := range theirs {
			must(t, os.WriteFile(name, nil, 0o666))
		}
		must(t, CheckTarget(target))
		w, err := Claim(".", wanted("12"), Options{Discard: true})
		must(t, err)
		must(t, save(w, 7))
		must(t, w.Finish(target, noOutputs()))
		for _, name := range theirs {
			must(t, os.Remove(name))
		}
		want := 1 // the folder image.stack
		if target != "" {
			expectSum(t, target, 7)
			want += 2
		}
		if left := append(listing("."), listing("image.stack")...); len(left) != want {
			t.Errorf("with output.stack = %q, %v are left", target, left)
		}
	}
}

func TestFinishReplacesAnEarlierStack(t *testing.T) {
	target := filepath.Join(t.TempDir(), "new", "image.stack")
	for i, sum := range []float32{111, 1111} {
		dir, _ := saved(t)
		w := claim(t, dir)
		if i > 0 {
			must(t, save(w, 1000))
		}
		must(t, CheckTarget(target))
		must(t, w.Finish(target, noOutputs()))
		expectSum(t, target, sum)
		if _, err := os.Stat(dir); err == nil || len(listing(target)) != 2 {
			t.Errorf("the work folder holds %v, and the stack %v", listing(dir), listing(target))
		}
	}
}

func TestFinishOnAFullDiskKeepsTheState(t *testing.T) {
	dir, _ := saved(t)
	w, err := Claim(dir, wanted("12"), Options{Files: &disktest.FS{FailAt: 1, Full: true, NoLinks: true}})
	must(t, err)
	target := t.TempDir()
	wantError(t, w.Finish(target, noOutputs()), target, "is full")
	must(t, w.Release())
	expectSum(t, dir, 111)
}

func TestUnusableFoldersAreRefused(t *testing.T) {
	dir, _ := saved(t)
	file := listing(dir)[0]
	wantError(t, CheckTarget(dir), "output.stack", "unfinished")
	for _, path := range []string{file, filepath.Join(file, "below")} {
		wantError(t, CheckTarget(path), "output.stack", path)
		_, err := Claim(path, wanted("12"), Options{})
		wantError(t, err, "output.work", path)
	}
}

func TestUsersEmptyFolderIsKept(t *testing.T) {
	dir := t.TempDir()
	must(t, claim(t, dir).Release())
	if _, err := os.Stat(dir); err != nil || listing(dir) != nil {
		t.Errorf("got %v, %v", listing(dir), err)
	}
}
