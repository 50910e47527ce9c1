package gpu_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/devicetest"
	"rtm.example/rtm/internal/need"
)

// orders keeps the quick tests to one, since a CPU takes seconds to compile each.
func orders() []int {
	if need.Long() {
		return []int{4, 8, 12, 16}
	}
	return []int{8}
}

func TestOpenCLMatchesTheReference(t *testing.T) {
	d := devicetest.OpenCL(t)
	devicetest.Kernels(t, d, orders(), 2, grid.Index{20, 24, 150})
	devicetest.Denormals(t, d)
}

func TestCUDAMatchesTheReference(t *testing.T) {
	d := devicetest.CUDA(t)
	devicetest.Kernels(t, d, []int{4, 8, 12, 16}, 3, grid.Index{80, 40, 300})
	devicetest.Denormals(t, d)
}

// Oclgrind reports on stderr and exits 0, so it runs in a child that is this test again.
func TestOclgrindFindsNoRaceOrBadRead(t *testing.T) {
	const library = "/usr/lib/oclgrind/liboclgrind-rt.so"
	if os.Getenv("RTM_OPENCL_LIBRARY") == library {
		runtime.LockOSThread()
		d := devicetest.OpenCL(t)
		t.Log("running on", d.Info().Name)
		devicetest.Kernels(t, d, orders(), 1, grid.Index{4, 20, 75})
		return
	}
	_, err := os.Stat(library)
	need.Have(t, err == nil, "Oclgrind (Debian: oclgrind)")
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "RTM_OPENCL_LIBRARY="+library, "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1",
		"OCLGRIND_BUILD_OPTIONS=-cl-opt-disable") // it cannot follow the optimiser's freeze instruction
	var findings strings.Builder
	child.Stderr = &findings
	out, err := child.Output()
	if err != nil || findings.Len() > 0 || !strings.Contains(string(out), "running on Oclgrind") {
		t.Fatalf("%v\n%s\n%.3000s", err, out, findings.String())
	}
}
