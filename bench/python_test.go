package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

// python returns an interpreter that has a module, for which it installs packages from PyPI the first time.
func python(b *testing.B, module string, packages ...string) string {
	cache, err := os.UserCacheDir()
	rtmtest.Must(b, err)
	venv := filepath.Join(cache, "rtm-"+module)
	path := filepath.Join(venv, "bin", "python")
	if exec.Command(path, "-c", "import "+module).Run() != nil {
		for _, c := range [][]string{{"python3", "-m", "venv", venv}, append([]string{path, "-m", "pip", "install", "-q"}, packages...)} {
			if out, err := exec.Command(c[0], c[1:]...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %v: %s", c, err, out)
			}
		}
	}
	return path
}
