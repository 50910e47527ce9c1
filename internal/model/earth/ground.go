package earth

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/topography"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/rtm/config"
)

// A Loader is what the other tables of run.toml say of the model.
type Loader struct {
	MaxDepth *float64 // propagation.max_depth
	Datum    float64  // data.datum
	// Stations passes on where the receivers and the sources stand, in the local coordinates of g.
	Stations func(g grid.Grid, receiver, source func(grid.Point)) error
}

// surface returns the surface that model.surface names.
func (s Loader) surface(key string, g grid.Grid) (grid.Surface, error) {
	if key != config.Stations {
		return topography.Read(key, g, s.Datum)
	}
	if s.Stations == nil {
		return grid.Surface{}, errors.New("there are no stations without data.files; name a file of elevations")
	}
	ground, buried := topography.NewScatter(g), topography.NewScatter(g)
	if err := s.Stations(g, ground.Add, buried.Add); err != nil {
		return grid.Surface{}, err
	}
	ground.Raise(buried) // a charge may lie in a hole, so it shows only that the ground is no lower
	surface, _ := ground.Surface()
	return surface, nil
}

// ground returns the surface of the land: the one that model.surface names, or the foot of the air in vp where that is lower.
func (s Loader) ground(ctx context.Context, c config.Model, vp volume.Description, threads int) (_ grid.Surface, warnings []string, err error) {
	g := vp.Grid
	land, err := s.surface(c.Surface, g)
	if err != nil {
		return land, nil, fmt.Errorf("model.surface: %w", err)
	}
	top, bottom := float64(slices.Min(land.Depths)), float64(slices.Max(land.Depths))
	spans := fmt.Sprintf("model.surface lies at z = %.6g to %.6g m, and the model at %.6g to %.6g m",
		top+g.Frame.Origin[grid.Z], bottom+g.Frame.Origin[grid.Z], g.Frame.Origin[grid.Z], g.Frame.Origin[grid.Z]+g.Extent()[grid.Z])
	const cure = "It holds elevations, positive upward, and z = data.datum − elevation; check those and the depth in model.origin"
	switch dz := g.Spacing[grid.Z]; {
	case bottom >= g.Extent()[grid.Z] || bottom < -dz:
		return land, nil, fmt.Errorf("%s. %s", spans, cure)
	case top < -dz && !c.TrustSurface:
		return land, nil, fmt.Errorf("%s, so it rises above the model. %s. If they are right, set model.trust_surface = true", spans, cure)
	}
	if vp.Source.Path == "" {
		return land, warnings, nil
	}
	air, err := trace(ctx, vp, threads, func(column []float32) int { return airIn(column, c.Units) })
	deepest := float32(0)
	for k, foot := range air.Depths {
		switch step := float32(g.Spacing[grid.Z]); {
		case foot == 0:
		case land.Depths[k] < foot-1.5*step:
			deepest, land.Depths[k] = max(deepest, foot-step-land.Depths[k]), foot
		default: // the two agree but for rounding, so the last sample of air need only count as above it
			land.Depths[k] = max(land.Depths[k], foot-0.98*step)
		}
	}
	if c.Surface != config.Stations && !c.TrustSurface && float64(deepest) > 2*g.Spacing[grid.Z] {
		warnings = append(warnings, fmt.Sprintf("%s holds air up to %.0f m below model.surface, which is lowered there to meet the rock. %s", name(vp), deepest, cure))
	}
	return land, warnings, err
}

// airIn returns the number of samples of air at the top of a column: one value, which is a hole or no faster than sound.
// A column of nothing else has none, so that the scan refuses it.
func airIn(column []float32, units string) int {
	top := column[0]
	if speed := float64(top) * scaleOf(units, top); speed > sound && speed < math.MaxFloat32 {
		return 0
	}
	return max(0, slices.IndexFunc(column, func(v float32) bool { return math.Float32bits(v) != math.Float32bits(top) }))
}

// describeSurface names a surface by its range and a digest of its depths in centimetres.
func describeSurface(s grid.Surface) string {
	var centimetres []byte
	for _, z := range s.Depths {
		centimetres = binary.AppendVarint(centimetres, int64(math.Round(100*float64(z))))
	}
	top := float32(s.Grid.Frame.Origin[grid.Z])
	return fmt.Sprintf("z = %.1f to %.1f m with the digest %.8x", top+slices.Min(s.Depths), top+slices.Max(s.Depths), sha256.Sum256(centimetres))
}
