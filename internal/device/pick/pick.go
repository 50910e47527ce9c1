// Package pick opens the device that the key compute.device names.
package pick

import (
	"errors"
	"fmt"

	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/cpu"
	"rtm.example/rtm/internal/device/gpu"
	"rtm.example/rtm/internal/device/gpu/driver"
	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/device/gpu/driver/opencl"
)

// A Choice is either an open GPU, or the decision to use the CPU. The CPU is opened later, by
// [Choice.Device], when the number of threads is known.
type Choice struct {
	// GPU is nil if the choice is the CPU.
	GPU device.Tunable
	// Cards is the number of GPUs of the chosen kind on this host.
	Cards int
	// Note tells the user why "auto" passed over a GPU, or found none. It may be empty.
	Note string
}

// GPU opens a card of the kind "cuda" or "opencl", or none for "cpu". The kind "auto" tries CUDA,
// then an OpenCL GPU, and then settles for the CPU. localRank is the rank's number among those on
// its host, by which the ranks take different cards.
func GPU(kind string, localRank int) (Choice, error) {
	switch kind {
	case "auto":
		return auto(localRank), nil
	case "cpu":
		return Choice{}, nil
	case "cuda":
		return openCard(cuda.Devices, cuda.Open, localRank, false)
	case "opencl":
		return openCard(opencl.Devices, opencl.Open, localRank, false)
	}
	return Choice{}, errors.New(`the devices are "auto", "cpu", "cuda" and "opencl"`)
}

func auto(localRank int) Choice {
	choice, cudaErr := openCard(cuda.Devices, cuda.Open, localRank, true)
	if cudaErr == nil {
		return choice
	}
	choice, openCLErr := openCard(opencl.Devices, opencl.Open, localRank, true)
	nvidiaCards, _ := cuda.Devices()
	switch {
	case len(nvidiaCards) > 0:
		choice.Note = fmt.Sprintf("warning: CUDA cannot use the %s: %v", nvidiaCards[0].Name, cudaErr)
	case openCLErr != nil:
		choice.Note = "no GPU found; using the CPU"
	}
	return choice
}

// openCard opens a rank's card through one API, which must list its GPUs first. If the API has no
// GPU, it opens the first device of another type, unless onlyGPU is set.
func openCard(
	list func() ([]driver.Info, error), open func(index int) (driver.Context, error), localRank int, onlyGPU bool,
) (Choice, error) {
	devices, err := list()
	if err != nil {
		return Choice{}, err
	}
	cards := 0
	for _, d := range devices {
		if d.GPU {
			cards++
		}
	}
	if cards == 0 && onlyGPU {
		return Choice{}, errors.New("no GPU")
	}
	cards = max(cards, 1)
	context, err := open(localRank % cards)
	if err != nil {
		return Choice{}, err
	}
	return Choice{GPU: gpu.New(context), Cards: cards}, nil
}

// Device returns the GPU, or else opens the CPU with its fastest kernels and that many threads.
func (c Choice) Device(threads int) device.Tunable {
	if c.GPU != nil {
		return c.GPU
	}
	return cpu.Open(cpu.Variants()[0], threads)
}
