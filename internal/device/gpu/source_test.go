package gpu

import (
	"os"
	"testing"

	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/need"
)

func TestNVRTCCompilesEveryVariantWithoutSpills(t *testing.T) {
	prefix := os.Getenv("RTM_TEST_CUDA_PREFIX")
	need.Have(t, prefix != "", "NVRTC (conda-forge: cuda-nvrtc), with its prefix in RTM_TEST_CUDA_PREFIX")
	t.Setenv("CUDA_HOME", prefix)
	for _, arch := range []string{"sm_80", "sm_90"} {
		for _, dims := range []int{2, 3} {
			for radius := 2; radius <= 8; radius += 2 {
				cubin, log, err := cuda.Compile(variantFor(dims, radius).source(), arch,
					"-Xptxas=-warn-spills", "-Xptxas=-warn-lmem-usage", "-Xptxas=-Werror")
				if err != nil || len(cubin) == 0 {
					t.Errorf("%s, %dD, radius %d: %v\n%s", arch, dims, radius, err, log)
				}
			}
		}
	}
}
