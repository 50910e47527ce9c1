package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume/volumetest"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/rtm/config"
)

func TestAModelThatAwaitsAKeyIsStillShown(t *testing.T) {
	t.Chdir(t.TempDir())
	turned := grid.Frame{X: [2]float64{0.8, 0.6}, Y: [2]float64{-0.6, 0.8}}
	g := grid.Grid{Dims: 2, Shape: grid.Index{30, 1, 20}, Spacing: grid.Point{10, 1, 10}, Frame: turned}
	rtmtest.Must(t, volumetest.Write("upward.sgy", g, nil, func(b grid.Block) error {
		for i := range b.Box.All() {
			b.Data[b.Offset(i)] = float32(3000 - 50*i[grid.Z])
		}
		return nil
	}))
	for want, change := range map[string]func(*config.Model){
		"upside down":   func(*config.Model) {},
		"model.azimuth": func(m *config.Model) { m.Origin = []float64{500, 0} },
		"":              func(m *config.Model) { m.Density, m.Axes.Density = &config.Property{Path: "upward.sgy"}, "x,-z" },
	} {
		o := inspect.Options{Model: config.Default().Model, Data: config.Default().Data}
		change(&o.Model)
		s, err := inspect.File(t.Context(), "upward.sgy", o)
		rtmtest.Must(t, err)
		said := strings.Join(s.Warnings, "\n")
		if !slices.Equal(s.Shape, []int{30, 20}) || !strings.Contains(said, want) || (said == "") != (want == "") {
			t.Errorf("got the shape %v and the warnings %q, want %q", s.Shape, said, want)
		}
	}
}
