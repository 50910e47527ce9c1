// Package pick opens the device that compute.device names.
package pick

import (
	"errors"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/gpu"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/device/gpu/driver/opencl"
)

// A Choice is a device, or the decision to use the CPU, whose threads are known only later.
type Choice struct {
	GPU   device.Tunable // nil for the CPU
	Cards int            // of that kind on this host
	Note  string         // what "auto" passed over, if the user should know
}

// GPU opens the card for the rank that is the given one on its host, so that ranks take different cards.
// The kind "auto" takes CUDA, then an OpenCL GPU, then the CPU.
func GPU(kind string, local int) (Choice, error) {
	switch kind {
	case "cpu":
		return Choice{}, nil
	case "cuda":
		return open(cuda.Devices, cuda.Open, local, false)
	case "opencl":
		return open(opencl.Devices, opencl.Open, local, false)
	case "auto":
	default:
		return Choice{}, errors.New(`the devices are "auto", "cpu", "cuda" and "opencl"`)
	}
	c, noCUDA := open(cuda.Devices, cuda.Open, local, true)
	if noCUDA == nil {
		return c, nil
	}
	c, err := open(opencl.Devices, opencl.Open, local, true)
	if cards, _ := cuda.Devices(); len(cards) > 0 {
		c.Note = fmt.Sprintf("warning: CUDA cannot use the %s: %v", cards[0].Name, noCUDA)
	} else if err != nil {
		c.Note = "no GPU found; using the CPU"
	}
	return c, nil
}

func open(list func() ([]driver.Info, error), start func(int) (driver.Context, error), local int, onlyGPU bool) (Choice, error) {
	found, err := list()
	if err != nil {
		return Choice{}, err
	}
	cards := len(slices.DeleteFunc(slices.Clone(found), func(d driver.Info) bool { return !d.GPU })) // they are listed first
	if cards == 0 && onlyGPU {
		return Choice{}, errors.New("no GPU")
	}
	cards = max(cards, 1)
	context, err := start(local % cards)
	if err != nil {
		return Choice{}, err
	}
	return Choice{GPU: gpu.New(context), Cards: cards}, nil
}

// Device returns the card, or else starts the CPU's fastest kernels on that many threads.
func (c Choice) Device(threads int) device.Tunable {
	if c.GPU != nil {
		return c.GPU
	}
	return cpu.Open(cpu.Variants()[0], threads)
}
