package inspect_test

import (
	"reflect"
	"strings"
	"testing"

	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/internal/tool/inspect"
)

func TestTheChosenGatherIsDrawnAtItsTimes(t *testing.T) {
	s := read(t, write(t, "a.sgy", encode(t, "a.sgy", rickers(30), nil)), defaults())
	f, err := s.Figure(t.Context(), defaults(), inspect.View{Record: new(9)})
	rtmtest.Must(t, err)
	at := f.Rows[0].Plots[0].Raster.At
	for trace := 1.0; trace <= 10; trace++ {
		peak := 0.1 + 0.004*(19+trace)
		if v := at(picture.XY{X: trace, Y: peak}); !(v > at(picture.XY{X: trace, Y: peak - 0.003}) && v > at(picture.XY{X: trace, Y: peak + 0.003}) && v > 1) {
			t.Errorf("trace %g does not peak at %.3f s", trace, peak)
		}
	}
	if _, err := s.Figure(t.Context(), defaults(), inspect.View{Record: new(10)}); err == nil || !strings.Contains(err.Error(), "record 10") {
		t.Errorf("a record that is not there gives %v", err)
	}
}

func TestStationsAreAlwaysDrawnInTheSameOrder(t *testing.T) {
	path := write(t, "a.sgy", encode(t, "a.sgy", rickers(200), nil))
	stations := func() []picture.Marks {
		f, err := read(t, path, defaults()).Figure(t.Context(), defaults(), inspect.View{})
		rtmtest.Must(t, err)
		return f.Rows[1].Plots[0].Marks
	}
	if first, second := stations(), stations(); !reflect.DeepEqual(first, second) {
		t.Errorf("the stations were drawn as %v, and then as %v", first, second)
	}
}

func TestSlicesCrossWhereAsked(t *testing.T) {
	values := make([]float32, 4*5*6)
	for i := range values {
		values[i] = float32(2000 + 100*(i/30) + 10*(i/6%5) + i%6)
	}
	o := defaults()
	o.Model.Spacing, o.Model.Origin = []float64{10, 20, 5}, []float64{1000, 0, 0}
	s := read(t, write(t, "a.npy", encodeNPY(t, values, 4, 5, 6)), o)
	f, err := s.Figure(t.Context(), o, inspect.View{At: []float64{1010, 80, 15}})
	rtmtest.Must(t, err)
	for i, c := range []struct {
		at   picture.XY
		want float32
	}{{picture.XY{X: 1030, Y: 10}, 2342}, {picture.XY{X: 20, Y: 25}, 2115}, {picture.XY{X: 1020, Y: 60}, 2233}} {
		if p := f.Rows[0].Plots[i]; p.Raster.At(c.at) != c.want {
			t.Errorf("%q has %g at %v, want %g", p.Heading, p.Raster.At(c.at), c.at, c.want)
		}
	}
	if _, err := s.Figure(t.Context(), o, inspect.View{At: []float64{10, 80, 15}}); err == nil || !strings.Contains(err.Error(), "1000 to 1030") {
		t.Errorf("a slice outside gives %v", err)
	}
}
