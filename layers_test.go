// Package rules_test holds the rules that the whole project keeps.
package rules_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "rtm.example/rtm/"

// layers lists the packages, from the top. Each may import only those on later lines.
// A new package goes on the lowest line that allows its imports. "internal/" is left out.
const layers = `
cmd/rtm deploy
demo bench launch doctor rtmtest
rtm
engine launch/sizing
preview starter
plan inspect
wavefield wave/wavetest crew picture report
wave
active
traveltime volume/volumetest tune scattering earth survey restart queue device/pick device/devicetest
wavelet directwave relief topology counters volume stack watch physics device/cpu device/gpu device/reference
device gathers pattern imaging signal comm/mpi io/npy io/raw io/rsf device/gpu/driver/cuda device/gpu/driver/opencl
decomp boxes findings trace kernel separable cluster mpitest launch/launchtest disk/disktest device/gpu/driver/native device/gpu/driver/drivertest
cachetest grid energy comm rtm/config rtm/result atomicfile disk host need io/su launch/shell launch/target device/gpu/driver
io/segy backup
packed access lease bounded
`

// A listing is what go list says of a package.
type listing struct {
	ImportPath, Name, Dir     string
	Imports, Deps             []string
	TestImports, XTestImports []string
	GoFiles, CgoFiles         []string
	TestGoFiles, XTestGoFiles []string
}

func packages(t *testing.T) (all []listing) {
	t.Helper()
	out, err := exec.Command("go", "list", "-e", "-json", "./...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var p listing
		if err := d.Decode(&p); err != nil {
			t.Fatal(err)
		}
		for _, dir := range []string{p.Dir, path.Dir(p.Dir)} {
			_, _ = os.ReadDir(dir) // tells the test cache what go list has read
		}
		if len(p.GoFiles)+len(p.CgoFiles) > 0 {
			all = append(all, p)
		}
	}
	return all
}

func internal(importPath string) bool { return strings.HasPrefix(importPath, module+"internal/") }

// layer returns the line of a package in layers, or −1.
func layer(importPath string) int {
	name := strings.TrimPrefix(strings.TrimPrefix(importPath, module), "internal/")
	return slices.IndexFunc(strings.Split(layers, "\n"), func(line string) bool { return slices.Contains(strings.Fields(line), name) })
}

func forTests(importPath string) bool {
	name := path.Base(importPath)
	return strings.HasSuffix(name, "test") || name == "need" || name == "cluster"
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for _, p := range packages(t) {
		if layer(p.ImportPath) < 0 {
			t.Errorf("%s is not in the layers; add it", p.ImportPath)
		}
		for _, imported := range p.Imports {
			ours := strings.HasPrefix(imported, module)
			if ours && layer(imported) >= 0 && layer(imported) <= layer(p.ImportPath) {
				t.Errorf("%s imports %s, which is not below it", p.ImportPath, imported)
			}
			if (imported == "testing" || ours && forTests(imported)) && !forTests(p.ImportPath) {
				t.Errorf("%s imports %s, which is only for tests", p.ImportPath, imported)
			}
		}
	}
}

func TestTestsThatCanIndexHaveACacheOfTheirOwn(t *testing.T) {
	all, indexes := packages(t), map[string]bool{module + "internal/survey": true}
	for _, p := range all {
		indexes[p.ImportPath] = indexes[p.ImportPath] || slices.Contains(p.Deps, module+"internal/survey")
	}
	for _, p := range all {
		imports := slices.Concat(p.TestImports, p.XTestImports)
		can := indexes[p.ImportPath] || slices.ContainsFunc(imports, func(name string) bool { return indexes[name] })
		if can && len(imports) > 0 && !slices.Contains(imports, module+"internal/cachetest") {
			t.Errorf("the tests of %s would write to the user's cache; run them through cachetest.M in TestMain", p.ImportPath)
		}
	}
}
