package rtm_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// everyOutput asks for all the files that a migration can write.
func everyOutput() []string {
	return []string{
		"gathers.file=$/gathers.npy", "gathers.bins=[0, 40, 20]",
		"output.shot_images=$/singles", "output.snapshots=[0.1]", "output.trace=$/trace",
	}
}

// wantKept checks that each of the earlier files is still somewhere in the job's folder, under its own name.
func wantKept(t *testing.T, j rtmtest.Job, earlier map[string]string) {
	t.Helper()
	kept := map[string]bool{}
	for path, sum := range rtmtest.Contents(t, j.Dir) {
		kept[filepath.Base(path)+sum] = true
	}
	for path, sum := range earlier {
		if sum != "folder" && !kept[filepath.Base(path)+sum] {
			t.Errorf("the earlier %s is lost", path)
		}
	}
}

func TestATrialLeavesTheFinishedResultWholeInABackup(t *testing.T) {
	t.Parallel()
	for dims, ranks := range map[int]int{2: 2, 3: 1} {
		if dims == 3 && !need.Long() {
			continue
		}
		j := rtmtest.New(t, dims, rtmtest.Spread(dims, 1, 250, 100), rtmtest.Spread(dims, 2, 350, 100))
		full, _ := j.Migrate(ranks, everyOutput()...)
		earlier := rtmtest.Contents(t, j.Dir)
		var log strings.Builder
		trial := j.Config(append(everyOutput(), "data.shots=2", "source.delay=0.002")...)
		_, err := rtm.Migrate(t.Context(), trial, rtm.Options{Log: func(line string) { fmt.Fprintln(&log, line) }})
		rtmtest.Must(t, err)
		wantKept(t, j, earlier)
		rtmtest.WantText(t, log.String(),
			"image.npy, image.png, gathers.npy, gathers.png, image.report.json and image.stack to ",
			"/image.npy.backup-1\n", "/trace.backup-1\n", "/singles.backups\n", "/image.snapshots.backups\n")
		rtmtest.Must(t, stackFolders(t, j, []string{"image.npy.backup-1/image.stack"}))
		rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("stacked.npy")), full, rtmtest.Rounding)
	}
}

func TestOutputBackupsBoundsThem(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	for _, c := range []struct {
		backups, want string
	}{{"2", ""}, {"2", "1"}, {"2", "12"}, {"2", "23"}, {"0", ""}} {
		j.Migrate(1, "output.backups="+c.backups, "output.shot_images=$/singles")
		got := ""
		folders, _ := filepath.Glob(j.Path("image.npy.backup-*"))
		for _, folder := range folders {
			got += folder[len(folder)-1:]
		}
		if views, _ := filepath.Glob(j.Path("singles.backups/*")); got != c.want || len(views) != len(folders) {
			t.Fatalf("%+v: the backups are %v and %v", c, folders, views)
		}
	}
	if _, err := os.Stat(j.Path("singles.backups")); err == nil {
		t.Error("an empty folder of backups is left")
	}
}

func TestARunThatFailsLeavesTheResultInPlace(t *testing.T) {
	shots := rtmtest.Line(2)
	j := rtmtest.New(t, 2, shots...)
	j.Migrate(1)
	j.WriteShots(shots[0].Scaled(0), shots[1].Scaled(math.NaN()))
	before := rtmtest.Contents(t, j.Dir)
	// The second run fails as it writes the image.
	for _, set := range []string{"data.skip_failed=false", "data.skip_failed=true"} {
		_, err := j.Try(1, set)
		rtmtest.WantFailure(t, err)
		after := rtmtest.Contents(t, j.Dir)
		maps.DeleteFunc(after, func(path, _ string) bool { return strings.HasPrefix(path, "image.work") })
		if !maps.Equal(after, before) {
			t.Fatalf("with %s the folder went from %v to %v", set, before, after)
		}
	}
}

func TestDiscardedShotsCanBeResumedFromTheirBackup(t *testing.T) {
	j := unfinishedJob(t)
	_, err := rtm.Migrate(t.Context(), j.Config("data.shots=1"), rtm.Options{DiscardState: true})
	rtmtest.Must(t, err)
	_, report := j.Migrate(1, "output.work=$/image.work.backup-1/image.work")
	wantCounts(t, report, 3, 1)
}

func TestASecondRunMayShareNeitherTheImageNorTheStack(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	rtmtest.Must(t, os.Symlink(".", j.Path("here")))
	finish := startAndPause(t, j)
	_, image := j.Try(1, "output.work=$/other.work", "output.stack=$/other.stack")
	_, stacked := j.Try(1, "output.image=$/other.npy", "output.stack=$/here/image.stack")
	rtmtest.Must(t, finish())
	rtmtest.WantRefusal(t, image, "output.image", "in use by another job")
	rtmtest.WantRefusal(t, stacked, "output.stack", "in use by another job")
	_, err := j.Try(1, "output.work=$/new", "output.stack=$/here/new")
	rtmtest.WantRefusal(t, err, "output.stack", "is also output.work")
	if left, _ := filepath.Glob(j.Path("other*")); left != nil {
		t.Errorf("the refused runs left %v", left)
	}
}

func TestStackFallsBackToTheSaveBeforeADamagedOne(t *testing.T) {
	shots := rtmtest.Line(3)
	j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()), shots[2].Scaled(math.NaN()))
	_, err := j.Try(1, "imaging.aperture=inf")
	rtmtest.WantFailure(t, err, "The other 1 are saved")
	first := rtmtest.Contents(t, j.Path("image.work"))
	j.WriteShots(shots[1])
	_, err = j.Try(1, "imaging.aperture=inf")
	rtmtest.WantFailure(t, err, "The other 2 are saved")
	for name := range rtmtest.Contents(t, j.Path("image.work")) {
		if first[name] == "" && strings.HasPrefix(name, "rtm-tiles.") {
			rtmtest.Must(t, os.Truncate(j.Path("image.work/"+name), 100))
		}
	}
	var log strings.Builder
	o := rtm.Options{Log: func(line string) { log.WriteString(line) }}
	rtmtest.Must(t, rtm.Stack(t.Context(), j.Config("imaging.aperture=inf"), []string{j.Path("image.work")}, o))
	rtmtest.WantText(t, log.String(), "damaged", "using the save before it, which holds 1 shot")
	got := j.Image()
	j.WriteShots(shots[2])
	want, _ := j.Migrate(1, "imaging.aperture=inf", "data.shots=1", "output.image=$/one.npy")
	rtmtest.WantSame(t, got, want, rtmtest.Rounding)
}

// wantPrivate checks that only the owner may read the files that have appeared or changed, but for
// the backups of earlier ones.
func wantPrivate(t *testing.T, j rtmtest.Job, earlier map[string]string) {
	t.Helper()
	for path, sum := range rtmtest.Contents(t, j.Dir) {
		if sum == "folder" || sum == earlier[path] || strings.Contains(path, ".backup") {
			continue
		}
		info, err := os.Stat(j.Path(path))
		rtmtest.Must(t, err)
		if info.Size() > 0 && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
}

func TestAllThatComesFromAPrivateInputIsPrivate(t *testing.T) {
	for _, input := range []string{"vp.npy", "shots/001.sgy"} {
		j := rtmtest.New(t, 2, rtmtest.Line(1)...)
		rtmtest.Must(t, os.Chmod(j.Path(input), 0o600))
		before := rtmtest.Contents(t, j.Dir)
		j.Migrate(2, everyOutput()...)
		rtmtest.Must(t, stackFolders(t, j, []string{"image.stack"}))
		_, err := rtm.Model(t.Context(), j.Config("output.shots=$/new.sgy"), rtm.Options{})
		rtmtest.Must(t, err)
		wantPrivate(t, j, before)
	}
}

func TestAPrivateImageKeepsItsSuccessorAndTheSavedShotsPrivate(t *testing.T) {
	shots := rtmtest.Line(2)
	j := rtmtest.New(t, 2, shots[0])
	j.Migrate(1)
	rtmtest.Must(t, errors.Join(os.Chmod(j.Path("image.npy"), 0o600), os.Chmod(j.Path("image.stack"), 0o700)))
	j.WriteShots(shots[1].Scaled(math.NaN()))
	before := rtmtest.Contents(t, j.Dir)
	_, err := j.Try(2)
	rtmtest.WantFailure(t, err, "The other 1 are saved")
	wantPrivate(t, j, before)
	j.WriteShots(shots[1])
	before = rtmtest.Contents(t, j.Dir)
	j.Migrate(1)
	wantPrivate(t, j, before)
	if info, err := os.Stat(j.Path("image.npy.backup-1/image.stack")); err != nil || info.Mode() != fs.ModeDir|0o700 {
		t.Errorf("the backup of a private stack is %v (%v)", info, err)
	}
}

func TestStackRefusesAFilterThatTheGathersCannotTake(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.Migrate(1, everyOutput()...)
	err := stackFolders(t, j, []string{"image.stack"}, append(everyOutput(), "imaging.laplacian=true")...)
	rtmtest.WantRefusal(t, err, "imaging.laplacian", "[gathers]")
}
