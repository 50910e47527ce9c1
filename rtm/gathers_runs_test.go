package rtm_test

import (
	"fmt"
	"image/png"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm"
)

// Rounding moves a sample's angle a little, and with it the sample's shares of two bins.
const gatherRounding = 1e-3

func TestEachPhysicsGivesOneSetOfGathersOnAnyRanksDeviceAndReplay(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	j.WriteModel("density.npy", 2, func(x, z float64) float64 { return 1800 + z + x/3 })
	for name, medium := range map[string][]string{
		"isotropic": nil,
		"density":   {"model.density=$/density.npy", "propagation.free_surface=true"},
		"tti":       withTTI(),
	} {
		for kind, bins := range allBins {
			t.Run(name+" "+kind, func(t *testing.T) {
				if medium != nil && kind == "offset" {
					rtmtest.Long(t)
				}
				sets := slices.Concat(medium, bins,
					[]string{inverseScattering, "imaging.laplacian=true", "gathers.every=2", "output.spacing=[15, 5]"})
				wantImage, want := migrateGathers(t, j, 1, sets...)
				wantSums(t, want, wantImage, 2, 1e-4)
				same := func(t *testing.T, ranks int, misfit float64, more ...string) {
					t.Helper()
					image, got := migrateGathers(t, j, ranks,
						slices.Concat(sets, more, []string{ranksPerShot(ranks)})...)
					rtmtest.WantSame(t, image, wantImage, misfit)
					rtmtest.WantSame(t, got, want, misfit)
				}
				same(t, 4, gatherRounding, "compute.wavefield=checkpoints")
				if need.Long() {
					same(t, 2, 0.05, "compute.wavefield=boundaries")
				}
				if need.Long() && (medium == nil || kind == "angle") {
					eachDevice(t, func(t *testing.T, device string) { same(t, 1, 10*gatherRounding, device) })
				}
			})
		}
	}
}

// The shot is off centre, so that no two sectors hold the same.
func TestGathersIn3DAreTheSameSplit(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 3, rtmtest.Reflection(3, 1, 230))
	for kind, more := range map[string][]string{
		"angle":  withTTI("model.delta=0.2", "model.tilt_azimuth=40", "gathers.bins=[0, 90, 10]", "gathers.azimuths=3"),
		"offset": {"gathers.kind=offset", "gathers.bins=[250, 250, 500]", "gathers.azimuths=2"},
	} {
		t.Run(kind, func(t *testing.T) {
			sets := append(more, inverseScattering, "propagation.max_frequency=15",
				"source.peak_frequency=10", "data.max_time=0.36", "gathers.every=3")
			image, want := migrateGathers(t, j, 1, sets...)
			wantSums(t, want, image, 3, 1e-4)
			_, got := migrateGathers(t, j, 4, append(sets, ranksPerShot(4))...)
			rtmtest.WantSame(t, got, want, gatherRounding)
		})
	}
}

func TestAnOffsetBinHoldsTheImageOfItsTraces(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	sets := []string{onModelGrid, "imaging.aperture=inf", "imaging.illumination=true", "output.snapshots=[0.2]"}
	receivers := func() rtmtest.Array {
		return rtmtest.ReadNPY(t, j.Path("image.snapshots/"+fileNames(t, j.Path("image.snapshots"))[0]))
	}
	want, _ := j.Migrate(1, sets...)
	wantSnapshot := receivers()
	image, gathers := migrateGathers(t, j, 1, append(sets, "gathers.kind=offset",
		"gathers.bins=[75, 225, 150]", "gathers.x=[200, 200]")...)
	rtmtest.WantSame(t, image, want, 1e-4) // with the traces that are in no bin
	rtmtest.WantSame(t, receivers(), wantSnapshot, 1e-4)
	for bin, offsets := range []string{"[0, 149]", "[150, 299]"} {
		part, _ := j.Migrate(1, append(sets, "data.offsets="+offsets)...)
		if m := rtmtest.Misfit(gathers.Trace(bin), part.Trace(20)); !(m < 0.01) {
			t.Errorf("the bin of %s m differs from its traces' image by %.3g", offsets, m)
		}
	}
}

func TestGathersResumeAndMergeLikeTheImage(t *testing.T) {
	t.Parallel()
	for kind, bins := range allBins {
		t.Run(kind, func(t *testing.T) {
			sets := append([]string{"gathers.file=$/gathers.npy", "gathers.every=4",
				"imaging.illumination=true", inverseScattering}, bins...)
			whole := rtmtest.New(t, 2, rtmtest.Line(4)...)
			_, want := migrateGathers(t, whole, 1, sets...)

			j := unfinishedJob(t, sets...)
			for set, name := range map[string]string{
				"gathers.every=5":                     "lines along x",
				"gathers.bins=[0, 60, 10]":            "gathers.bins",
				"imaging.condition=cross-correlation": "imaging.condition",
			} {
				_, err := j.Try(1, append(sets, set)...)
				rtmtest.WantRefusal(t, err, name, "-discard-state")
			}
			_, report := j.Migrate(2, append(sets, ranksPerShot(2))...)
			wantCounts(t, report, 3, 1)
			rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("gathers.npy")), want, gatherRounding)

			j.Migrate(1, append(sets, "data.shots=1,4", "output.image=$/a.npy")...)
			j.Migrate(2, append(sets, "data.shots=2-3", "output.image=$/b.npy")...)
			rtmtest.Must(t, stackFolders(t, j, []string{"a.stack", "b.stack"}, sets...))
			rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("gathers.npy")), want, gatherRounding)
			rtmtest.Must(t, stackFolders(t, j, []string{"a.stack", "b.stack"}, "imaging.illumination=true"))
			rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("stacked.npy")), whole.Image(), 1e-4)

			rtmtest.WantRefusal(t, stackFolders(t, j, []string{"a.stack"}, append(sets, "gathers.every=5")...),
				"lines along x", "restore [gathers]")
			j.Migrate(1, "data.shots=2", "output.image=$/plain.npy", inverseScattering)
			rtmtest.WantRefusal(t, stackFolders(t, j, []string{"plain.stack"}, sets...), "without them")
			rtmtest.WantRefusal(t, stackFolders(t, j, []string{"a.stack", "plain.stack"}), "gathers.kind")
		})
	}
}

func TestAWindowAndShotImagesHoldTheSameWithInverseScatteringAndGathers(t *testing.T) {
	t.Parallel()
	j := rtmtest.New(t, 2, centreShot())
	sets := []string{onModelGrid, inverseScattering, "gathers.every=2", "gathers.x=[240, 360]"}
	whole, wantGathers := migrateGathers(t, j, 1, sets...)
	image, gathers := migrateGathers(t, j, 4, append(sets, ranksPerShot(4),
		"imaging.window=[[240, 360], [240, 280]]")...)
	rtmtest.WantSame(t, image, cropped(whole, grid.Box{Min: grid.Index{24, 0, 24}, Max: grid.Index{37, 1, 29}}), 1e-4)
	for i := range wantGathers.Shape[0] * wantGathers.Shape[1] {
		clear(wantGathers.Trace(i)[:24])
		clear(wantGathers.Trace(i)[29:])
	}
	rtmtest.WantSame(t, gathers, wantGathers, gatherRounding)

	migrateGathers(t, j, 4, append(sets, ranksPerShot(4), "output.shot_images=$/each")...)
	rtmtest.WantSame(t, rtmtest.ReadNPY(t, j.Path("each/shot-000001.npy")), whole, 1e-4)
}

func TestSEGYGathersSayWhereAndWhatEachTraceIs(t *testing.T) {
	azimuth, angle := segy.Place{Byte: 233, Size: 4}, segy.Place{Byte: 237, Size: 4} // as segyio reads them
	shot := selectOffsets(rtmtest.Reflection(3, 1, 300), func(offset float64) bool { return offset <= 100 })
	j := rtmtest.New(t, 3, shot.Moved(func(p grid.Point) grid.Point {
		return grid.Point{p[grid.X] + 5000, p[grid.Y] + 7000, p[grid.Z]}
	}))
	sets := []string{
		"model.origin=[5000, 7000, 0]", "source.peak_frequency=8", "imaging.aperture=0",
		"output.spacing=[20, 20, 10]", "gathers.bins=[0, 40, 20]", "gathers.azimuths=2",
		"gathers.every=2", "gathers.x=[5260, 5340]", "gathers.y=[7280, 7320]",
	}
	_, want := migrateGathers(t, j, 1, sets...)
	rtmtest.Must(t, stackFolders(t, j, []string{"image.stack"}, sets...))
	got := rtmtest.ReadSEGY(t, j.Path("stacked.gathers.sgy"))
	if !slices.Equal(want.Shape, []int{3, 2, 2, 3, 41}) || !(rtmtest.Misfit(got.Data, want.Data) == 0) {
		t.Fatalf("%v traces differ from the array of shape %v", got.Shape, want.Shape)
	}
	f, err := segy.Open(j.Path("stacked.gathers.sgy"))
	rtmtest.Must(t, err)
	defer f.Close()
	rtmtest.Must(t, f.Scan(0, f.Traces, func(i int, h *segy.Header) error {
		got := fmt.Sprint(h.Coordinate(segy.CDPX), h.Coordinate(segy.CDPY), h.Get(segy.TraceInEnsemble),
			h.At(azimuth), h.At(angle))
		if want := fmt.Sprint(5260+i/12*40, 7280+i/6%2*40, i%6+1, i/3%2*90, i%3*20); got != want {
			return fmt.Errorf("trace %d has the x, y, number, azimuth and angle %s, want %s", i, got, want)
		}
		return nil
	}))
	picture, err := os.Open(j.Path("stacked.gathers.png"))
	rtmtest.Must(t, err)
	defer picture.Close()
	_, err = png.Decode(picture)
	rtmtest.Must(t, err)
	plan, err := rtm.Plan(t.Context(), j.Config(sets...), 0, rtm.Options{})
	rtmtest.Must(t, err)
	if plan.Gathers.Count != 6 || plan.Gathers.Bytes != 4*len(want.Data) {
		t.Errorf("the plan has the gathers %+v", plan.Gathers)
	}
}

func TestBadGathersAndMirrorsAreRefusedAndTouchNothing(t *testing.T) {
	const nodes = mirror + " data.receiver_depth=200 "
	j := waterJob(t, 2, centreShot())
	j.WriteModel("shallow.npy", 2, func(_, z float64) float64 { return water + 500*math.Min(math.Floor(z/50), 1) })
	before := rtmtest.Contents(t, j.Dir)
	for sets, want := range map[string][]string{
		"gathers.x=[100,900]": {"gathers.x = [100, 900]", "outside", "from 0 to 600 m"},
		"gathers.x=[100,200] model.origin=[-50,0] gathers.y=[0,1]": {"gathers.y", "2D"},
		"gathers.x=[560,600] model.origin=[-50,0]":                 {"outside", "from -50 to 550 m"},
		"gathers.every=500":                                    {"gathers.every = 500", "outside", "samples, not metres"},
		"gathers.azimuths=4":                                   {"gathers.azimuths = 4", "2D"},
		"gathers.bins=[0,90,0.002] gathers.azimuths=2":         {"90002 traces", "65536"},
		"gathers.kind=offset gathers.bins=[5000,6000,500]":     {"gathers.bins", "300 m"},
		"gathers.file=$/gathers.rsf":                           {"gathers.file", ".sgy"},
		"gathers.file=$/vp.npy":                                {"gathers.file", "model.vp"},
		"gathers.file=$/image.sgy":                             {"gathers.file", "image.png"},
		"gathers.x=[0,100] imaging.window=[[300,400],[0,400]]": {"none of the gathers' lines", "imaging.window"},
		"gathers.bins=[0,60,0.001] gathers.every=1 compute.memory=400MiB": {
			"400 MiB", "60001 traces each", "gathers.every",
		},
		"gathers.bins=[0,60,0.001] gathers.every=1 output.spacing=[0.01,0.01] gathers.file=$/g.npy": {
			"gathers.file", "TiB", "free",
		},
		mirror + " data.receiver_depth=1 " + inWater: {"imaging.mirror", "depth of 1 m"},
		nodes:                            {"water layer", "2000 m/s at a depth of 0 m", "200 m"},
		nodes + "model.vp=$/shallow.npy": {"water layer", "shot 1"},
		nodes + inWater + " propagation.free_surface=true": {"imaging.mirror", "propagation.free_surface"},
		mirror + " data.source_depth=200 " + inWater:       {"receivers at 10 m", "source at 200 m", "data.gather"},
	} {
		t.Run(sets, func(t *testing.T) {
			_, err := j.Try(1, strings.Fields(sets)...)
			rtmtest.WantRefusal(t, err, want...)
			if after := rtmtest.Contents(t, j.Dir); !maps.Equal(before, after) {
				t.Fatalf("the folder went from\n%v to\n%v", before, after)
			}
		})
	}
}
