package rtm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// migrationLog migrates a job, and returns the log.
func migrationLog(t *testing.T, j rtmtest.Job, discard bool, sets ...string) string {
	t.Helper()
	var log strings.Builder
	o := rtm.Options{DiscardState: discard, Log: func(line string) { fmt.Fprintln(&log, line) }}
	_, err := rtm.Migrate(t.Context(), j.Config(sets...), o)
	rtmtest.Must(t, err)
	return log.String()
}

func wantNoText(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in:\n%s", part, text)
	}
}

func TestWithoutBackupsEveryRemovalIsLogged(t *testing.T) {
	t.Parallel()
	j := unfinishedJob(t, "output.shot_images=$/singles")
	j.WriteFile("image.npy", []byte("the user's"))
	log := migrationLog(t, j, true, "output.backups=0", "output.shot_images=$/singles")
	rtmtest.WantText(t, log, "removed the earlier image.work from", "removed the earlier image.npy from",
		"singles and their backups are removed")
	log = migrationLog(t, j, false, "output.backups=0", "output.work=$/image.stack", `output.stack=""`)
	rtmtest.WantText(t, log, "goes on from the earlier image.stack", "no copy is kept")
}

func TestAStackThatARunGoesOnFromIsSaidToBeCopied(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	j.Migrate(1, "data.shots=1")
	log := migrationLog(t, j, false, "output.work=$/image.stack", `output.stack=""`)
	rtmtest.WantText(t, log, "copied the earlier image.stack to ", "kept 1 of 2 shots")
	wantNoText(t, log, "moved the earlier image.stack")
}

func TestABackupThatHoldsAnInputIsNotPruned(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.Migrate(1)
	j.Migrate(1)
	for range 2 {
		_, err := tryModelling(t, j, 1, "output.report=$/new/report.json")
		rtmtest.Must(t, err)
	}
	rtmtest.Must(t, os.Symlink("new/shots.sgy.backup-1/shots.sgy", j.Path("link.sgy")))
	for _, input := range []string{"new/shots.sgy.backup-1/shots.sgy", "new/shots.sgy.backup-*/*.sgy", "link.sgy"} {
		_, err := tryModelling(t, j, 1, fmt.Sprintf("data.files=[%q]", j.Path(input)), "output.backups=0")
		rtmtest.Must(t, err)
	}
	folders := []string{j.Path("image.npy.backup-1/image.stack")}
	rtmtest.Must(t, rtm.Stack(t.Context(), j.Config("output.backups=0"), folders, rtm.Options{}))
	for _, name := range []string{"new/shots.sgy.backup-1/shots.sgy", "image.npy.backup-1/image.npy"} {
		_, err := os.Stat(j.Path(name))
		rtmtest.Must(t, err)
	}
	if backups, _ := filepath.Glob(j.Path("new/*.backup-*")); len(backups) != 1 {
		t.Errorf("the backups are %v", backups)
	}
}

func TestAnotherRunsStackAndWorkFolderAreRefusedInEitherRole(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	tried := false
	o := rtm.Options{Progress: func(int, int, float64) {
		if tried {
			return
		}
		tried = true
		for _, set := range []string{"output.work=$/image.stack", "output.stack=$/image.work"} {
			second := rtm.Options{Progress: func(int, int, float64) {
				t.Errorf("with %s a second run began to migrate", set)
			}}
			_, err := rtm.Migrate(t.Context(), j.Config("output.image=$/b.npy", set), second)
			if err == nil || !strings.Contains(err.Error(), "in use by another job") {
				t.Errorf("with %s a second run ended with %v", set, err)
			}
		}
	}}
	_, err := rtm.Migrate(t.Context(), j.Config(), o)
	rtmtest.Must(t, err)
	if !tried {
		t.Error("the first run reported no progress")
	}
}

func TestAKilledRunsProbeIsRemovedFromTheStack(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	probe := "image.stack/.rtm-partial.91439f4d215ecef0.272b8c525538e696.2548.406606.elsewhere"
	j.WriteFile(probe+"/rtm-probe", nil)
	rtmtest.Must(t, os.Chtimes(j.Path(probe), time.Time{}, time.Now().Add(-time.Hour)))
	j.Migrate(1)
	if left, _ := filepath.Glob(j.Path("image.stack/.*")); left != nil {
		t.Errorf("%v are left", left)
	}
}

func TestAFolderThatCannotBeWrittenIsRefusedByItsOwnName(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteFile("image.stack", nil)
	_, err := j.Try(1)
	rtmtest.WantRefusal(t, err, "output.stack", "image.stack: ")
	wantNoText(t, err.Error(), "rtm-probe")
}

func TestAShotFileThatChangesDuringModellingIsNoFailureToSave(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)[0].Lasting(30))
	o := rtm.Options{Progress: func(done, _ int, fraction float64) {
		if done == 0 && fraction > 0 { // the shot is being propagated, so the change is found as it is written
			_ = os.Chtimes(j.Path("shots/001.sgy"), time.Time{}, time.Unix(1700000000, 0)) // or else the run succeeds
		}
	}}
	_, err := rtm.Model(t.Context(), j.Config(modelledShots), o)
	rtmtest.WantFailure(t, err, "changed during the run")
	wantNoText(t, err.Error(), "cannot save")
}

func TestTheLogSaysWhenInputsMakeTheResultsPrivate(t *testing.T) {
	const line = "only those who may read the inputs"
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	for name := range rtmtest.Contents(t, j.Dir) { // whatever the umask
		rtmtest.Must(t, os.Chmod(j.Path(name), 0o755))
	}
	wantNoText(t, migrationLog(t, j, false), line)
	rtmtest.Must(t, os.Chmod(j.Path("shots/001.sgy"), 0o600))
	if log := migrationLog(t, j, false); strings.Count(log, line) != 1 {
		t.Errorf("want one line about permissions in:\n%s", log)
	}
}
