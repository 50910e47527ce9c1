package rtm_test

import (
	"encoding/binary"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
)

// dippingReflection returns a shot whose stations are moved across the line, over a reflector that
// dips by 20° along it.
func dippingReflection(aside func(p grid.Point) float64) rtmtest.Shot {
	s := centreShot().Moved(func(p grid.Point) grid.Point { return grid.Point{p[grid.X], aside(p), p[grid.Z]} })
	sin, cos := math.Sincos(20 * math.Pi / 180)
	distance := (rtmtest.Reflector - rtmtest.Stations) * cos
	mirrored := grid.Point{s.Source[grid.X] - 2*distance*sin, s.Source[grid.Y], s.Source[grid.Z] + 2*distance*cos}
	for i, g := range s.Receivers {
		s.Traces[i] = rtmtest.Exact(2, floats.Distance(g[:], mirrored[:], 2), len(s.Traces[i]))
	}
	return s
}

func TestStationsBesideTheLineImageADippingReflectorInItsPlace(t *testing.T) {
	t.Parallel()
	want, _ := rtmtest.New(t, 2, dippingReflection(func(grid.Point) float64 { return 0 })).Migrate(1)
	for name, c := range map[string]struct {
		across func(p grid.Point) float64
		misfit float64
	}{
		"a crooked line": {func(p grid.Point) float64 { return 120 * math.Cos((p[grid.X]-300)/150) }, 0.06},
		"a shot aside":   {func(p grid.Point) float64 { return 150 * (1 - math.Min(math.Abs(p[grid.X]-300), 1)) }, 0.075},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := rtmtest.New(t, 2, dippingReflection(c.across)).Migrate(1)
			rtmtest.WantSame(t, got, want, c.misfit)
		})
	}
}

func TestModellingKeepsTrueOffsetsBesideTheLine(t *testing.T) {
	t.Parallel()
	s := centreShot()
	s.Source[grid.Y] = 150
	j := rtmtest.New(t, 2, s)
	_, err := rtm.Model(t.Context(), j.Config("output.shots=$/modelled.sgy"), rtm.Options{})
	rtmtest.Must(t, err)
	var want []float32
	for i, g := range s.Receivers {
		want = append(want, rtmtest.Exact(2, floats.Distance(g[:], s.Source[:], 2), len(s.Traces[i]))...)
	}
	if misfit := rtmtest.Misfit(rtmtest.ReadSEGY(t, j.Path("modelled.sgy")).Data, want); !(misfit < 0.01) {
		t.Errorf("the misfit is %.3g", misfit)
	}
}

func TestALineAtAnAngleToTheModelNeedsItsAzimuth(t *testing.T) {
	t.Parallel()
	turned := func(degrees float64) rtmtest.Job {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return rtmtest.New(t, 2, centreShot().Moved(func(p grid.Point) grid.Point {
			return grid.Point{p[grid.X] * cos, p[grid.X] * sin, p[grid.Z]}
		}))
	}
	_, err := turned(90).Try(1)
	rtmtest.WantRefusal(t, err, "across the 2D model's line", "model.azimuth")
	j := turned(25)
	j.Migrate(1) // the direction of flat layers cannot matter
	j.WriteModel("vp.npy", 2, func(x, z float64) float64 { return 1900 + x/10 + z/2 })
	_, err = j.Try(1)
	rtmtest.WantRefusal(t, err, "25°", "model.azimuth = 65 ", "model.azimuth = 90")
	j.Migrate(1, "model.azimuth=90")
}

// editTraces passes each trace of a job's first shot to edit, as its header and its samples, and
// returns the file's bytes.
func editTraces(t *testing.T, j rtmtest.Job, edit func(i int, header, samples []byte)) []byte {
	const fileHeaders, traceHeader = 3600, 240
	file, err := os.ReadFile(j.Path("shots/001.sgy"))
	rtmtest.Must(t, err)
	size := traceHeader + 4*len(centreShot().Traces[0])
	for i := 0; fileHeaders+i*size < len(file); i++ {
		trace := file[fileHeaders+i*size:][:size]
		edit(i, trace[:traceHeader], trace[traceHeader:])
	}
	return file
}

// jitterSource moves the source of each trace of the first shot by up to so many centimetres, along
// x and in depth.
func jitterSource(t *testing.T, j rtmtest.Job, centimetres int) {
	j.WriteFile("shots/001.sgy", editTraces(t, j, func(i int, header, _ []byte) {
		for _, field := range [][]byte{header[72:], header[48:]} {
			binary.BigEndian.PutUint32(field, binary.BigEndian.Uint32(field)+uint32(centimetres*((i+1)%3-1)))
		}
	}))
}

// makeUnsigned stores the first shot as 32-bit unsigned integers that swing about a bias.
func makeUnsigned(t *testing.T, j rtmtest.Job, bias uint32, gain float32) {
	file := editTraces(t, j, func(_ int, _, samples []byte) {
		for k := 0; k < len(samples); k += 4 {
			v := math.Float32frombits(binary.BigEndian.Uint32(samples[k:]))
			binary.BigEndian.PutUint32(samples[k:], bias+uint32(int32(math.Round(float64(gain*v)))))
		}
	})
	binary.BigEndian.PutUint16(file[3224:], 10)
	j.WriteFile("shots/001.sgy", file)
}

func TestASourceThatWobblesIsOneShot(t *testing.T) {
	t.Parallel()
	for dims, shot := range map[int]rtmtest.Shot{2: centreShot(), 3: rtmtest.Spread(3, 1, 60, 120)} {
		sets := withDefaultFilters("imaging.aperture=40")
		want, _ := rtmtest.New(t, dims, shot).Migrate(1, sets...)
		j := rtmtest.New(t, dims, shot)
		jitterSource(t, j, 200)
		got, report := j.Migrate(1, sets...)
		rtmtest.WantSame(t, got, want, 1e-4)
		if report.Shots != 1 || len(report.Warnings) > 0 {
			t.Errorf("in %dD there are %d shots, with the warnings %q", dims, report.Shots, report.Warnings)
		}
	}
}

func TestUnsignedSamplesLoseTheirBias(t *testing.T) {
	t.Parallel()
	const gain = 1e5
	want, _ := rtmtest.New(t, 2, centreShot().Scaled(gain)).Migrate(1, "data.mute=[]")
	for _, bias := range []uint32{1 << 31, 1 << 13} {
		j := rtmtest.New(t, 2, centreShot())
		makeUnsigned(t, j, bias, gain)
		got, _ := j.Migrate(1, "data.mute=[]")
		rtmtest.WantSame(t, got, want, 2e-4)
	}
}

func TestAShotFileThatIsReplacedDuringARunEndsIt(t *testing.T) {
	shots := rtmtest.Line(6)
	for name, replace := range map[string]func(j rtmtest.Job){
		"rewritten": func(j rtmtest.Job) { j.WriteShots(shots[5].Scaled(-1)) },
		"renamed over, with its size and time": func(j rtmtest.Job) {
			path := j.Path("shots/006.sgy")
			other := rtmtest.New(t, 2, shots[5].Scaled(-1)).Path("shots/006.sgy")
			info, err := os.Stat(path)
			rtmtest.Must(t, err)
			rtmtest.Must(t, os.Chtimes(other, info.ModTime(), info.ModTime()))
			rtmtest.Must(t, os.Rename(other, path))
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := rtmtest.New(t, 2, shots...)
			finish := startAndPause(t, j)
			replace(j)
			rtmtest.WantFailure(t, finish(), "data.files", "006.sgy changed during the run")
			_, report := j.Migrate(1, "imaging.aperture=inf")
			wantCounts(t, report, 5, 1)
		})
	}
}

func TestAShotFileThatIsReplacedAfterItsShotEndsTheRunToo(t *testing.T) {
	shots := rtmtest.Line(3)
	j := rtmtest.New(t, 2, shots...)
	finish := startAndPause(t, j)
	j.WriteShots(shots[0].Scaled(-1))
	rtmtest.WantFailure(t, finish(), "001.sgy changed during the run")
	_, err := j.Try(1, "imaging.aperture=inf")
	rtmtest.WantRefusal(t, err, "shot 1", "changed since it was stacked")
}
