package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/earth"
	"rtm.example/rtm/internal/wave/physics"
)

// A Mirror sets up the mirror imaging of ocean-bottom nodes (Grion and others 2007, First Break 25).
// Each node is moved as far above the sea surface as it lies below it. The wave that the surface
// reflects down to the node can then be migrated as a primary, with its sign changed.
//
// The methods of a nil Mirror change nothing.
type Mirror struct {
	// Surface is the local z of the sea surface, which is at depth 0, in metres.
	Surface float64
	// WaterVelocity is the velocity in m/s every Spacing metres, from the sea surface to the sea
	// floor. It is taken above the node that lies in the deepest water.
	WaterVelocity []float32
	Spacing       float64
	// NodesAreSources says that the gathers are receiver gathers, whose nodes act as sources by
	// reciprocity.
	NodesAreSources bool
}

// Sea water has a velocity in this range, in m/s. The range leaves room for smoothing.
const minWaterVelocity, maxWaterVelocity = 1400, 1600

// reflectZ returns the mirror image of a local z.
func (m *Mirror) reflectZ(z float64) float64 { return 2*m.Surface - z }

// Reflect moves a gather's nodes to their mirror images.
func (m *Mirror) Reflect(g *survey.Gather) {
	if m == nil {
		return
	}
	if m.NodesAreSources {
		g.Source[grid.Z] = m.reflectZ(g.Source[grid.Z])
		return
	}
	for i := range g.Traces {
		receiver := &g.Traces[i].Receiver
		receiver[grid.Z] = m.reflectZ(receiver[grid.Z])
	}
}

// Sign returns the factor for the traces: the sea surface's reflection coefficient of −1, or 1 if
// there is no mirror.
func (m *Mirror) Sign() float64 {
	if m == nil {
		return 1
	}
	return -1
}

// lowCorner returns the low corner of the box around a shot's stations, once its nodes are mirrored.
func (m *Mirror) lowCorner(s survey.Shot) grid.Point {
	if m == nil {
		return s.Low
	}
	deepestNode := s.High[grid.Z]
	if m.NodesAreSources {
		deepestNode = s.Source[grid.Z]
	}
	corner := s.Low
	corner[grid.Z] = min(corner[grid.Z], m.reflectZ(deepestNode))
	return corner
}

// ExtendWater gives the medium above the sea surface the mirror image of the water's velocity. The
// sea floor is not mirrored, since it would only add multiples.
func (m *Mirror) ExtendWater(g grid.Grid, properties *physics.Properties) {
	if m == nil {
		return
	}
	box := properties.Box
	vp := grid.Block{Box: box, Data: properties.VP}
	for z := box.Min[grid.Z]; z < box.Max[grid.Z] && properties.Position(g, grid.Z, z) < m.Surface; z++ {
		height := int((m.Surface-properties.Position(g, grid.Z, z))/m.Spacing + 0.5)
		for cell := range box.Slab(grid.Z, z, z+1).All() {
			vp.Data[vp.Offset(cell)] = m.WaterVelocity[min(height, len(m.WaterVelocity)-1)]
		}
	}
}

// newMirror checks that the nodes lie under water, and reads the water's velocity. It examines the
// node of every receiver gather, or the deepest node of each of a sample of the shot gathers.
func (p *Plan) newMirror() (_ *Mirror, err error) {
	const sampledShots = 32
	if p.Scheme.FreeSurface {
		return nil, errors.New("imaging.mirror continues the water above the sea surface, " +
			"where propagation.free_surface would end it; turn one of them off")
	}
	model, err := p.Earth.Open()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()

	m := &Mirror{Surface: -p.Scheme.Grid.Frame.Origin[grid.Z], NodesAreSources: p.Survey.Reciprocal}
	m.Spacing = p.Scheme.Grid.Spacing[grid.Z]
	step := 1
	if !m.NodesAreSources {
		step += len(p.Survey.Shots) / sampledShots
	}
	for i := 0; i < len(p.Survey.Shots); i += step {
		s := p.Survey.Shots[i]
		node, err := p.deepestNode(i)
		if err != nil {
			return nil, err
		}
		if err := m.checkNodeDepth(p.Scheme.Grid, s, node); err != nil {
			return nil, err
		}
		water, err := m.waterAbove(model, p.Scheme.Grid, s, node)
		if err != nil {
			return nil, err
		}
		if len(water) > len(m.WaterVelocity) {
			m.WaterVelocity = water
		}
	}
	return m, nil
}

// deepestNode returns the position of the deepest node of a gather.
func (p *Plan) deepestNode(shot int) (grid.Point, error) {
	if p.Survey.Reciprocal {
		return p.Survey.Shots[shot].Source, nil
	}
	g, err := p.Survey.Geometry(shot)
	if err != nil {
		return grid.Point{}, err
	}
	var deepest grid.Point
	for i, t := range g.Traces {
		if i == 0 || t.Receiver[grid.Z] > deepest[grid.Z] {
			deepest = t.Receiver
		}
	}
	return deepest, nil
}

// checkNodeDepth refuses a shot whose deepest node is at the sea surface, or above a source.
func (m *Mirror) checkNodeDepth(g grid.Grid, s survey.Shot, node grid.Point) error {
	depth := node[grid.Z] - m.Surface
	if depth < g.Spacing[grid.Z] {
		return fmt.Errorf("imaging.mirror needs nodes under water, but those of shot %d are at a depth of "+
			"%.4g m, within one cell of the surface; give their depths in the headers or data.receiver_depth, "+
			"with data.datum at sea level", s.Number, depth)
	}
	if s.High[grid.Z] > node[grid.Z] {
		return fmt.Errorf("imaging.mirror needs the nodes below the sources, but shot %d has its receivers "+
			"at %.4g m and a source at %.4g m; keep the nodes in the receivers' headers, "+
			`and migrate them as sources with data.gather = "receiver"`,
			s.Number, depth, s.High[grid.Z]-m.Surface)
	}
	return nil
}

// waterAbove returns the velocities from the sea surface down to a node of shot s, for as long as
// they are those of water.
func (m *Mirror) waterAbove(model *earth.Reader, g grid.Grid, s survey.Shot, node grid.Point) ([]float32, error) {
	dz := g.Spacing[grid.Z]
	depth := node[grid.Z] - m.Surface
	x := int(node[grid.X]/g.Spacing[grid.X] + 0.5)
	y := int(node[grid.Y]/g.Spacing[grid.Y] + 0.5)
	z := int(math.Ceil(m.Surface / dz))
	column := grid.NewBlock(grid.Box{Min: grid.Index{x, y, z}, Max: grid.Index{x + 1, y + 1, z + int(depth/dz) + 1}})
	if err := model.Velocity(g, column); err != nil {
		return nil, err
	}
	notWater := func(v float32) bool { return v < minWaterVelocity || v > maxWaterVelocity }
	seaFloor := slices.IndexFunc(column.Data, notWater)
	if seaFloor < 0 {
		return column.Data, nil
	}
	// A smoothed sea floor starts well above the node, so only the upper half must be water.
	if 2*seaFloor < len(column.Data) {
		return nil, fmt.Errorf("imaging.mirror needs a water layer, of %d to %d m/s, but model.vp is %.0f m/s "+
			"at a depth of %.0f m above a node of shot %d that lies at %.0f m; "+
			"put the water in the model, with its surface at depth 0, or turn the mirror off",
			minWaterVelocity, maxWaterVelocity, column.Data[seaFloor], float64(seaFloor)*dz, s.Number, depth)
	}
	return column.Data[:seaFloor], nil
}
