package crosscheck_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/internal/run/crosscheck"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
	"rtm.example/rtm/rtm/config"
)

// An area is a folder with a survey over 2,000 m along x, and along y in 3D, and a model 600 m deep.
type area struct {
	t    *testing.T
	dir  string
	grid grid.Grid
}

// A property gives a parameter of the earth at a position.
type property func(x, y, z float64) float64

// eachArea runs a test on a line and on a cube.
func eachArea(t *testing.T, test func(a area)) {
	for dims := 2; dims <= 3; dims++ {
		g := grid.Grid{Dims: dims, Shape: grid.Index{21, 1, 61}, Spacing: grid.Point{100, 100, 10}, Frame: grid.Aligned(grid.Point{})}
		if dims == 3 {
			g.Shape[grid.Y] = 21
		}
		t.Run(fmt.Sprint(dims, "D"), func(t *testing.T) { test(area{t, t.TempDir(), g}) })
	}
}

// horizon is the depth of the sea floor, or of the ground. It has no symmetry.
func horizon(x, y float64) float64 { return 130 + 0.1*x + 0.03*y + 60*math.Sin(x/250+y/700) }

// under returns a velocity with one value down to a horizon, and sediments below.
func under(top float64, base func(x, y float64) float64) property {
	return func(x, y, z float64) float64 {
		if z < base(x, y) {
			return top
		}
		return 1750 + z - base(x, y) + 0.05*x + 40*math.Sin(z/50+x/300+y/200)
	}
}

func (p property) at(place func(x, y, z float64) (float64, float64, float64)) property {
	return func(x, y, z float64) float64 { return p(place(x, y, z)) }
}

func reversedX(x, y, z float64) (float64, float64, float64)   { return 2000 - x, y, z }
func reversedY(x, y, z float64) (float64, float64, float64)   { return x, 2000 - y, z }
func exchangedXY(x, y, z float64) (float64, float64, float64) { return y, x, z }

func (a area) writeModel(name string, p property) {
	rtmtest.Must(a.t, volumetest.Write(filepath.Join(a.dir, name), a.grid, nil, func(b grid.Block) error {
		for i := range b.Box.All() {
			at := a.grid.Position(i)
			b.Data[b.Offset(i)] = float32(p(at[grid.X], at[grid.Y], at[grid.Z]))
		}
		return nil
	}))
}

// writeSurvey writes five shots into a fixed spread, with records of 0.7 s. The functions give the depth
// of a station, and of the water there.
func (a area) writeSurvey(depth, water func(x, y float64) float64) {
	var file bytes.Buffer
	e := segy.Encoder{Samples: 36, Interval: 20000}
	rtmtest.Must(a.t, e.WriteHeaders(&file, nil))
	across := float64(a.grid.Dims - 2)
	for shot := range 5 {
		sx, sy := 200+400*float64(shot), across*float64(200+400*(shot*2%5))
		for k := range 41 {
			x, y := 50*float64(k), across*50*float64(k*7%41)
			var h segy.Header
			rtmtest.Must(a.t, errors.Join(h.SetAll(map[segy.Field]int{
				segy.FieldRecord: shot + 1, segy.SourceX: int(sx), segy.SourceY: int(sy), segy.ReceiverX: int(x), segy.ReceiverY: int(y),
				segy.SourceElevation: -int(depth(sx, sy)), segy.ReceiverElevation: -int(depth(x, y)),
				61: int(water(sx, sy)), segy.ReceiverWaterDepth: int(water(x, y)),
			}), e.WriteTrace(&file, h, make([]float32, e.Samples))))
		}
	}
	rtmtest.Must(a.t, os.WriteFile(filepath.Join(a.dir, "shots.sgy"), file.Bytes(), 0o666))
}

func level(z float64) func(x, y float64) float64 { return func(_, _ float64) float64 { return z } }

// spacing returns the key for the model's spacing, multiplied along x and y, and along z.
func (a area) spacing(horizontal, vertical float64) string {
	return fmt.Sprintf("model.spacing=[%s%g]", strings.Repeat(fmt.Sprint(100*horizontal, ","), a.grid.Dims-1), 10*vertical)
}

// axes returns the key that states a parameter's axes. In 2D it leaves out y.
func (a area) axes(parameter, axes string) string {
	if a.grid.Dims == 2 {
		axes = strings.Replace(axes, ",y", "", 1)
	}
	return fmt.Sprintf("model.axes.%s = %q", parameter, axes)
}

// want checks that the run draws a "refusal", a "warning" or "silence", with the other phrases between bars.
// The keys override run.toml, and $ in them is the folder.
func (a area) want(phrases string, keys ...string) {
	a.t.Helper()
	path := filepath.Join(a.dir, "run.toml")
	rtmtest.Must(a.t, os.WriteFile(path, []byte("model.vp = 'vp.npy'\ndata.files = ['shots.sgy']\nsource.peak_frequency = 8"), 0o666))
	keys = slices.Concat([]string{a.spacing(1, 1)}, keys)
	for i, key := range keys {
		keys[i] = strings.NewReplacer("$", a.dir, " = ", "=").Replace(key)
	}
	c, err := config.Load(path, keys)
	rtmtest.Must(a.t, err)
	m, err := earth.Loader{Datum: c.Data.Datum, MaxDepth: c.Propagation.MaxDepth}.Load(a.t.Context(), c.Model, 1)
	rtmtest.Must(a.t, err)
	s, err := survey.Index(a.t.Context(), survey.OptionsOf(c.Data), m.Volume.Grid)
	rtmtest.Must(a.t, err)
	warnings, err := crosscheck.Run(a.t.Context(), crosscheck.Inputs{Config: c, Earth: &m, Survey: s})
	err = cmp.Or(crosscheck.RunOnGrid(a.t.Context(), crosscheck.Inputs{Config: c, Earth: &m}), err)
	got := "silence"
	if err != nil {
		got = "refusal: " + err.Error()
	} else if len(warnings) > 0 {
		got = "warning: " + strings.Join(warnings, "\n")
	}
	a.t.Log(got)
	rtmtest.WantText(a.t, got, strings.Split(phrases, "|")...)
}

func TestAModelThatFitsItsSurveyDrawsNothing(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(level(8), horizon)
		for _, vp := range []property{
			under(1500, horizon),
			under(1500, horizon).scaled(1.05),
			func(x, y, z float64) float64 { return 1500 + 0.6*max(0, z-horizon(x, y)) },
			func(x, y, z float64) float64 { return 1900 + 400*math.Tanh((z-horizon(x, y))/50) },
			func(_, _, z float64) float64 { return 1500 + 0.5*z },
			func(_, _, _ float64) float64 { return 1500 },
			func(_, _, _ float64) float64 { return 2000 },
		} {
			a.writeModel("vp.npy", vp)
			a.want("silence")
		}
		a.writeModel("vp.npy", under(1500, horizon))
		a.want("silence", `data.shots="1"`)
		a.want("silence", "propagation.max_depth=200")
		a.want("silence", `data.gather="receiver"`)
		a.want("silence", "model.smooth=300")
	})
}

func (p property) scaled(factor float64) property {
	return func(x, y, z float64) float64 { return factor * p(x, y, z) }
}

func TestAModelTheWrongWayRoundIsRefusedAndItsCureWorks(t *testing.T) {
	eachArea(t, func(a area) {
		mistakes := map[string]func(x, y, z float64) (float64, float64, float64){"-x,y,z": reversedX}
		if a.grid.Dims == 3 {
			mistakes["x,-y,z"], mistakes["y,x,z"] = reversedY, exchangedXY
		}
		for evidence, top := range map[string]float64{"water depths": 1500, "receivers": 1700} {
			if top == 1500 {
				a.writeSurvey(level(8), horizon)
			} else {
				a.writeSurvey(horizon, level(0))
			}
			for axes, mistake := range mistakes {
				a.writeModel("vp.npy", under(top, horizon).at(mistake))
				a.want("refusal|model.trust_placement|" + evidence + "|" + a.axes("vp", axes))
				a.want("silence", a.axes("vp", axes))
			}
		}
		a.want("silence", "model.trust_placement=true")
	})
}

func TestTheSeaFloorShowsAModelInAnotherPlaceUnitOrDomain(t *testing.T) {
	eachArea(t, func(a area) {
		marine := under(1500, horizon)
		a.writeSurvey(level(8), horizon)
		a.writeModel("vp.npy", marine)
		a.want("refusal|feet|model.spacing", a.spacing(1/0.3048, 1/0.3048))
		a.want("warning|feet", a.spacing(1, 1/0.3048))
		a.want("refusal|two-way time", a.spacing(1, 4.0/3))
		for phrases, vp := range map[string]property{
			"refusal|m along x|model.origin": marine.at(func(x, y, z float64) (float64, float64, float64) { return x + 500, y, z }),
			"warning|m deeper|model.origin":  marine.at(func(x, y, z float64) (float64, float64, float64) { return x, y, z - 100 }),
			"warning|another survey":         under(1500, level(520)),
			"warning|61-68":                  under(2200, level(0)).scaled(1.2),
		} {
			a.writeModel("vp.npy", vp)
			a.want(phrases)
		}
	})
}

// Some versions of segyio write the source's water depth into the first two of its four bytes.
func TestOneFieldThatFitsTheSeaFloorClearsTheModel(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeModel("vp.npy", under(1500, level(100)))
		a.writeSurvey(level(8), level(300))
		a.want("warning|61-68")
		path := filepath.Join(a.dir, "shots.sgy")
		b, err := os.ReadFile(path)
		rtmtest.Must(t, err)
		for trace := 3600; trace < len(b); trace += 240 + 4*36 {
			copy(b[trace+60:], []byte{0, 100, 0, 0})
		}
		rtmtest.Must(t, os.WriteFile(path, b, 0o666))
		a.want("silence")
	})
}

func TestStreamersInRockAreWarnedOf(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(level(8), level(0))
		a.writeModel("vp.npy", under(1500, level(100)))
		a.want("silence")
		a.want("warning|below the sea floor|model.origin", "model.origin=["+strings.Repeat("0,", a.grid.Dims-1)+"-200]")
	})
}

func TestTopographyIsComparedWithTheReceivers(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(horizon, level(0))
		a.writeModel("vp.npy", func(_, _, z float64) float64 { return 2000 + z })
		for phrases, ground := range map[string]func(x, y float64) float64{
			"silence":                        horizon,
			"refusal|model.surface|mirror":   func(x, y float64) float64 { return horizon(2000-x, y) },
			"warning|m shallower|data.datum": func(x, y float64) float64 { return horizon(x, y) - 80 },
		} {
			var table []byte
			for i := range a.grid.Box().Rows() {
				p := a.grid.Position(i)
				table = fmt.Appendln(table, p[grid.X], p[grid.Y], -ground(p[grid.X], p[grid.Y]))
			}
			rtmtest.Must(t, os.WriteFile(filepath.Join(a.dir, "ground.txt"), table, 0o666))
			a.want(phrases, "model.surface=$/ground.txt")
		}
	})
}

func TestASpacingInAnotherUnitIsNamed(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(level(0), level(0))
		a.writeModel("vp.npy", func(_, _, z float64) float64 { return 2000 + z })
		a.want("warning|feet|model.spacing", a.spacing(3.28, 3.28))
		a.want("warning|feet|model.spacing", a.spacing(3.28, 3.28), `data.shots="3"`)
		a.want("warning|feet|model.spacing", a.spacing(3.5, 3.5))
		a.want("silence", a.spacing(3.5, 1)) // This is one tape of a longer line.
		a.want("silence", a.spacing(10, 5))
		a.want("refusal|millimetres", a.spacing(1000, 1000))
		a.want("refusal|kilometres", a.spacing(1, 0.001))
		a.want("silence", a.spacing(1, 0.001), "model.trust_placement=true")
	})
}

func TestAnOutlineWithXAndYExchangedIsWarnedOf(t *testing.T) {
	g := grid.Grid{Dims: 3, Shape: grid.Index{21, 21, 61}, Spacing: grid.Point{100, 100, 10}}
	a := area{t, t.TempDir(), g}
	a.writeSurvey(level(0), level(0))
	a.grid.Shape[grid.X] = 11
	a.writeModel("vp.npy", func(_, _, z float64) float64 { return 2000 + z })
	a.want(`warning|x and y|"y,x,z"`, "model.spacing=[100,200,10]")
	a.want("silence", "model.spacing=[100,100,10]") // The model is only a part of the survey's area.
}

func TestAParameterThatMatchesTheVelocityOnlyWhenTurnedIsRefused(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(level(0), level(0))
		mistakes := map[string]func(x, y, z float64) (float64, float64, float64){"-x,y,z": reversedX}
		if a.grid.Dims == 3 {
			mistakes["x,-y,z"], mistakes["y,x,z"] = reversedY, exchangedXY
		}
		gradient := func(x, y, z float64) float64 { return 1800 + 0.1*x + 0.17*y + z }
		for _, vp := range []property{under(1500, horizon), gradient} {
			a.writeModel("vp.npy", vp)
			var gardner property = func(x, y, z float64) float64 { return 310 * math.Pow(vp(x, y, z), 0.25) }
			for axes, mistake := range mistakes {
				a.writeModel("p.npy", gardner.at(mistake))
				a.want("refusal|model.density|"+a.axes("density", axes), "model.density=$/p.npy")
				a.want("silence", "model.density=$/p.npy", a.axes("density", axes))
			}
			a.want("silence", "model.density=$/p.npy", a.axes("density", "x,y,z"))

			thomsen := []string{"model.epsilon=$/p.npy", "model.delta=0"}
			a.writeModel("p.npy", vp.scaled(1e-4).at(func(x, y, z float64) (float64, float64, float64) { return x, y, 600 - z }))
			a.want("refusal|model.epsilon|-z", thomsen...)
			for _, unrelated := range []property{
				func(_, _, z float64) float64 { return 0.2 - z/5000 },
				func(x, y, z float64) float64 { return 0.1 + 0.05*math.Sin(x/170+z/90)*math.Cos(y/400) },
			} {
				a.writeModel("p.npy", unrelated)
				a.want("silence", thomsen...)
			}
		}
	})
}

func TestTheCureForASpacingChangesOnlyTheAxesThatAreWrong(t *testing.T) {
	eachArea(t, func(a area) {
		cure := func(horizontal, vertical string) string {
			return "model.spacing = [" + strings.Repeat(horizontal+", ", a.grid.Dims-1) + vertical + "]"
		}
		a.writeSurvey(level(0), level(0))
		a.writeModel("vp.npy", func(_, _, z float64) float64 { return 2000 + z })
		a.want("refusal|kilometres|"+cure("100", "10"), a.spacing(1, 0.001))
		a.want("warning|feet|"+cure("99.9744", "10"), a.spacing(3.28, 1))
		a.want("warning|feet|"+cure("99.9744", "9.99744"), a.spacing(3.28, 3.28))
		a.writeSurvey(level(8), horizon)
		a.writeModel("vp.npy", under(1500, horizon))
		a.want("refusal|feet|"+cure("99.9744", "10"), a.spacing(3.28, 1))
	})
}

func TestHeadersInFeetAreNotBlamedOnAMetricModel(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(level(8), horizon)
		a.writeModel("vp.npy", under(1500, horizon))
		a.want(`data.length_units = "ft"`, a.spacing(0.3048, 0.3048))
		a.want("silence", a.spacing(0.3048, 0.3048), `data.length_units="ft"`)
		a.want(`model.spacing|data.length_units = "m"`, `data.length_units="ft"`)
	})
}

func TestNoSeaFloorIsSoughtOnLand(t *testing.T) {
	eachArea(t, func(a area) {
		a.writeSurvey(func(x, y float64) float64 { return horizon(x, y) - 500 }, level(0))
		a.writeModel("vp.npy", under(1500, level(40))) // The weathered layer is as slow as water.
		a.want("silence", "data.datum=500", `data.headers.source_elevation="none"`)
	})
}
