package deploy

import (
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return data
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	return output(t, cmd)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%.500s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// sameImage compares the image.sgy of two folders, to within rounding.
func sameImage(t *testing.T, got, want string) {
	t.Helper()
	a, b := samples(read(t, got, "image.sgy")), samples(read(t, want, "image.sgy"))
	if len(a) != len(b) {
		t.Fatalf("the image has %d samples, want %d", len(a), len(b))
	}
	var misfit, energy float64
	for i := range a {
		misfit += (a[i] - b[i]) * (a[i] - b[i])
		energy += b[i] * b[i]
	}
	if relative := math.Sqrt(misfit / energy); !(relative < 1e-4) {
		t.Errorf("the image differs by %g of the release's demo", relative)
	}
}

// samples returns the samples of all the traces of a SEG-Y file in big-endian IEEE format.
func samples(file []byte) (all []float64) {
	const samplesPerTraceAt, fileHeaderBytes, traceHeaderBytes = 3220, 3600, 240
	n := int(binary.BigEndian.Uint16(file[samplesPerTraceAt:]))
	for trace := file[fileHeaderBytes:]; len(trace) > 0; trace = trace[traceHeaderBytes+4*n:] {
		for k := range n {
			bits := binary.BigEndian.Uint32(trace[traceHeaderBytes+4*k:])
			all = append(all, float64(math.Float32frombits(bits)))
		}
	}
	return all
}
