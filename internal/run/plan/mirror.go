package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/wave/physics"
)

// A Mirror stands the nodes as far above the sea surface as they lie below it. The wave that the surface
// sends down to a node is then a primary, with its sign changed (Grion and others 2007, First Break 25). A nil Mirror does nothing.
type Mirror struct {
	Surface         float64   // the local z of depth 0
	WaterVelocity   []float32 // m/s, on the grid from the surface to the floor, where the water is deepest
	NodesAreSources bool      // the nodes are the gathers' sources, by reciprocity
}

// The speeds of sea water, with room for smoothing, in m/s.
const slowestWater, fastestWater = 1400, 1600

// Reflect moves a gather's nodes to their mirror images.
func (m *Mirror) Reflect(g *survey.Gather) {
	switch {
	case m == nil:
	case m.NodesAreSources:
		g.Source[grid.Z] = 2*m.Surface - g.Source[grid.Z]
	default:
		for i := range g.Traces {
			g.Traces[i].Receiver[grid.Z] = 2*m.Surface - g.Traces[i].Receiver[grid.Z]
		}
	}
}

// Sign returns the sea surface's reflection coefficient, or 1.
func (m *Mirror) Sign() float64 {
	if m == nil {
		return 1
	}
	return -1
}

// above returns the low corner of a shot's stations, with its nodes mirrored.
func (m *Mirror) above(s survey.Shot) grid.Point {
	if m != nil {
		deepest := s.High[grid.Z]
		if m.NodesAreSources {
			deepest = s.Source[grid.Z]
		}
		s.Low[grid.Z] = min(s.Low[grid.Z], 2*m.Surface-deepest)
	}
	return s.Low
}

// ExtendWater fills the rock above the surface with the water's mirror image. It has no floor, which would only add multiples.
func (m *Mirror) ExtendWater(g grid.Grid, r *physics.Properties) {
	if m == nil {
		return
	}
	h, vp := g.Spacing[grid.Z], grid.Block{Box: r.Box, Data: r.VP}
	for i := range r.Box.Slab(grid.Z, r.Box.Min[grid.Z], min(int(math.Ceil(m.Surface/h)), r.Box.Max[grid.Z])).All() {
		vp.Data[vp.Offset(i)] = m.WaterVelocity[min(int(m.Surface/h-float64(i[grid.Z])+0.5), len(m.WaterVelocity)-1)]
	}
}

// mirror checks that the nodes lie under water: each one of receiver gathers, or else the deepest of a few shots.
func (p *Plan) mirror() (_ *Mirror, err error) {
	if p.Scheme.FreeSurface {
		return nil, errors.New("imaging.mirror continues the water above the sea surface, where propagation.free_surface would end it; turn one of them off")
	}
	model, err := p.Earth.Open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	g := p.Scheme.Grid
	m, step := &Mirror{Surface: -g.Frame.Origin[grid.Z], NodesAreSources: p.Survey.Reciprocal}, 1
	if !m.NodesAreSources {
		step += len(p.Survey.Shots) / 32
	}
	for i := 0; i < len(p.Survey.Shots); i += step {
		node, err := p.node(i)
		if err != nil {
			return nil, err
		}
		depth, h := node[grid.Z]-m.Surface, g.Spacing[grid.Z]
		if depth < h {
			return nil, fmt.Errorf(`imaging.mirror needs nodes under water, but those of shot %d are at a depth of %.4g m, within one cell of the surface; give their depths in the headers or data.receiver_depth, with data.datum at sea level`,
				p.Survey.Shots[i].Number, depth)
		}
		if s := p.Survey.Shots[i]; s.High[grid.Z] > node[grid.Z] {
			return nil, fmt.Errorf(`imaging.mirror needs the nodes below the sources, but shot %d has its receivers at %.4g m and a source at %.4g m; keep the nodes in the receivers' headers, and migrate them as sources with data.gather = "receiver"`,
				s.Number, depth, s.High[grid.Z]-m.Surface)
		}
		top := grid.Index{int(node[grid.X]/g.Spacing[grid.X] + 0.5), int(node[grid.Y]/g.Spacing[grid.Y] + 0.5), int(math.Ceil(m.Surface / h))}
		column := grid.NewBlock(grid.Box{Min: top, Max: grid.Index{top[grid.X] + 1, top[grid.Y] + 1, top[grid.Z] + int(depth/h) + 1}})
		if err := model.Velocity(g, column); err != nil {
			return nil, err
		}
		water := column.Data
		if floor := slices.IndexFunc(water, func(v float32) bool { return v < slowestWater || v > fastestWater }); floor >= 0 {
			if water = water[:floor]; 2*floor < len(column.Data) { // a smoothed floor starts well above the node
				return nil, fmt.Errorf("imaging.mirror needs a water layer, of %d to %d m/s, but model.vp is %.0f m/s at a depth of %.0f m above a node of shot %d that lies at %.0f m; put the water in the model, with its surface at depth 0, or turn the mirror off",
					slowestWater, fastestWater, column.Data[floor], float64(floor)*h, p.Survey.Shots[i].Number, depth)
			}
		}
		if len(water) > len(m.WaterVelocity) {
			m.WaterVelocity = water
		}
	}
	return m, nil
}

// node returns the deepest node of a gather.
func (p *Plan) node(shot int) (deepest grid.Point, err error) {
	if p.Survey.Reciprocal {
		return p.Survey.Shots[shot].Source, nil
	}
	g, err := p.Survey.Geometry(shot)
	if err != nil {
		return deepest, err
	}
	for i, t := range g.Traces {
		if i == 0 || t.Receiver[grid.Z] > deepest[grid.Z] {
			deepest = t.Receiver
		}
	}
	return deepest, nil
}
