package cuda

// #include "call.h"
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rtm.example/rtm/internal/device/gpu/driver/native"
)

const nvrtcVariable = "RTM_NVRTC_LIBRARY"

// A compiler is a loaded NVRTC.
type compiler struct {
	nvrtc *C.Nvrtc
	path  string
}

// Compile builds source as [driver.Context.Build] does, but with no driver or card, and with further NVRTC options.
// An arch like "sm_90" gives a cubin, and one like "compute_90" PTX. An error includes the log.
func Compile(source, arch string, options ...string) (cubin []byte, log string, err error) {
	c, err := findCompiler([]int{13, 12})
	if err != nil {
		return nil, "", err
	}
	return c.compile(source, arch, options)
}

// majorsFor orders the NVRTC versions to try: 13 needs a driver for CUDA 13, and has dropped cards before sm_75.
func majorsFor(driverVersion, arch int) []int {
	if driverVersion < 13000 || arch < 75 {
		return []int{12, 13}
	}
	return []int{13, 12}
}

func findCompiler(majors []int) (compiler, error) {
	if path := os.Getenv(nvrtcVariable); path != "" {
		c, err := loadCompiler(path)
		if err != nil {
			return c, fmt.Errorf("%s does not give NVRTC (%w); set it to the path of libnvrtc.so.13 or libnvrtc.so.12", nvrtcVariable, err)
		}
		return c, nil
	}
	folders := []string{""} // the loader's path
	for _, prefix := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("CONDA_PREFIX"), "/usr/local/cuda"} {
		if prefix != "" {
			folders = append(folders, filepath.Join(prefix, "lib64"), filepath.Join(prefix, "lib"))
		}
	}
	var first error
	for _, major := range majors {
		for _, folder := range folders {
			c, err := loadCompiler(filepath.Join(folder, fmt.Sprint("libnvrtc.so.", major)))
			if err == nil {
				return c, nil
			}
			first = cmp.Or(first, err)
		}
	}
	return compiler{}, fmt.Errorf("no NVRTC 13 or 12 on the loader's path or under $CUDA_HOME, $CUDA_PATH, $CONDA_PREFIX or /usr/local/cuda (%w); "+
		"load a CUDA toolkit, install conda-forge's cuda-nvrtc, or set %s to the library", first, nvrtcVariable)
}

func loadCompiler(path string) (compiler, error) {
	api, err := native.Load[C.Nvrtc](path, C.GoString(C.NvrtcSymbols()))
	if err != nil {
		return compiler{}, err
	}
	// NVRTC opens its builtins by bare name, which finds a library already loaded. If they are nowhere, its log says so.
	var major, minor C.int
	C.call_nvrtcVersion(api, &major, &minor)
	_, _ = native.Load[struct{}](filepath.Join(filepath.Dir(path), fmt.Sprintf("libnvrtc-builtins.so.%d.%d", major, minor)), "")
	return compiler{api, path}, nil
}

func (c compiler) check(call string, status C.uint) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", call, C.GoString(C.call_nvrtcGetErrorString(c.nvrtc, status)))
}

// target returns the card's own architecture if NVRTC knows it, else the nearest older PTX, for the driver to finish.
func (c compiler) target(arch int) (string, error) {
	var count C.int
	if err := c.check("nvrtcGetNumSupportedArchs", C.call_nvrtcGetNumSupportedArchs(c.nvrtc, &count)); err != nil {
		return "", err
	}
	known := make([]C.int, max(count, 1)) // ascending
	if err := c.check("nvrtcGetSupportedArchs", C.call_nvrtcGetSupportedArchs(c.nvrtc, &known[0])); err != nil {
		return "", err
	}
	switch i, found := slices.BinarySearch(known, C.int(arch)); {
	case found:
		return fmt.Sprint("sm_", arch), nil
	case i > 0:
		return fmt.Sprint("compute_", known[i-1]), nil
	}
	return "", fmt.Errorf("the card is sm_%d, but %s starts at sm_%d; install NVRTC 12 and set %s to it", arch, c.path, known[0], nvrtcVariable)
}

func (c compiler) compile(source, arch string, extra []string) (image []byte, log string, err error) {
	defer native.KeepSignals()()
	var p C.nvrtcProgram
	status := C.call_nvrtcCreateProgram(c.nvrtc, &p, native.String[C.char](source), native.String[C.char]("rtm.cu"), 0, nil, nil)
	if err := c.check("nvrtcCreateProgram", status); err != nil {
		return nil, "", err
	}
	defer C.call_nvrtcDestroyProgram(c.nvrtc, &p)

	var pins runtime.Pinner
	defer pins.Unpin()
	var options []*C.char
	for _, o := range append([]string{"--gpu-architecture=" + arch, "--ftz=true", "--fmad=false"}, extra...) {
		option := native.String[C.char](o)
		pins.Pin(option)
		options = append(options, option)
	}
	err = c.check("nvrtcCompileProgram", C.call_nvrtcCompileProgram(c.nvrtc, p, C.int(len(options)), &options[0]))
	log = c.log(p)
	if err != nil {
		return nil, log, fmt.Errorf("building for %s: %w\n%s", arch, err, log)
	}
	image, err = c.image(p, strings.HasPrefix(arch, "compute_"))
	return image, log, err
}

func (c compiler) log(p C.nvrtcProgram) string {
	var size C.size_t
	C.call_nvrtcGetProgramLogSize(c.nvrtc, p, &size)
	text := make([]byte, size+1)
	C.call_nvrtcGetProgramLog(c.nvrtc, p, chars(text))
	return native.Text(text)
}

// image returns a program's cubin, or its PTX with the final NUL that the driver needs.
func (c compiler) image(p C.nvrtcProgram, ptx bool) ([]byte, error) {
	var size C.size_t
	if ptx {
		if err := c.check("nvrtcGetPTXSize", C.call_nvrtcGetPTXSize(c.nvrtc, p, &size)); err != nil {
			return nil, err
		}
		text := make([]byte, size)
		return text, c.check("nvrtcGetPTX", C.call_nvrtcGetPTX(c.nvrtc, p, chars(text)))
	}
	if err := c.check("nvrtcGetCUBINSize", C.call_nvrtcGetCUBINSize(c.nvrtc, p, &size)); err != nil {
		return nil, err
	}
	cubin := make([]byte, size)
	return cubin, c.check("nvrtcGetCUBIN", C.call_nvrtcGetCUBIN(c.nvrtc, p, chars(cubin)))
}
