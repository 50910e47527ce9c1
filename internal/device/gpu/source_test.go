package gpu

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/device/kernel"
	"rtm.example/rtm/internal/testutil/need"
)

func TestNVRTCCompilesEveryVariantWithoutSpills(t *testing.T) {
	prefix := os.Getenv("RTM_TEST_CUDA_PREFIX")
	need.Have(t, prefix != "", "NVRTC (conda-forge: cuda-nvrtc), with its prefix in RTM_TEST_CUDA_PREFIX")
	t.Setenv("CUDA_HOME", prefix)
	for _, arch := range []string{"sm_80", "sm_90"} {
		for _, dims := range []int{2, 3} {
			for radius := 2; radius <= 8; radius += 2 {
				cubin, log, err := cuda.Compile(variantFor(dims, radius, device.Tuning{}).source(), arch,
					"-Xptxas=-warn-spills", "-Xptxas=-warn-lmem-usage", "-Xptxas=-Werror")
				if err != nil || len(cubin) == 0 {
					t.Errorf("%s, %dD, radius %d: %v\n%s", arch, dims, radius, err, log)
				}
			}
		}
	}
}

func TestHiprtcCompilesEveryVariantWithoutSpills(t *testing.T) {
	prefix := os.Getenv("RTM_TEST_HIP_PREFIX")
	need.Have(t, prefix != "", "hiprtc (conda-forge: hip-runtime-amd), with its prefix in RTM_TEST_HIP_PREFIX")
	compiler, lib := filepath.Join(t.TempDir(), "hiprtc"), filepath.Join(prefix, "lib")
	if out, err := exec.Command("gcc", "-Wall", "-Werror", "-o", compiler, "testdata/hiprtc.c",
		"-L", lib, "-Wl,-rpath,"+lib, "-lhiprtc").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	usage := regexp.MustCompile(`(?:[SV]GPRs Spill|ScratchSize \[bytes/lane\]): (\d+)`)
	for _, arch := range []string{"gfx90a", "gfx942"} {
		for _, dims := range []int{2, 3} {
			for radius := 2; radius <= 8; radius += 2 {
				run := exec.Command(compiler, "--offload-arch="+arch,
					"-O3", "-ffp-contract=off", "-Rpass-analysis=kernel-resource-usage")
				run.Stdin = strings.NewReader(variantFor(dims, radius, device.Tuning{}).source())
				log, err := run.CombinedOutput()
				figures := usage.FindAllSubmatch(log, -1)
				spills := slices.ContainsFunc(figures, func(m [][]byte) bool { return string(m[1]) != "0" })
				if err != nil || len(figures) < 3*int(kernel.TTIFlux+1) || spills {
					t.Errorf("%s, %dD, radius %d: %v\n%s", arch, dims, radius, err, log)
				}
			}
		}
	}
}
