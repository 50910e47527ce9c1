package preview

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/wave/physics"
)

// A plane is one slice of the grid, as it is plotted.
type plane struct {
	grid grid.Grid
	// across and down are the axes of the grid that run horizontally and vertically in the plot.
	across, down int
	// origin is the position of the grid's first sample on the plot's rulers.
	origin picture.XY
}

// marks projects points of the grid onto the plane.
func (v plane) marks(name string, shape picture.Shape, colour picture.Colour, points ...grid.Point) picture.Marks {
	m := picture.Marks{Name: name, Shape: shape, Colour: colour}
	for _, p := range points {
		m.Points = append(m.Points, picture.XY{X: v.origin.X + p[v.across], Y: v.origin.Y + p[v.down]})
	}
	return m
}

// modelRow draws the stations over the velocity on the grid. In 3D it draws a depth slice
// through the middle of the model, and two sections through the shot's source.
func (s shotPreview) modelRow() (picture.Row, error) {
	g := s.Scheme.Grid
	through := nearestCell(g, s.gather.Source)
	through[grid.Z] = g.Shape[grid.Z] / 2
	plots, err := picture.Planes(g, through, func(b grid.Block) error { return s.model.Velocity(g, b) })
	if err != nil {
		return picture.Row{}, err
	}
	sources, receivers, err := s.surveyStations()
	if err != nil {
		return picture.Row{}, err
	}
	for i := range plots {
		p := &plots[i]
		axes := picture.PlaneAxes(i)
		v := plane{grid: g, across: axes[0], down: axes[1], origin: picture.XY{X: p.Across.First, Y: p.Down.First}}
		p.Raster.Label = "m/s"
		p.Raster.Low, p.Raster.High = s.Earth.Min, s.Earth.Max
		p.Down = p.Down.Padded(p.Down.Length / 40) // Stations tend to lie along the top edge.
		segments, err := s.symmetryAxes(v, through)
		if err != nil {
			return picture.Row{}, err
		}
		p.Marks = []picture.Marks{
			v.marks("Symmetry axis", picture.Segments, picture.Black, segments...),
			v.marks("Seam above a coarser block", picture.Segments, picture.Magenta, s.seams(v)...),
			v.marks("Aperture", picture.Dashes, picture.Magenta, s.apertureOutline(v)...),
		}
		p.Marks = append(p.Marks, s.stationMarks(v, sources, receivers)...)
	}
	return picture.Row{Plots: plots}, nil
}

// stationMarks draws the shot's own stations, and those of the whole survey. A vertical section of a
// 3D survey shows only the shot's, since the others would overlap into a solid band.
func (s shotPreview) stationMarks(v plane, sources, receivers []grid.Point) []picture.Marks {
	sourcesName, receiversName := "Sources", "Receivers"
	shotName, spreadName := "This shot", "This shot's receivers"
	if s.Survey.Reciprocal { // The plan has exchanged sources and receivers.
		sourcesName, receiversName = receiversName, sourcesName
		shotName, spreadName = "This gather", "This gather's sources"
	}
	var spread []grid.Point
	for _, t := range s.WithinOffsets(s.gather).Traces {
		spread = append(spread, t.Receiver)
	}
	ownReceivers := v.marks(spreadName, picture.Discs, picture.Green, spread...)
	ownSource := v.marks(shotName, picture.Rings, picture.Black, s.gather.Source)
	if v.grid.Dims == 3 && v.down != grid.Y {
		return []picture.Marks{ownReceivers, ownSource}
	}
	return []picture.Marks{
		v.marks(receiversName, picture.Dots, picture.Navy, receivers...),
		ownReceivers,
		v.marks(sourcesName, picture.Triangles, picture.Red, sources...),
		ownSource,
	}
}

// nearestCell returns the cell of the grid that is nearest to a point, which may lie outside it.
func nearestCell(g grid.Grid, p grid.Point) (cell grid.Index) {
	for axis := range cell {
		i := int(math.Round(p[axis] / g.Spacing[axis]))
		cell[axis] = min(max(i, 0), g.Shape[axis]-1)
	}
	return cell
}

// surveyStations returns every source of the survey. It returns the receivers of only some evenly
// spaced shots and of the last one, since reading them all could take long.
func (s shotPreview) surveyStations() (sources, receivers []grid.Point, err error) {
	const maxShots, maxTraces = 100, 200_000
	shots := s.Survey.Shots
	toRead := min(maxShots, maxTraces/shots[s.shot].Traces+1)
	stride := len(shots)/toRead + 1
	for i, shot := range shots {
		sources = append(sources, shot.Source)
		if i%stride != 0 && i != len(shots)-1 {
			continue
		}
		geometry, err := s.Survey.Geometry(i)
		if err != nil {
			return nil, nil, err
		}
		for _, t := range geometry.Traces {
			receivers = append(receivers, t.Receiver)
		}
	}
	return sources, receivers, nil
}

// apertureOutline returns a closed path around the part of the plane that the shot images.
func (s shotPreview) apertureOutline(v plane) []grid.Point {
	w := s.Shot(s.shot).Imaging.Window
	topLeft := v.grid.Position(w.Min)
	bottomRight := v.grid.Position(grid.Index{w.Max[0] - 1, w.Max[1] - 1, w.Max[2] - 1})
	topRight := topLeft
	topRight[v.across] = bottomRight[v.across]
	bottomLeft := bottomRight
	bottomLeft[v.across] = topLeft[v.across]
	return []grid.Point{topLeft, topRight, bottomRight, bottomLeft, topLeft}
}

// seams returns pairs of points, which are the ends of the lines at which the shot's mesh passes from one block to the
// next. A depth slice has none.
func (s shotPreview) seams(v plane) (ends []grid.Point) {
	if v.down != grid.Z {
		return nil
	}
	for _, b := range s.Shot(s.shot).Mesh.Layout().Blocks[1:] {
		for _, column := range [...]int{b.Interior.Min[v.across], b.Interior.Max[v.across] - 1} {
			end := grid.Point{grid.Z: b.Position(grid.Z, b.Stepped.Min[grid.Z])}
			end[v.across] = min(max(b.Position(v.across, column), 0), v.grid.Extent()[v.across])
			ends = append(ends, end)
		}
	}
	return ends
}

// symmetryAxes returns pairs of points, which are the ends of segments along the axis of symmetry of
// the anisotropy. The segments lie on a lattice over the plane through the given cell. They all have
// the same length in space, so one that points out of the plane is drawn shorter.
func (s shotPreview) symmetryAxes(v plane, through grid.Index) (ends []grid.Point, err error) {
	if !s.Earth.Anisotropic {
		return nil, nil
	}
	const maxRows, maxColumns = 10, 40
	extent := v.grid.Extent()
	width, height := extent[v.across], extent[v.down]
	pitch := max(height/maxRows, width/maxColumns)
	rowHeight := min(pitch, height)
	centre := v.grid.Position(through)
	var properties physics.Properties
	for across := pitch / 2; across < width; across += pitch {
		for down := rowHeight / 2; down < height; down += pitch {
			centre[v.across], centre[v.down] = across, down
			cell := nearestCell(v.grid, centre)
			properties.Box = grid.Box{Min: cell, Max: grid.Index{cell[0] + 1, cell[1] + 1, cell[2] + 1}}
			if err := s.model.Properties(v.grid, &properties); err != nil {
				return nil, err
			}
			from, to := centre, centre
			for axis, component := range properties.Axis {
				half := 0.35 * rowHeight * float64(component[0])
				from[axis] -= half
				to[axis] += half
			}
			ends = append(ends, from, to)
		}
	}
	return ends, nil
}
