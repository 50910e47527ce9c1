package rtm_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm"
)

// wantEnsembles checks the fields of a SEG-Y file that say how its traces are grouped, and their sign.
func wantEnsembles(t *testing.T, path string, traces, sorting, polarity int) {
	t.Helper()
	file, err := os.ReadFile(path)
	rtmtest.Must(t, err)
	for first, want := range map[int]int{3213: traces, 3215: 0, 3227: traces, 3229: sorting, 3257: polarity} {
		if got := int(binary.BigEndian.Uint16(file[first-1:])); got != want {
			t.Errorf("%s has %d at byte %d, want %d", filepath.Base(path), got, first, want)
		}
	}
	f, err := segy.Open(path)
	rtmtest.Must(t, err)
	defer f.Close()
	numbers := map[int]bool{}
	rtmtest.Must(t, f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
		numbers[h.Get(segy.CDP)] = true
		if got := h.Get(segy.TraceInEnsemble); got != i%traces+1 {
			return fmt.Errorf("trace %d of %s is number %d in its ensemble", i, path, got)
		}
		return nil
	}))
	if numbers[0] || len(numbers) != f.Traces/traces {
		t.Errorf("%s has the ensembles %v, want %d of them", path, numbers, f.Traces/traces)
	}
}

func TestImagesAndGathersStateTheirSortingAndPolarity(t *testing.T) {
	const cdp, stacked = 2, 4
	for phase, polarity := range map[string]int{"reflectivity": 2, "adjoint": 0} {
		j := rtmtest.New(t, 2, shortSpread(1, 300))
		_, err := j.Try(1, "imaging.phase="+phase, "output.image=$/image.sgy", "gathers.bins=[0, 40, 20]",
			"gathers.file=$/gathers.sgy", "output.shot_images=$/each", "output.snapshots=[0.1]")
		rtmtest.Must(t, err)
		wantEnsembles(t, j.Path("image.sgy"), 1, stacked, polarity)
		wantEnsembles(t, j.Path("each/shot-000001.sgy"), 1, stacked, polarity)
		wantEnsembles(t, j.Path("gathers.sgy"), 3, cdp, polarity)
		for wavefield, polarity := range map[string]int{"source": 2, "receiver": polarity} {
			paths, _ := filepath.Glob(j.Path("image.snapshots/*-" + wavefield + "-*.sgy"))
			if len(paths) != 1 {
				t.Fatalf("the snapshots of the %s wavefield are %v", wavefield, paths)
			}
			wantEnsembles(t, paths[0], 1, stacked, polarity)
		}

		// The stack's phase counts, and not the default of a configuration that leaves the key out.
		again := j.Config("output.image=$/again.sgy")
		rtmtest.Must(t, rtm.Stack(t.Context(), again, []string{j.Path("image.stack")}, rtm.Options{}))
		wantEnsembles(t, j.Path("again.sgy"), 1, stacked, polarity)
	}
}

func TestModelledShotsStateTheirSortingAndPolarity(t *testing.T) {
	const commonSource, commonReceiver, pressureIsPositive = 5, 6, 2
	first := shortSpread(1, 200)
	j := rtmtest.New(t, 2, first, shortSpread(2, 400))
	traces, _ := modelTraces(t, j, 1)
	wantEnsembles(t, j.Path("modelled.sgy"), len(first.Traces), commonSource, pressureIsPositive)
	var peak float32
	for _, v := range traces.Data {
		if max(v, -v) > max(peak, -peak) {
			peak = v
		}
	}
	if peak <= 0 {
		t.Errorf("the direct wave peaks at %g", peak)
	}

	j = rtmtest.New(t, 2, selectOffsets(first, func(offset float64) bool { return offset == 0 }))
	modelTraces(t, j, 1, "data.gather=receiver")
	wantEnsembles(t, j.Path("modelled.sgy"), 1, commonReceiver, pressureIsPositive)
}

func TestModelledSUIsBigEndianUnlessTheKeySaysOtherwise(t *testing.T) {
	j := rtmtest.New(t, 2, shortSpread(7, 300))
	for key, order := range map[string]binary.ByteOrder{"auto": binary.BigEndian, "little": binary.LittleEndian} {
		c := j.Config("output.shots=$/modelled.su", "output.shots_byte_order="+key)
		_, err := rtm.Model(t.Context(), c, rtm.Options{})
		rtmtest.Must(t, err)
		file, err := os.ReadFile(c.Output.Shots)
		rtmtest.Must(t, err)
		if record := order.Uint32(file[8:]); record != 7 {
			t.Errorf("with %q a %v reader finds the field record %d", key, order, record)
		}
	}
}

func TestSegyioInfersTheGeometryOfGathers(t *testing.T) {
	rtmtest.Long(t)
	const python = "/usr/bin/python3"
	need.Have(t, exec.Command(python, "-c", "import segyio").Run() == nil, "python3-segyio")
	const script = `import segyio, sys
f = segyio.open(sys.argv[1])
print(len(f.ilines), len(f.xlines), *f.offsets, f.header[-1][233], f.header[-1][237])`
	for _, c := range []struct {
		dims       int
		sets, want string
	}{
		{3, "gathers.bins=[0,40,20] gathers.azimuths=2 gathers.y=[280,320]",
			"3 2 0 20 40 90000000 90000020 90000040 90 40"},
		{3, "gathers.kind=offset gathers.bins=[50,150,100] gathers.azimuths=3 gathers.y=[280,280]",
			"3 1 50 150 60000050 60000150 120000050 120000150 120 150"},
		{2, "gathers.bins=[0,1.5,0.5]", "1 3 0 5 10 15 0 15"},
	} {
		shot := selectOffsets(rtmtest.Reflection(c.dims, 1, 300), func(offset float64) bool { return offset <= 100 })
		j := rtmtest.New(t, c.dims, shot)
		spacing := map[int]string{2: "output.spacing=[20,10]", 3: "output.spacing=[20,20,10]"}[c.dims]
		_, err := j.Try(1, append(strings.Fields(c.sets), spacing, "source.peak_frequency=8",
			"gathers.every=2", "gathers.x=[260,340]", "gathers.file=$/gathers.sgy")...)
		rtmtest.Must(t, err)
		out, err := exec.Command(python, "-c", script, j.Path("gathers.sgy")).CombinedOutput()
		if got := strings.TrimSpace(string(out)); err != nil || got != c.want {
			t.Errorf("with %s segyio finds %s (%v), want %s", c.sets, got, err, c.want)
		}
	}
}
