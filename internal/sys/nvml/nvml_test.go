package nvml

import (
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// standIn builds testdata/libnvidia-ml.c with the C compiler that cgo uses, and returns its path.
func standIn(t *testing.T, flags ...string) string {
	t.Helper()
	compiler, err := exec.Command("go", "env", "CC").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), libraryName)
	words := slices.Concat(strings.Fields(string(compiler)), flags,
		[]string{"-Wall", "-Werror", "-shared", "-fPIC", "-o", path, "testdata/libnvidia-ml.c"})
	if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestGPUsAreDescribed(t *testing.T) {
	path := standIn(t)
	want := []GPU{
		{UUID: "GPU-0", NearCores: []int{0, 63}, NVLinks: []int{1, 1}, NVLinkPeers: []int{1}},
		{UUID: "GPU-2", NearCores: []int{128, 191}, NVLinks: []int{0, 0}, NVLinkPeers: []int{0}, PCIePeers: []int{2}},
		{UUID: "GPU-3", NearCores: []int{192, 255}, NVLinks: []int{ToSwitch}, PCIePeers: []int{1}},
	}
	for range 2 { // The stand-in aborts if the first session is left open.
		if got := describeGPUs(path); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestEnergyIsReadByUUID(t *testing.T) {
	path := standIn(t)
	_, err := openEnergyCounter(path, "GPU-7")
	wantError(t, err, "does not find GPU-7: Not Found")

	counter, err := openEnergyCounter(path, "GPU-2")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := counter.Millijoules(); got != 7e9+2 || err != nil {
		t.Errorf("got %d mJ and %v, want 7000000002", got, err)
	}
	counter.Close()

	counter, err = openEnergyCounter(path, "GPU-3")
	if err != nil {
		t.Fatal(err)
	}
	defer counter.Close()
	_, err = counter.Millijoules()
	wantError(t, err, "no energy for GPU-3: Not Supported")
}

func TestAnOldDriverReportsWhatItCan(t *testing.T) {
	path := standIn(t, "-DOLD_DRIVER")
	want := GPU{UUID: "GPU-2", NearCores: []int{128, 191}, PCIePeers: []int{2}}
	if got := describeGPUs(path); len(got) != 3 || !reflect.DeepEqual(got[1], want) {
		t.Errorf("got %+v, want three GPUs with %+v second", got, want)
	}
	counter, err := openEnergyCounter(path, "GPU-2")
	if err != nil {
		t.Fatal(err)
	}
	defer counter.Close()
	_, err = counter.Millijoules()
	wantError(t, err, "no energy for GPU-2")
}

func TestWithoutADriverThereAreNoGPUs(t *testing.T) {
	t.Setenv("STANDIN_NVML_FAILS", "1")
	for _, path := range []string{filepath.Join(t.TempDir(), "absent.so"), standIn(t)} {
		if got := describeGPUs(path); got != nil {
			t.Errorf("%s: found %+v", path, got)
		}
		_, err := openEnergyCounter(path, "GPU-0")
		wantError(t, err, "NVML does not start")
	}
}
