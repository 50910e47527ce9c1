package rtmtest

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rtm.example/rtm/comm"
	"rtm.example/rtm/io/npy"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

// A Job is a folder with a run.toml, its model in vp.npy and its shots in shots/.
type Job struct {
	Dir string
	t   testing.TB
}

// New writes a job that migrates the shots to image.npy, unfiltered, on one CPU thread for each rank.
func New(t testing.TB, dims int, shots ...Shot) Job {
	j := Job{t.TempDir(), t}
	j.WriteFile("run.toml", fmt.Appendf(nil, `model = { vp = "vp.npy", spacing = [10%s] }
data.files = ["shots/*.sgy"]
source.peak_frequency = %g
imaging = { illumination = false, laplacian = false }
compute = { device = "cpu", threads = 1 }
output.image = "image.npy"
`, strings.Repeat(", 10", dims-1), Frequency))
	j.WriteModel("vp.npy", dims, func(_, _ float64) float64 { return Velocity })
	j.WriteShots(shots...)
	return j
}

// Path returns the path of a name in the job's folder.
func (j Job) Path(name string) string { return filepath.Join(j.Dir, name) }

// WriteFile writes a file, and the folders above it.
func (j Job) WriteFile(name string, data []byte) {
	j.t.Helper()
	Must(j.t, os.MkdirAll(filepath.Dir(j.Path(name)), 0o777))
	Must(j.t, os.WriteFile(j.Path(name), data, 0o666))
}

// WriteShots writes each shot to a file of its own, named like shots/001.sgy.
func (j Job) WriteShots(shots ...Shot) {
	for _, s := range shots {
		j.WriteFile(fmt.Sprintf("shots/%03d.sgy", s.Number), s.encode(j.t))
	}
}

// WriteModel writes a property of the earth as .npy, from its values v every 10 m.
func (j Job) WriteModel(name string, dims int, v func(x, z float64) float64) {
	const nx, nz = int(Width/10 + 1), int(Depth/10 + 1)
	shape := []int{nx, nz}
	ny := 1
	if dims == 3 {
		ny = nx
		shape = []int{nx, ny, nz}
	}
	values := make([]float32, nx*ny*nz)
	for i := range values {
		values[i] = float32(v(10*float64(i/(ny*nz)), 10*float64(i%nz)))
	}
	j.WriteArray(name, Array{shape, values})
}

// WriteArray writes a .npy file.
func (j Job) WriteArray(name string, a Array) {
	var file bytes.Buffer
	w, err := npy.NewWriter(&file, a.Shape)
	Must(j.t, err)
	Must(j.t, errors.Join(w.Write(a.Data), w.Close()))
	j.WriteFile(name, file.Bytes())
}

// Config loads run.toml with overrides, in which "$" stands for the job's folder.
func (j Job) Config(sets ...string) config.Config {
	j.t.Helper()
	expanded := make([]string, len(sets))
	for i, set := range sets {
		expanded[i] = strings.ReplaceAll(set, "$", j.Dir)
	}
	c, err := config.Load(j.Path("run.toml"), expanded)
	Must(j.t, err)
	return c
}

// Ranks calls run on n ranks in this process, and checks that all end alike. It returns rank 0's results.
func Ranks[T any](t testing.TB, n int, run func(rank int, o rtm.Options) (T, error)) (T, error) {
	t.Helper()
	values, errs := make([]T, n), make([]error, n)
	var ranks sync.WaitGroup
	for rank, world := range comm.Local(n) {
		ranks.Go(func() { values[rank], errs[rank] = run(rank, rtm.Options{World: world}) })
	}
	ranks.Wait()
	for rank, err := range errs {
		if fmt.Sprint(err) != fmt.Sprint(errs[0]) || errors.Is(err, rtm.ErrInput) != errors.Is(errs[0], rtm.ErrInput) {
			t.Errorf("rank %d ended with %v, and rank 0 with %v", rank, err, errs[0])
		}
	}
	return values[0], errs[0]
}

// Try migrates on that many ranks, with overrides as for Config, and returns the report or the error.
func (j Job) Try(ranks int, sets ...string) (*result.Report, error) {
	j.t.Helper()
	c := j.Config(sets...)
	return Ranks(j.t, ranks, func(_ int, o rtm.Options) (*result.Report, error) {
		return rtm.Migrate(j.t.Context(), c, o)
	})
}

// Migrate is like Try, but ends the test on an error, and returns the image too.
func (j Job) Migrate(ranks int, sets ...string) (Array, *result.Report) {
	j.t.Helper()
	report, err := j.Try(ranks, sets...)
	Must(j.t, err)
	return ReadNPY(j.t, j.Config(sets...).Output.Image), report
}

// Image returns what image.npy holds.
func (j Job) Image() Array {
	j.t.Helper()
	return ReadNPY(j.t, j.Path("image.npy"))
}

// Contents returns a checksum of each file under dir, and "folder" for each folder.
func Contents(t testing.TB, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if e.IsDir() {
			found[name] = "folder"
			return nil
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = fmt.Sprintf("%.4x", sha256.Sum256(data))
		return err
	}))
	return found
}
