package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

func TestOnlyModelsThatDifferMoveToABackup(t *testing.T) {
	folder := t.TempDir()
	for range 2 {
		rtmtest.Must(t, Kind{}.writeModels(folder, backup.Policy{}))
	}
	rtmtest.Must(t, os.WriteFile(filepath.Join(folder, "vp.sgy"), []byte("mine"), 0o666))
	rtmtest.Must(t, Kind{}.writeModels(folder, backup.Policy{}))
	if kept, err := os.ReadFile(filepath.Join(folder, "vp.sgy.backup-1", "vp.sgy")); string(kept) != "mine" {
		t.Errorf("the first backup holds %d bytes (%v)", len(kept), err)
	}
}

func TestAStoppedDemoResumesInEitherStage(t *testing.T) {
	rtmtest.Long(t)
	folder, sets := t.TempDir(), []string{"data.shots=1-4", "compute.threads=1"}
	// attempt stops the demo once a shot is done after that line of the log, and returns the log.
	attempt := func(ctx context.Context, after string) (string, error) {
		var log strings.Builder
		stop := make(chan struct{})
		request := sync.OnceFunc(func() { close(stop) })
		o := rtm.Options{World: comm.Local(1)[0], Stop: stop, Log: func(line string) { log.WriteString(line + "\n") }}
		o.Progress = func(done, _ int, _ float64) {
			if done > 0 && strings.Contains(log.String(), after) {
				request()
			}
		}
		err := Run(ctx, Kind{}, folder, sets, o)
		return log.String(), err
	}
	if _, err := attempt(t.Context(), "modelling"); !errors.Is(err, rtm.ErrStopped) {
		t.Fatalf("the modelling ended with %v", err)
	}
	log, err := attempt(t.Context(), "migrating")
	if !errors.Is(err, rtm.ErrStopped) {
		t.Fatalf("the migration ended with %v", err)
	}
	rtmtest.WantText(t, log, "resuming: kept", "shots.sgy.work")
	log, err = attempt(t.Context(), "never")
	rtmtest.Must(t, err)
	rtmtest.WantText(t, log, "resuming: kept", "image.work")
	if strings.Contains(log, "modelling") {
		t.Errorf("the shots were modelled again:\n%s", log)
	}
}

func TestAStoppedDemoStartsAfreshWithOtherSettings(t *testing.T) {
	rtmtest.Long(t)
	folder := t.TempDir()
	// Each attempt stops once it has modelled a shot, so the second finds the saved shots of the first.
	for _, frequency := range []string{"8", "7"} {
		stop := make(chan struct{})
		request := sync.OnceFunc(func() { close(stop) })
		o := rtm.Options{World: comm.Local(1)[0], Stop: stop, Log: func(string) {}}
		o.Progress = func(done, _ int, _ float64) {
			if done > 0 {
				request()
			}
		}
		sets := []string{"data.shots=1-4", "compute.threads=1", "source.peak_frequency=" + frequency}
		if err := Run(t.Context(), Kind{}, folder, sets, o); !errors.Is(err, rtm.ErrStopped) {
			t.Fatalf("at %s Hz the demo ended with %v", frequency, err)
		}
	}
}

func TestADemoStoppedBetweenItsStagesKeepsItsShots(t *testing.T) {
	rtmtest.Long(t)
	folder := t.TempDir()
	// attempt ends the demo as its migration begins, and reports whether it modelled the shots.
	attempt := func(sets ...string) (modelled bool) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		o := rtm.Options{World: comm.Local(1)[0], Log: func(line string) {
			modelled = modelled || strings.HasPrefix(line, "modelling")
			if strings.HasPrefix(line, "migrating") {
				cancel()
			}
		}}
		if err := Run(ctx, Kind{}, folder, append(sets, "source.peak_frequency=5"), o); ctx.Err() == nil || err == nil {
			t.Fatalf("the demo ended with %v", err)
		}
		return modelled
	}
	attempt("data.shots=1-2")
	if attempt("data.shots=1-2", "compute.threads=1") {
		t.Error("the same shots were modelled again")
	}
	if !attempt("data.shots=2-3") {
		t.Error("the shots of other settings were kept")
	}
	rtmtest.Must(t, os.Truncate(filepath.Join(folder, "shots.sgy"), 3600))
	if !attempt("data.shots=2-3") {
		t.Error("shots that have changed were kept")
	}
}

func TestTheDemoSavesOftenUnlessTheKeyIsSet(t *testing.T) {
	folder := t.TempDir()
	rtmtest.Must(t, Kind{}.writeConfigurations(folder, func(string) {}))
	intervals := map[string]time.Duration{"data.shots=1": 2 * time.Second, "output.save_every=1m": time.Minute}
	for set, want := range intervals {
		_, migration, err := Kind{}.prepareInputs(folder, []string{set}, rtm.Options{World: comm.Local(2)[1]})
		if err != nil || migration.Output.SaveEvery != want {
			t.Errorf("with %s the migration saves every %v (%v), want %v", set, migration.Output.SaveEvery, err, want)
		}
	}
}
