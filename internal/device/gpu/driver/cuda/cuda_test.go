package cuda

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/gpu/driver/drivertest"
	"rtm.example/rtm/internal/testutil/need"
)

const prefixVariable = "RTM_TEST_CUDA_PREFIX"

// includeFlag returns the compiler flag that finds the real cuda.h and nvrtc.h.
func includeFlag(t *testing.T) string {
	prefix := os.Getenv(prefixVariable)
	direct, _ := filepath.Glob(prefix + "/include/cuda.h")
	byTarget, _ := filepath.Glob(prefix + "/targets/*/include/cuda.h")
	found := slices.Concat(direct, byTarget)
	need.Have(t, prefix != "" && len(found) > 0, "CUDA 13's headers (conda-forge: cuda-cudart-dev, cuda-nvrtc-dev) under $"+prefixVariable)
	return "-I" + filepath.Dir(found[0])
}

func haveCompiler(t *testing.T) compiler {
	if prefix := os.Getenv(prefixVariable); prefix != "" {
		t.Setenv("CUDA_HOME", prefix)
	}
	c, err := findCompiler([]int{13, 12})
	need.Have(t, err == nil, "NVRTC (conda-forge: cuda-nvrtc) under $"+prefixVariable)
	return c
}

func TestHeader(t *testing.T) {
	// Every driver has the first cuEventElapsedTime, and only those since CUDA 12.8 the second.
	const first = "#undef cuEventElapsedTime\n__typeof__(cuEventElapsedTime_v2) cuEventElapsedTime;\n"
	drivertest.Header(t, "#include <cuda.h>\n#include <nvrtc.h>\n"+first, includeFlag(t))
}

func TestCard(t *testing.T) {
	if _, err := Devices(); err != nil {
		t.Skip(err)
	}
	haveCompiler(t)
	c, err := Open(0)
	if err != nil {
		t.Fatal(err)
	}
	drivertest.Run(t, c)
}

func TestStandIn(t *testing.T) {
	haveCompiler(t)
	path := filepath.Join(t.TempDir(), "standin.so")
	drivertest.CC(t, `#include "testdata/libcuda.c"`, includeFlag(t), "-shared", "-fPIC", "-o", path)

	t.Setenv("CUDA_VISIBLE_DEVICES", "-1")
	_, err := devices(path)
	drivertest.Refused(t, err, "CUDA_ERROR_NO_DEVICE", `CUDA_VISIBLE_DEVICES, now "-1"`)
	t.Setenv("CUDA_VISIBLE_DEVICES", "0")

	want := driver.Info{
		API: "cuda", Name: "Stand-in", GPU: true, UUID: "GPU-00112233-4455-6677-8899-aabbccddeeff",
		Memory: 1 << 30, MaxAlloc: 1 << 30, Units: 132, MaxThreads: 1024, SharedBytes: 49152,
	}
	if got, err := devices(path); err != nil || !slices.Equal(got, []driver.Info{want}) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	_, err = open(path, 1)
	drivertest.Refused(t, err, "no CUDA device 1")
	c, err := open(path, 0)
	if err != nil {
		t.Fatal(err)
	}
	drivertest.Run(t, c)
}

func TestCompile(t *testing.T) {
	haveCompiler(t)
	for _, arch := range []string{"sm_80", "sm_90"} {
		cubin, log, err := Compile(drivertest.Source, arch, "-Xptxas=-v")
		if err != nil || !bytes.HasPrefix(cubin, []byte("\x7fELF")) || !strings.Contains(log, "'combine' for '"+arch+"'") {
			t.Errorf("%s: %d bytes, error %v, log %q", arch, len(cubin), err, log)
		}
	}
	ptx, _, err := Compile(drivertest.Source, "compute_90")
	if err != nil || !bytes.Contains(ptx, []byte("mul.rn.ftz.f32")) || bytes.Contains(ptx, []byte("fma.")) || !bytes.HasSuffix(ptx, []byte{0}) {
		t.Errorf("want a C string of PTX that flushes denormals and does not contract, got error %v and\n%s", err, ptx)
	}
}

func TestTarget(t *testing.T) {
	c := haveCompiler(t)
	for arch, want := range map[int]string{80: "sm_80", 90: "sm_90", 85: "compute_80", 95: "compute_90"} {
		if got, err := c.target(arch); got != want {
			t.Errorf("capability %d: got %q, %v; want %q", arch, got, err, want)
		}
	}
	_, err := c.target(30)
	drivertest.Refused(t, err, "sm_30", nvrtcVariable)
}

func TestMissingLibraries(t *testing.T) {
	_, err := devices("libabsent.so.1")
	drivertest.Refused(t, err, "libabsent.so.1", "NVIDIA driver", "--nv")
	t.Setenv(nvrtcVariable, "")
	_, err = findCompiler([]int{99})
	drivertest.Refused(t, err, "libnvrtc.so.99", "$CUDA_HOME", "cuda-nvrtc")
	t.Setenv(nvrtcVariable, "libm.so.6")
	_, _, err = Compile("", "sm_90")
	drivertest.Refused(t, err, nvrtcVariable, "lacks the function nvrtc")
}
