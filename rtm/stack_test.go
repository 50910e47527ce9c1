package rtm_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// stackFolders sums folders of the job into stacked.npy.
func stackFolders(t *testing.T, j rtmtest.Job, folders []string, sets ...string) error {
	var paths []string
	for _, folder := range folders {
		paths = append(paths, j.Path(folder))
	}
	return rtm.Stack(t.Context(), j.Config(append(sets, "output.image=$/stacked.npy")...), paths, rtm.Options{})
}

func TestStackMergesAndRefiltersWithoutTheInputs(t *testing.T) {
	t.Parallel()
	filters := []string{"imaging.illumination=true", "imaging.laplacian=true", "output.spacing=[5, 5]"}
	j := rtmtest.New(t, 2, rtmtest.Line(4)...)
	want, _ := j.Migrate(1, filters...)
	j.Migrate(1, "data.shots=1,4", "output.image=$/a.npy")
	j.Migrate(2, "data.shots=2-3", "output.image=$/b.npy")
	j.Migrate(1, "data.shots=2-3", "output.image=$/adjoint.npy", "imaging.phase=adjoint")
	rtmtest.Must(t, os.RemoveAll(j.Path("shots")))
	for _, folders := range [][]string{{"image.stack"}, {"a.stack", "b.stack"}} {
		rtmtest.Must(t, stackFolders(t, j, folders, filters...))
		rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("stacked.npy")), want, 1e-4)
	}
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"image.stack", "b.stack"}), "shot 2", "twice")
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"a.stack", "a.stack"}), "twice")
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"a.stack", "adjoint.stack"}), "imaging.phase")
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"absent"}), "absent")
	rtmtest.WantRefusal(t, stackFolders(t, j, nil), "at least one")
}

func TestStackKnowsAShotWhoseSourceHasMoved(t *testing.T) {
	shot := centreShot()
	j := rtmtest.New(t, 2, shot)
	j.Migrate(1, "imaging.aperture=inf")
	j.Migrate(1, "imaging.aperture=inf", "data.source_depth=20", "output.image=$/deeper.npy")
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"image.stack", "deeper.stack"}),
		"data.source_depth is from the headers", "but 20")
	shot.Source[0]++
	j.WriteShots(shot)
	j.Migrate(1, "imaging.aperture=inf", "output.image=$/moved.npy")
	rtmtest.WantRefusal(t, stackFolders(t, j, []string{"image.stack", "moved.stack"}), "counted twice")
}

// startAndPause starts a migration, and holds it once its first shot is saved. Calling finish lets it end.
func startAndPause(t *testing.T, j rtmtest.Job) (finish func() error) {
	c := j.Config("output.save_every=0s", "imaging.aperture=inf")
	release := make(chan struct{})
	ended := make(chan error, 1)
	saved := func() bool {
		found, _ := filepath.Glob(j.Path("image.work/rtm-manifest.*"))
		return len(found) > 0
	}
	held := make(chan struct{})
	hold := sync.OnceFunc(func() {
		close(held)
		<-release
	})
	go func() {
		_, err := rtm.Migrate(t.Context(), c, rtm.Options{Progress: func(done, _ int, _ float64) {
			for done > 0 && !saved() && t.Context().Err() == nil {
				time.Sleep(time.Millisecond)
			}
			if done > 0 {
				hold()
			}
		}})
		ended <- err
	}()
	select {
	case <-held:
	case err := <-ended:
		t.Fatalf("the job ended with %v", err)
	}
	return func() error {
		close(release)
		return <-ended
	}
}

func TestARunningJobCanBePreviewedButNotJoined(t *testing.T) {
	first, all := uninterruptedImage(t, 1), uninterruptedImage(t, 4)
	j := rtmtest.New(t, 2, rtmtest.Line(4)...)
	finish := startAndPause(t, j)
	_, second := rtm.Migrate(t.Context(), j.Config(), rtm.Options{DiscardState: true})
	preview := stackFolders(t, j, []string{"image.work"})
	rtmtest.Must(t, finish())
	rtmtest.WantRefusal(t, second, "output.work", "in use by another job")
	rtmtest.Must(t, preview)
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("stacked.npy")), first, rtmtest.Rounding)
	rtmtest.WantSame(t, j.Image(), all, rtmtest.Rounding)
}
