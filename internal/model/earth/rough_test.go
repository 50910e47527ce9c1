package earth_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/rtm/config"
)

// roughened moves the CDP coordinates of a SEG-Y file on g, each by up to half a metre.
func roughened(t *testing.T, p *config.Property, g grid.Grid, seed uint64) *config.Property {
	b, err := os.ReadFile(p.Path)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for trace := 3600; trace < len(b); trace += 240 + 4*g.Shape[grid.Z] {
		perMetre := -float64(int16(binary.BigEndian.Uint16(b[trace+70:])))
		for _, field := range [][]byte{b[trace+180:], b[trace+184:]} {
			shift := int32(perMetre * (random.Float64() - 0.5))
			binary.BigEndian.PutUint32(field, binary.BigEndian.Uint32(field)+uint32(shift))
		}
	}
	if err := os.WriteFile(p.Path, b, 0o666); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestParametersWithRoughCoordinatesShareTheGridOfTheVelocity(t *testing.T) {
	g := cube(12, 9, 21)
	sin, cos := math.Sincos(0.5432)
	g.Frame = grid.Frame{Origin: grid.Point{512000.37, 6104000.61}, X: [2]float64{cos, sin}, Y: [2]float64{sin, -cos}}
	c := shale(t, g, onLand)
	c.TiltAgainstDip = true
	roughened(t, &c.VP, g, 1)
	c.Epsilon = file(t, "epsilon.sgy", g, func(i grid.Index) float64 { return onLand(i) / 1e4 })
	c.Tilt = roughened(t, file(t, "tilt.sgy", g, step(grid.Z, 9, 10, 20)), g, 2)
	c.TiltAzimuth = roughened(t, file(t, "azimuth.sgy", g, step(grid.Z, 9, 30, 60)), g, 3)
	m := load(t, c)
	for _, got := range []grid.Grid{m.Epsilon.Volume.Grid, m.Tilt.Volume.Grid, m.Azimuth.Volume.Grid} {
		if got != m.Volume.Grid {
			t.Errorf("a parameter lies in %+v, and the velocity in %+v", got.Frame, m.Volume.Grid.Frame)
		}
	}
}
