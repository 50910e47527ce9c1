package rtm_test

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
)

// writeBadInputs adds to a job the files that the refusals name.
func writeBadInputs(t *testing.T, j rtmtest.Job) {
	for name, odd := range map[string]float64{"zero.npy": 0, "nan.npy": math.NaN(), "air.npy": 340} {
		j.WriteModel(name, 2, func(x, z float64) float64 {
			if x == 70 && z == 30 {
				return odd
			}
			return rtmtest.Velocity
		})
	}
	j.WriteModel("feet.npy", 2, func(_, z float64) float64 { return 4900 + 25*z })
	j.WriteFile("swapped.bin", slices.Repeat(binary.BigEndian.AppendUint32(nil, math.Float32bits(2000)), 61*41))
	j.WriteFile("junk.sgy", []byte("not seismic"))
	upward := rtmtest.Reflection(2, 7, 300).Moved(func(p grid.Point) grid.Point {
		return grid.Point{p[grid.X], 0, -p[grid.Z]}
	})
	j.WriteShots(upward)
	rtmtest.Must(t, os.Rename(j.Path("shots/007.sgy"), j.Path("upward.sgy")))
	rtmtest.Must(t, os.CopyFS(j.Path("copy"), os.DirFS(j.Path("shots"))))
	rtmtest.Must(t, os.Symlink("vp.npy", j.Path("link.npy")))
}

func TestBadInputIsRefusedAndTouchesNothing(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	j.Migrate(1)
	writeBadInputs(t, j)
	before := rtmtest.Contents(t, j.Dir)
	for sets, want := range map[string][]string{
		"propagation.time_step=0.01":                        {"propagation.time_step", "largest stable step"},
		"propagation.time_step=1e-12":                       {"propagation.time_step", "time steps"},
		"propagation.spacing=[5000,5000]":                   {"propagation.spacing", "larger than the model"},
		"propagation.spacing=[1e-9,1e-9]":                   {"propagation.spacing", "metres"},
		"propagation.spacing=[0.001,0.001]":                 {"of memory"},
		"compute.memory=1MiB":                               {"compute.memory", "1.0 MiB", "needs"},
		"compute.ranks_per_shot=3":                          {"compute.ranks_per_shot = 3"},
		"compute.topology=$/absent.conf":                    {"absent.conf"},
		"source.delay=100":                                  {"source.delay = 100", "seconds"},
		"data.mute=[[0,350]]":                               {"data.mute", "seconds"},
		"data.bandpass=[60,70,80,90]":                       {"data.bandpass", "propagation.max_frequency"},
		"data.shots=9":                                      {"data.shots"},
		`data.files=["$/absent*.sgy"]`:                      {"data.files", "absent*.sgy"},
		`data.files=["$/junk.sgy"]`:                         {"junk.sgy"},
		`data.files=["$/upward.sgy"]`:                       {"outside", "data.elevations", "data.datum"},
		`data.files=["$/*/002.sgy"]`:                        {"shot 2", "copy/002.sgy", "shots/002.sgy", "twice"},
		"output.spacing=[200,0.0005] compute.memory=200MiB": {"output.spacing", "200 MiB"},
		"data.source_depth=5000":                            {"outside"},
		"model.origin=[500000,0]":                           {"outside", "x 500000 to 500600", "x 0 to 600"},
		"model.vp=$/absent.npy":                             {"model.vp", "absent.npy"},
		"model.vp=$/zero.npy":                               {"zero.npy", "cell [7, 3]"},
		"model.vp=$/nan.npy":                                {"NaN", "cell [7, 3]"},
		"model.vp=$/air.npy":                                {"air", "cell [7, 3]"},
		"model.vp=$/feet.npy":                               {"ft/s"},
		"model.vp=$/swapped.bin model.shape=[61,41]":        {"byte-swapped"},
		"model.vp=$/swapped.bin model.shape=[61,40]":        {"10004", "9760"},
		"output.image=$/vp.npy":                             {"output.image", "model.vp"},
		"output.image=$/link.npy":                           {"output.image", "model.vp"},
		"output.image=$/shots/001.sgy":                      {"output.image", "data.files"},
		"output.image=$/shots/image.sgy":                    {"output.image", "data.files"},
		"output.report=$/run.toml":                          {"output.report", "the configuration"},
		"output.report=$/image.png":                         {"output.report", "output.image"},
		"output.work=$/vp.npy":                              {"output.work", "model.vp"},
		"output.stack=$/junk.sgy":                           {"output.stack", "junk.sgy"},
		"output.image=$/junk.sgy/image.npy":                 {"output.image", "not a folder"},
		"output.image=$/new/i.sgy output.spacing=[10,99]":   {"i.sgy"},
		"output.stack=$/image.work":                         {"output.stack", "output.work"},
	} {
		t.Run(sets, func(t *testing.T) {
			_, err := j.Try(2, strings.Fields(sets)...)
			rtmtest.WantRefusal(t, err, want...)
			_, err = rtm.Plan(t.Context(), j.Config(strings.Fields(sets)...), 2, rtm.Options{})
			rtmtest.WantRefusal(t, err, want...)
			if after := rtmtest.Contents(t, j.Dir); !maps.Equal(before, after) {
				t.Fatalf("the folder went from\n%v to\n%v", before, after)
			}
		})
	}
}

func TestModellingRefusesToOverwriteItsInputs(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	before := rtmtest.Contents(t, j.Dir)
	for set, want := range map[string]string{
		"data.datum=0":                 "output.shots is missing",
		"output.shots=$/shots/001.sgy": "data.files",
		"output.shots=$/shots/new.sgy": "data.files",
	} {
		_, err := rtm.Model(t.Context(), j.Config(set), rtm.Options{})
		rtmtest.WantRefusal(t, err, want)
	}
	if after := rtmtest.Contents(t, j.Dir); !maps.Equal(before, after) {
		t.Errorf("the folder went from\n%v to\n%v", before, after)
	}
}

func TestAnEmptyConfigurationIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []config.Config{{}, config.Default()} {
		_, err := rtm.Migrate(t.Context(), c, rtm.Options{})
		rtmtest.WantRefusal(t, err)
	}
}

func TestTheLargestStableStepThatARefusalGivesIsStable(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	step := largestStableStep(t, j)
	image, _ := j.Migrate(1, step, everyMetre(2))
	if depth, _ := pickEvent(image, rtmtest.Reflector); math.Abs(depth-rtmtest.Reflector) > 4 {
		t.Errorf("with %s the reflector is at %g m", step, depth)
	}
}

func TestDoubtfulInputIsWarnedOf(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot())
	for set, want := range map[string][]string{
		"propagation.spacing=[20, 20]": {"2.0 points per wavelength", "safe only up to"},
		"model.origin=[100, 0]":        {"dropped 5 of 31 traces", "outside"},
	} {
		var log strings.Builder
		report, err := rtm.Migrate(t.Context(), j.Config(set), rtm.Options{Log: func(line string) {
			log.WriteString(line + "\n")
		}})
		rtmtest.Must(t, err)
		rtmtest.WantText(t, log.String(), want...)
		rtmtest.WantText(t, strings.Join(report.Warnings, "\n"), want...)
	}
}

func TestAZeroImageIsNeverWritten(t *testing.T) {
	j := rtmtest.New(t, 2, centreShot().Scaled(0))
	_, err := j.Try(1, "imaging.illumination=true")
	rtmtest.WantFailure(t, err, "zero everywhere")
	if _, err := os.Stat(j.Path("image.npy")); err == nil {
		t.Error("the image was written")
	}
}

func TestAStationOnTheFreeSurfaceIsRefused(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"data.source_depth", "data.receiver_depth"} {
		_, err := rtmtest.New(t, 2, centreShot()).Try(1, "propagation.free_surface=true", key+"=0")
		rtmtest.WantRefusal(t, err, "free surface", key)
	}
}

func TestAMuteInMillisecondsIsRefused(t *testing.T) {
	t.Parallel()
	_, err := rtmtest.New(t, 2, centreShot()).Try(1, "data.mute=[[0, 0], [300, 250]]")
	rtmtest.WantRefusal(t, err, "data.mute", "250", "seconds")
}
