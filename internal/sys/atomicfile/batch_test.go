package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/backup"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stage begins a result in which each file holds the same text.
func stage(t *testing.T, p backup.Policy, contents string, paths ...string) *atomicfile.Batch {
	t.Helper()
	b := atomicfile.NewBatch(atomicfile.Options{Backups: p})
	for _, path := range paths {
		must(t, b.Write(path, text(contents, nil)))
	}
	return b
}

func replace(t *testing.T, p backup.Policy, contents string, paths ...string) {
	t.Helper()
	b := stage(t, p, contents, paths...)
	defer b.Close()
	must(t, b.Commit(nil))
}

// tree returns what each file below the current folder holds, but for the backups' indexes.
func tree(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || e.Name() == "rtm-backup.json" {
			return err
		}
		contents, err := os.ReadFile(path)
		found[path] = string(contents)
		return err
	}))
	return found
}

func wantTree(t *testing.T, want map[string]string) {
	t.Helper()
	if got := tree(t); !maps.Equal(got, want) {
		t.Fatalf("the folder holds\n%v, want\n%v", got, want)
	}
}

func TestTheFilesOfAResultShareABackupNumber(t *testing.T) {
	t.Chdir(t.TempDir())
	var log []string
	p := backup.Policy{Log: func(line string) { log = append(log, line) }}
	replace(t, p, "first", "a.sgy")
	replace(t, p, "second", "a.sgy", "a.png", "reports/run.json")
	replace(t, p, "third", "a.sgy", "a.png", "reports/run.json")
	wantTree(t, map[string]string{
		"a.sgy.backup-1/a.sgy": "first",
		"a.sgy.backup-2/a.sgy": "second", "a.sgy.backup-2/a.png": "second", "reports/run.json.backup-2/run.json": "second",
		"a.sgy": "third", "a.png": "third", "reports/run.json": "third",
	})
	if len(log) != 3 || !strings.Contains(log[1], "a.sgy and a.png to /") || !strings.HasSuffix(log[2], "/reports/run.json.backup-2") {
		t.Errorf("the log is %q", log)
	}
}

func TestPruningRemovesOnlyWhatWasMovedAside(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.Mkdir("a.sgy.backup-1", 0o777), os.WriteFile("a.sgy.backup-1/a.sgy", []byte("the user's"), 0o666)))
	for run := range 5 {
		replace(t, backup.Policy{}, fmt.Sprint(run), "a.sgy", "a.png")
	}
	must(t, os.WriteFile("a.sgy.backup-2/notes", []byte("added"), 0o666))
	must(t, os.WriteFile("a.sgy.backup-3/a.png", []byte("edited"), 0o666))
	replace(t, backup.Policy{Limited: true, Count: 1}, "5", "a.sgy", "a.png")
	want := map[string]string{
		"a.sgy.backup-1/a.sgy": "the user's", "a.sgy.backup-2/notes": "added", "a.sgy.backup-3/a.png": "edited",
		"a.sgy.backup-6/a.sgy": "4", "a.sgy.backup-6/a.png": "4", "a.sgy": "5", "a.png": "5",
	}
	wantTree(t, want)
	if folders, _ := filepath.Glob("*.backup-*"); len(folders) != 4 {
		t.Errorf("the backups are %v", folders)
	}

	replace(t, backup.Policy{Limited: true}, "6", "a.sgy") // which does not concern the picture
	delete(want, "a.sgy.backup-6/a.sgy")
	want["a.sgy"] = "6"
	wantTree(t, want)
}

func TestASymbolicLinkIsReplacedAndItsTargetKept(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("final.sgy", []byte("delivered"), 0o600), os.Symlink("final.sgy", "a.sgy")))
	replace(t, backup.Policy{}, "new", "a.sgy")
	wantTree(t, map[string]string{"final.sgy": "delivered", "a.sgy.backup-1/a.sgy": "delivered", "a.sgy": "new"})
	if info, err := os.Stat("a.sgy"); err != nil || info.Mode() != 0o600 {
		t.Errorf("the new file is %v (%v), and the old one was private", info, err)
	}
	replace(t, backup.Policy{Limited: true}, "newer", "a.sgy")
	wantTree(t, map[string]string{"final.sgy": "delivered", "a.sgy": "newer"})
}

func TestAFailureWhileReplacingPutsEverythingBack(t *testing.T) {
	t.Chdir(t.TempDir())
	replace(t, backup.Policy{}, "old", "a.sgy", "a.png", "elsewhere")
	must(t, os.Symlink("elsewhere", "a.json"))
	before := tree(t)
	for _, p := range []backup.Policy{{}, {Limited: true}} {
		b := stage(t, p, "new", "a.sgy", "a.png", "a.json", "a.txt")
		scratch, err := b.Scratch(".")
		must(t, err)
		// The main file goes in last, so the others are in place when it turns out to be missing.
		if err := b.Commit(func() error { return os.Remove(filepath.Join(scratch, "a.sgy")) }); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the commit gave %v", err)
		}
		b.Close()
		wantTree(t, before)
		if target, _ := os.Readlink("a.json"); target != "elsewhere" {
			t.Errorf("the link leads to %q", target)
		}
	}
}

func TestTheEarlierResultIsWholeInItsBackupBeforeAnyFileIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	replace(t, backup.Policy{}, "old", "a.sgy", "a.png")
	b := stage(t, backup.Policy{Limited: true}, "new", "a.sgy", "a.png")
	defer b.Close()
	must(t, b.Commit(func() error {
		files := tree(t)
		for _, path := range []string{"a.sgy", "a.png", "a.sgy.backup-1/a.sgy", "a.sgy.backup-1/a.png"} {
			if files[path] != "old" {
				t.Errorf("a kill now would leave %q in %s", files[path], path)
			}
		}
		return nil
	}))
}

func TestCommandsThatReplaceOneFileAtOnceLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []string{"a", "b", "c", "d", "e", "f"}
	var commands sync.WaitGroup
	for _, contents := range want {
		commands.Go(func() {
			if err := atomicfile.Replace("report.json", atomicfile.Options{}, text(contents, nil)); err != nil {
				t.Error(err)
			}
		})
	}
	commands.Wait()
	if got := slices.Sorted(maps.Values(tree(t))); !slices.Equal(got, want) {
		t.Errorf("the files hold %v", got)
	}
}

func TestGlobLeavesOutBackupsAndTemporaryFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for range 2 {
		replace(t, backup.Policy{}, "", "a.sgy", "line/b.sgy")
	}
	must(t, atomicfile.Replace("c.sgy", atomicfile.Options{}, func(io.Writer) error {
		for pattern, want := range map[string][]string{
			"*": {"a.sgy"}, "*/*": {"line/b.sgy"}, "*/*/*": nil, "a.sgy.backup-1/*.sgy": {"a.sgy.backup-1/a.sgy"},
		} {
			if got, err := atomicfile.Glob(pattern); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s matches %v (%v), want %v", pattern, got, err, want)
			}
		}
		return nil
	}))
}

// Every release must be able to prune a backup with the index in testdata/backup-1.
func TestTheStoredBackupIsPruned(t *testing.T) {
	index, err := os.ReadFile("../../../testdata/backup-1/rtm-backup.json")
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.Mkdir("a.sgy.backup-1", 0o777), os.WriteFile("a.sgy.backup-1/rtm-backup.json", index, 0o666)))
	must(t, errors.Join(os.WriteFile("a.sgy.backup-1/a.sgy", []byte("old"), 0o666), os.Symlink("a.sgy", "a.sgy.backup-1/a.png")))
	must(t, os.Chtimes("a.sgy.backup-1/a.sgy", time.Time{}, time.Unix(1700000000, 0)))
	replace(t, backup.Policy{Limited: true}, "new", "a.sgy", "a.png")
	if left, _ := os.ReadDir("."); len(left) != 2 {
		t.Errorf("%v are left", left)
	}
}
