package cpu_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/devicetest"
)

func TestEveryVariantMatchesTheReference(t *testing.T) {
	for _, v := range cpu.Variants() {
		t.Run(v.Name, func(t *testing.T) {
			d := cpu.Open(v, 3)
			defer d.Close()
			devicetest.Kernels(t, d, []int{4, 8, 12, 16}, 3, grid.Index{14, 7, 90})
		})
	}
}

func TestThreadsShareLargeBoxes(t *testing.T) {
	d := cpu.Open(cpu.Variants()[0], 5)
	defer d.Close()
	devicetest.Kernels(t, d, []int{4}, 2, grid.Index{70, 40, 150})
}

func TestDenormalsAreFlushedOnlyInsideKernels(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d := cpu.Open(cpu.Variants()[0], 1)
	defer d.Close()
	devicetest.Denormals(t, d)
	small := 1e-20 * (1 + rand.Float32()) // The compiler would square a constant itself.
	if math.Float32bits(small*small) == 0 {
		t.Error("the thread still flushes denormals after the kernel")
	}
}
