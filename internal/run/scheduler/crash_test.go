package scheduler_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/run/scheduler"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/disk/disktest"
)

// command is a whole run, from the claim to the finished stack. It returns how many shots it was told are saved.
func (f *fixture) command(t *testing.T, target string) (saved int, err error) {
	work, err := restart.Claim(f.dir, f.Manifest, restart.Options{Files: f.files})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, work.Release()) }()
	if work.Damage() != nil {
		t.Fatalf("a crash left a damaged save: %v", work.Damage())
	}
	if o, err := f.run(t, work); err != nil {
		return o.Done, err
	}
	return 0, work.Finish(target, atomicfile.NewBatch(atomicfile.Options{}))
}

func TestEveryInterruptionResumesToTheSameStack(t *testing.T) {
	cuts, total := map[string]int{}, 0
	for seed := uint64(0); total < 180 || seed < 2; seed++ {
		for step := 1; ; step++ {
			files := &disktest.FS{FailAt: step, NoLinks: seed%2 == 1}
			interrupt(t, seed, files)
			if files.Failed() == "" {
				break
			}
			cuts[files.Failed()]++
			total++
		}
	}
	t.Logf("%d interruptions: %v", total, cuts)
	for _, operation := range []string{"create", "write", "sync", "sync folder", "rename", "link", "remove"} {
		if cuts[operation] == 0 {
			t.Errorf("no run was interrupted at a %s", operation)
		}
	}
}

// interrupt cuts the power under a run that is to replace an earlier stack, and runs it again on other ranks.
func interrupt(t *testing.T, seed uint64, files *disktest.FS) {
	r := rand.New(rand.NewPCG(seed, uint64(files.FailAt)))
	f := newFixture(t, newSurvey(seed, 1), cluster(1, 1))
	target := filepath.Join(filepath.Dir(f.dir), "image.stack")
	_, err := f.command(t, target)
	must(t, err)

	f.shots, f.files, f.job = 5, files, cluster(1+int(seed%2), 2)
	f.job.Pending = 0
	saved, err := f.command(t, target)
	if (err != nil) != (files.Failed() != "") {
		t.Fatalf("seed %d: after a cut at step %d (%q) the run returned %v", seed, files.FailAt, files.Failed(), err)
	}
	must(t, files.Reboot(r))
	kept, err := restart.Inspect(f.dir, f.Manifest)
	must(t, err)
	published := f.stacked(t, target)
	replaced := slices.Equal(published, f.all())
	if len(kept) < saved || !replaced && (files.Failed() == "" || len(published) != 1) {
		t.Fatalf("seed %d, step %d: %d of %d saved shots were kept, and the stack holds %v", seed, files.FailAt, len(kept), saved, published)
	}

	f.files, f.job = &disktest.FS{}, ragged(r, []int{1, 3, 5}[r.IntN(3)])
	_, err = f.command(t, target)
	must(t, err)
	f.expect(t, target, f.all())
	if left, _ := filepath.Glob(filepath.Join(f.dir, "*")); left != nil {
		t.Fatalf("seed %d, step %d: the work folder still holds %v", seed, files.FailAt, left)
	}
}

func TestFullDiskIsExplainedAndKeepsTheLastSave(t *testing.T) {
	for step := 1; step < 60; step += 3 {
		f := newFixture(t, newSurvey(1, 8), cluster(2, 2))
		f.job.Pending, f.files = 0, &disktest.FS{FailAt: step, Full: true}
		o, err := f.resume(t)
		var fault *scheduler.Fault
		if !errors.As(err, &fault) || !strings.Contains(err.Error(), "is full") || !strings.Contains(err.Error(), f.dir) {
			t.Fatalf("step %d: got %v", step, err)
		}
		if _, err := os.Stat(f.dir); (err == nil) != (o.Done > 0) || o.Done > 0 && len(f.stacked(t, f.dir)) != o.Done {
			t.Fatalf("step %d: the folder does not match %+v", step, o)
		}
		f.files = &disktest.FS{}
		_, err = f.resume(t)
		must(t, err)
		f.expect(t, f.dir, f.all())
	}
}

func TestPreviewOfARunningJobIsOneSave(t *testing.T) {
	f := newFixture(t, newSurvey(2, 60), cluster(2, 1))
	f.job.Pending = 0
	committed, ended := make(chan struct{}), make(chan struct{})
	f.job.Progress = onceSaved(committed)
	go func() {
		defer close(ended)
		if _, err := f.resume(t); err != nil {
			t.Error(err)
		}
	}()
	defer func() { <-ended }()
	<-committed
	first, err := stack.Open(f.dir)
	must(t, err)
	defer first.Close()
	for len(f.stacked(t, f.dir)) < f.shots && !t.Failed() {
		_, err := restart.Inspect(f.dir, f.Manifest)
		must(t, err)
	}
	must(t, first.Verify())
}
