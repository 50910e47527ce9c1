package preview

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/plot/picture"
	"rtm.example/rtm/internal/wave/physics"
)

// A view is a plane of the propagation grid.
type view struct {
	grid         grid.Grid
	across, down int
	first        picture.XY // where the grid's first sample is on the plot's scales
}

func (v view) marks(name string, shape picture.Shape, colour picture.Colour, points ...grid.Point) picture.Marks {
	m := picture.Marks{Name: name, Shape: shape, Colour: colour}
	for _, p := range points {
		m.Points = append(m.Points, picture.XY{X: v.first.X + p[v.across], Y: v.first.Y + p[v.down]})
	}
	return m
}

// overModel draws the stations over the velocity that the waves will see: in 3D, on planes through the shot's source.
func (s scene) overModel() (picture.Row, error) {
	g := s.Scheme.Grid
	at := nearest(g, s.gather.Source)
	at[grid.Z] = g.Shape[grid.Z] / 2
	plots, err := picture.Planes(g, at, func(b grid.Block) error { return s.model.Velocity(g, b) })
	if err != nil {
		return picture.Row{}, err
	}
	sources, receivers, err := s.stations()
	var spread []grid.Point
	for _, t := range s.WithinOffsets(s.gather).Traces {
		spread = append(spread, t.Receiver)
	}
	names := [...]string{"Receivers", "This shot's receivers", "Sources", "This shot"}
	if s.Survey.Reciprocal {
		names = [...]string{"Sources", "This gather's sources", "Receivers", "This gather"}
	}
	for i := 0; i < len(plots) && err == nil; i++ {
		p, axes := &plots[i], picture.PlaneAxes(i)
		v := view{g, axes[0], axes[1], picture.XY{X: p.Across.First, Y: p.Down.First}}
		p.Raster.Label, p.Raster.Low, p.Raster.High = "m/s", s.Earth.Min, s.Earth.Max
		p.Down = p.Down.Padded(p.Down.Length / 40) // stations tend to lie along the top
		var ticks []grid.Point
		ticks, err = s.symmetryAxes(v, at)
		p.Marks = []picture.Marks{v.marks("Symmetry axis", picture.Segments, picture.Black, ticks...), v.marks("Aperture", picture.Dashes, picture.Magenta, s.aperture(v)...)}
		whole := g.Dims == 2 || v.down == grid.Y // a section of a 3D survey would be one smear
		if whole {
			p.Marks = append(p.Marks, v.marks(names[0], picture.Dots, picture.Navy, receivers...))
		}
		if p.Marks = append(p.Marks, v.marks(names[1], picture.Discs, picture.Green, spread...)); whole {
			p.Marks = append(p.Marks, v.marks(names[2], picture.Triangles, picture.Red, sources...))
		}
		p.Marks = append(p.Marks, v.marks(names[3], picture.Rings, picture.Black, s.gather.Source))
	}
	return picture.Row{Plots: plots}, err
}

func nearest(g grid.Grid, p grid.Point) (i grid.Index) {
	for a := range i {
		i[a] = min(max(int(math.Round(p[a]/g.Spacing[a])), 0), g.Shape[a]-1)
	}
	return i
}

// stations returns every source, and the receivers of as many evenly spread shots as are quick to read.
func (s scene) stations() (sources, receivers []grid.Point, err error) {
	const mostShots, mostTraces = 100, 200_000
	shots := s.Survey.Shots
	step := len(shots)/min(mostShots, mostTraces/shots[s.shot].Traces+1) + 1
	for i, shot := range shots {
		if sources = append(sources, shot.Source); i%step != 0 && i != len(shots)-1 {
			continue
		}
		g, err := s.Survey.Geometry(i)
		if err != nil {
			return nil, nil, err
		}
		for _, t := range g.Traces {
			receivers = append(receivers, t.Receiver)
		}
	}
	return sources, receivers, nil
}

// aperture returns the outline of what the shot images.
func (s scene) aperture(v view) []grid.Point {
	w := s.Shot(s.shot).Imaging.Window
	low, high := v.grid.Position(w.Min), v.grid.Position(grid.Index{w.Max[0] - 1, w.Max[1] - 1, w.Max[2] - 1})
	right, left := low, high
	right[v.across], left[v.across] = high[v.across], low[v.across]
	return []grid.Point{low, right, high, left, low}
}

// symmetryAxes returns the two ends of a stroke along the axis, at places all over a plane.
// Strokes have one length in space, so one that leaves the plane is drawn short.
func (s scene) symmetryAxes(v view, at grid.Index) (ends []grid.Point, err error) {
	if !s.Earth.Anisotropic {
		return nil, nil
	}
	const rows = 10
	extent := v.grid.Extent()
	gap := max(extent[v.down]/rows, extent[v.across]/(4*rows))
	centre, rock := v.grid.Position(at), physics.Properties{}
	for centre[v.across] = gap / 2; centre[v.across] < extent[v.across]; centre[v.across] += gap {
		for centre[v.down] = min(gap, extent[v.down]) / 2; centre[v.down] < extent[v.down]; centre[v.down] += gap {
			i := nearest(v.grid, centre)
			rock.Box = grid.Box{Min: i, Max: grid.Index{i[0] + 1, i[1] + 1, i[2] + 1}}
			if err := s.model.Properties(v.grid, &rock); err != nil {
				return nil, err
			}
			from, to := centre, centre
			for a, n := range rock.Axis {
				half := 0.35 * min(gap, extent[v.down]) * float64(n[0])
				from[a], to[a] = centre[a]-half, centre[a]+half
			}
			ends = append(ends, from, to)
		}
	}
	return ends, nil
}
