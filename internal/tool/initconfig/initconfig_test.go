package initconfig_test

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/initconfig"
	"rtm.example/rtm/rtm"
	"rtm.example/rtm/rtm/config"
	"rtm.example/rtm/rtm/result"
)

func write(t *testing.T, j rtmtest.Job, out string, names ...string) ([]string, error) {
	model := config.Default().Model
	var files []string
	for _, name := range names {
		files = append(files, j.Path(name))
		if strings.HasSuffix(name, ".npy") {
			model.Spacing = []float64{10, 10}
		}
	}
	return initconfig.Write(t.Context(), j.Path(out), files, model)
}

// draft writes a file, which must load and plan.
func draft(t *testing.T, j rtmtest.Job, out string, names ...string) (config.Config, *result.Plan, string) {
	t.Helper()
	checks, err := write(t, j, out, names...)
	rtmtest.Must(t, err)
	c, err := config.Load(j.Path(out), []string{"compute.device=cpu"})
	rtmtest.Must(t, err)
	p, err := rtm.Plan(t.Context(), c, 0, rtm.Options{})
	rtmtest.Must(t, err)
	return c, p, strings.Join(checks, "\n")
}

func TestTheDraftPlansEveryTraceAtItsFrequency(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(3)...)
	j.WriteFile("image.png", nil)
	c, p, checks := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy", "shots/002.sgy", "shots/003.sgy")
	const spreading = 1.2 // Hz: a line source favours low frequencies
	if p.Traces != 93 || math.Abs(c.Source.PeakFrequency+spreading-rtmtest.Frequency) > 1 || !strings.HasPrefix(checks, "no direct wave was found") || strings.Count(checks, "\n") != 1 {
		t.Errorf("it plans %d traces at %g Hz, with the checks %q", p.Traces, c.Source.PeakFrequency, checks)
	}
	if len(c.Data.Files) != 1 || c.Output.Image != j.Path("image-2.sgy") {
		t.Errorf("it migrates %q to %s, want one glob and a name that is free", c.Data.Files, c.Output.Image)
	}
	j.WriteShots(rtmtest.Reflection(2, 4, 100))
	if _, p, _ := draft(t, j, "some.toml", "shots/001.sgy", "shots/002.sgy", "shots/003.sgy"); p.Shots != 3 || p.Traces != 93 {
		t.Errorf("three of four files, with no model, plan %d shots of %d traces", p.Shots, p.Traces)
	}
}

func TestOddNamesStayText(t *testing.T) {
	repeated := rtmtest.Reflection(2, 1, 300) // A repeated receiver draws a check that names its file.
	repeated.Receivers[0] = repeated.Receivers[1]
	for _, name := range []string{`Línea "7" #1 = 'a'.sgy`, "[a]/*?.sgy", "~/a.sgy", `back\slash[1].sgy`, "{{.}}$(a).sgy"} {
		j := rtmtest.New(t, 2, repeated, rtmtest.Reflection(2, 2, 100))
		model := strings.Replace(name, ".sgy", ".npy", 1)
		for from, to := range map[string]string{"shots/001.sgy": name, "vp.npy": model, "shots/002.sgy": filepath.Dir(name) + "/other.sgy"} {
			j.WriteFile(to, nil)
			rtmtest.Must(t, os.Rename(j.Path(from), j.Path(to)))
		}
		for _, out := range []string{"new.toml", "[elsewhere]/new.toml"} {
			if c, p, checks := draft(t, j, out, name, model); p.Shots != 1 || c.Model.VP.Path != j.Path(model) || !strings.Contains(checks, name) {
				t.Errorf("%s in %s: %d shots over %s, with the checks %q", name, out, p.Shots, c.Model.VP.Path, checks)
			}
		}
	}
}

func TestStationsAboveTheModelGetAGuessAndACheck(t *testing.T) {
	moved := func(source float64, z func(x float64) float64) (config.Data, string) {
		shot := rtmtest.Reflection(2, 1, 300).Moved(func(p grid.Point) grid.Point { return grid.Point{p[grid.X], 0, z(p[grid.X])} })
		shot.Source[grid.Z] = source
		j := rtmtest.New(t, 2, shot)
		c, _, checks := draft(t, j, "new.toml", "shots/001.sgy", "vp.npy")
		return c.Data, checks
	}
	if d, checks := moved(6, func(float64) float64 { return -10 }); d.Elevations != "down" || d.Datum != 0 || !strings.Contains(checks, "data.elevations") {
		t.Errorf("a level spread has the elevations %q and the datum %g, with the checks %q", d.Elevations, d.Datum, checks)
	}
	if d, checks := moved(-790, func(x float64) float64 { return -700 - x/3 }); d.Elevations != "up" || d.Datum != 900 || !strings.Contains(checks, "data.datum") {
		t.Errorf("a hillside has the elevations %q and the datum %g, with the checks %q", d.Elevations, d.Datum, checks)
	}
}

func TestNodesAreGatheredByReceiver(t *testing.T) {
	t.Run("fixed", func(t *testing.T) { wantOneReceiverGather(t, 0) })
	t.Run("wobbling", func(t *testing.T) { wantOneReceiverGather(t, 0.3) })
}

// wantOneReceiverGather drafts four shots into one node, whose position moves by so many metres from shot to shot.
func wantOneReceiverGather(t *testing.T, jitter float64) {
	shots, names := rtmtest.Line(4), []string{"vp.npy", "rho.npy", "all.su"}
	j := rtmtest.New(t, 2)
	j.WriteModel("rho.npy", 2, func(_, _ float64) float64 { return 2.2 })
	var all []byte
	for i, s := range shots {
		node := s.Receivers[5]
		node[grid.X] += jitter * float64(i)
		s.Receivers, s.Traces, s.Number = []grid.Point{node}, s.Traces[5:6], 1
		j.WriteShots(s)
		data, err := os.ReadFile(j.Path("shots/001.sgy"))
		rtmtest.Must(t, err)
		data[3600+11] = byte(i + 1) // the field record
		all = append(all, data[3600:]...)
	}
	j.WriteFile("all.su", all)
	if c, p, _ := draft(t, j, "new.toml", names...); p.Shots != 1 || p.Traces != 4 || c.Model.Density == nil {
		t.Errorf("four shots into one node plan %d gathers of %d traces, with the density %v", p.Shots, p.Traces, c.Model.Density)
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteModel("new\nline.npy", 2, func(_, _ float64) float64 { return 1500 })
	j.WriteModel("look.npy", 2, func(x, _ float64) float64 { return math.Sin(x) })
	before := rtmtest.Contents(t, j.Dir)
	for want, names := range map[string][]string{
		"is not overwritten":    {"run.toml", "shots/001.sgy", "vp.npy"},
		"no file of shots":      {"new.toml", "vp.npy"},
		"both look like the vp": {"new.toml", "shots/001.sgy", "vp.npy", "new\nline.npy"},
		"rename it":             {"new.toml", "shots/001.sgy", "new\nline.npy"},
		"neither shots nor":     {"new.toml", "shots/001.sgy", "look.npy"},
		"absent.sgy":            {"new.toml", "absent.sgy"},
	} {
		if _, err := write(t, j, names[0], names[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if after := rtmtest.Contents(t, j.Dir); !maps.Equal(before, after) {
		t.Errorf("the folder went from %v to %v", before, after)
	}
}
