package restart

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rtm.example/rtm/internal/sys/atomicfile"
)

// finishedStack returns a stack whose cells hold 111.
func finishedStack(t *testing.T) string {
	dir, _ := saved(t)
	target := filepath.Join(t.TempDir(), "image.stack")
	must(t, claim(t, dir).Finish(target, noOutputs()))
	return target
}

func TestAnImageThatCannotBePutInPlaceLeavesTheEarlierStack(t *testing.T) {
	target, dir := finishedStack(t), t.TempDir()
	before := listing(filepath.Dir(target))
	w := claim(t, dir)
	must(t, save(w, 7))
	outputs := atomicfile.NewBatch(atomicfile.Options{})
	outputs.Adopt(filepath.Join(filepath.Dir(target), "image.sgy"), filepath.Join(dir, "missing"))
	wantError(t, w.Finish(target, outputs), "image.sgy")
	must(t, w.Release())
	expectSum(t, target, 111)
	expectSum(t, dir, 7)
	if after := listing(filepath.Dir(target)); !slices.Equal(after, before) || len(listing(target)) != 2 {
		t.Errorf("the failure left %v, and in the stack %v", after, listing(target))
	}
}

func TestAFinishedStackThatServesAsTheWorkFolderIsBackedUp(t *testing.T) {
	for _, keep := range []bool{false, true} {
		dir, target := finishedStack(t), ""
		if keep {
			target = dir
		}
		w := claim(t, dir)
		must(t, save(w, 1000))
		must(t, w.Finish(target, noOutputs()))
		expectSum(t, dir+".backup-1/image.stack", 111)
		if keep {
			expectSum(t, dir, 1111)
		}
	}
}

func TestAStackInTheImagesOwnFolderIsBackedUpThere(t *testing.T) {
	target := finishedStack(t)
	w := claim(t, t.TempDir())
	must(t, save(w, 7))
	outputs := atomicfile.NewBatch(atomicfile.Options{})
	defer outputs.Close()
	must(t, outputs.Write(filepath.Join(target, "image.sgy"), func(io.Writer) error { return nil }))
	must(t, w.Finish(target, outputs))
	expectSum(t, target, 7)
	expectSum(t, filepath.Join(target, "image.sgy.backup-1", "image.stack"), 111)
}

func TestAStackBehindASymbolicLinkIsReplacedWhereItLies(t *testing.T) {
	target, link := finishedStack(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(target, link))
	w := claim(t, t.TempDir())
	must(t, save(w, 7))
	must(t, w.Finish(link, noOutputs()))
	expectSum(t, target, 7)
	expectSum(t, target+".backup-1/image.stack", 111)
}
