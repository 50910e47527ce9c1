package restart

import (
	"os"
	"strconv"
	"testing"
)

func TestSecondJobIsKeptOutEvenWhenItDiscards(t *testing.T) {
	dir := t.TempDir()
	w := claim(t, dir)
	must(t, save(w, 1))
	_, err := Claim(dir, wanted("12"), Options{Discard: true})
	wantError(t, err, "in use", strconv.Itoa(os.Getpid()))
	must(t, save(w, 10))
	must(t, w.Release())
	claim(t, dir)
	expectSum(t, dir, 11)
}

func TestJobThatLostItsLeaseChangesNothing(t *testing.T) {
	dir := t.TempDir()
	old := claim(t, dir)
	must(t, save(old, 1))
	must(t, os.Remove(old.lease.Path))
	must(t, save(claim(t, dir), 10))
	wantError(t, save(old, 100), "lease")
	wantError(t, old.Finish("", noOutputs()), "lease")
	wantError(t, old.Release(), "lease")
	expectSum(t, dir, 11)
}
