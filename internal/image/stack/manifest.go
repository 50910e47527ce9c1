package stack

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/image/specular"
	"rtm.example/rtm/internal/model/volume"
)

// FirstMethod is the [Shot.Method] of every shot in format version 1, which does not store one.
const FirstMethod = 1

// A Shot identifies one stacked shot.
type Shot struct {
	// ID is the same in every job that migrates this shot, and differs from any other shot's.
	ID string `json:"id"`
	// Number is the field record number.
	Number int `json:"number"`
	// Digest is a hash of the shot's traces.
	Digest string `json:"digest"`
	// Method is the revision of the algorithm that migrated the shot.
	Method int `json:"method"`
}

// A Manifest describes one save of a stack. It also describes the stack that a run wants to make,
// and then has no Shots or Packs.
type Manifest struct {
	// Version is the version of the stored format. It is kept in the file's first line.
	Version int `json:"-"`
	// Grid is the image grid.
	Grid grid.Grid `json:"grid"`
	// OutputSpacing is the spacing at which the image is written unless the user gives another. It is
	// zero if that is the spacing of Grid, as it always is before format version 3.
	OutputSpacing grid.Point `json:"output_spacing,omitzero"`
	// Components names the stack's arrays, such as [Image].
	Components []string `json:"components"`
	// Fingerprint holds every setting that must agree for shots to be summed, under the name by
	// which a user knows it, such as "source.peak_frequency".
	Fingerprint map[string]string `json:"fingerprint"`
	// Gathers describes the component named [Gathers], if there is one.
	Gathers *gathers.Set `json:"gathers,omitempty"`
	Shots   []Shot       `json:"shots"`
	// Save numbers the manifests in a folder, from 1.
	Save int `json:"save"`
	// Finished is true in a run's final stack, and false in its work folder.
	Finished bool `json:"finished"`
	// Tile is the size of a tile of the image, in cells. Zero selects the default.
	Tile  grid.Index `json:"tile"`
	Packs []Pack     `json:"packs"`

	// Surface and Lines are the model's topography and its inline and crossline numbers. They let
	// the image be written from the stack alone.
	Surface grid.Surface       `json:"surface,omitzero"`
	Lines   volume.LineNumbers `json:"lines,omitzero"`
}

// These are the names of the components in Manifest.Components. Every stack has the first two.
const (
	// Image is the result of the imaging condition.
	Image = "image"
	// Illumination is the source illumination, ∫ S² dt.
	Illumination = "illumination"
	// Filtered is the cross-correlation after the backscatter filter that keeps its spectrum.
	Filtered = "filtered image"
	// RecordedIllumination says how much of the illumination came back in the traces. It is laid out as a
	// specular.Table.
	RecordedIllumination = "recorded illumination"
	// Gathers is the volume of the common-image gathers, and GatherIllumination is the illumination
	// of each of its bins.
	Gathers            = "gathers"
	GatherIllumination = "gather illumination"
)

// OutputGrid returns the grid on which the image is written unless the user gives another.
func (m Manifest) OutputGrid() grid.Grid {
	if m.OutputSpacing == (grid.Point{}) {
		return m.Grid
	}
	return m.Grid.Respaced(m.OutputSpacing)
}

// IsOfGathers reports whether a component has the shape of the gathers' volume, and not that of the image.
func IsOfGathers(component string) bool {
	return component == Gathers || component == GatherIllumination
}

// Has reports whether the stack has the component with that name.
func (m Manifest) Has(component string) bool { return slices.Contains(m.Components, component) }

// ImageTile returns the tile of the components that lie on the image grid.
func (m Manifest) ImageTile() grid.Index { return cmp.Or(m.Tile, defaultTile(m.Grid.Dims)) }

// Layout returns the shape of each component, and how it is cut into tiles. A component lies on the
// image grid unless this function gives it a shape of its own.
func (m Manifest) Layout() Layout {
	layout := make(Layout, len(m.Components))
	for i, name := range m.Components {
		layout[i] = Component{Shape: m.Grid.Shape, Tile: m.ImageTile()}
		if name == RecordedIllumination {
			layout[i] = Component{Shape: specular.NewTable(m.Grid).Shape(), Tile: grid.Index{8, 256, 64}}
		}
		if IsOfGathers(name) && m.Gathers != nil {
			// A tile holds few lines of gathers, since the lines lie far apart.
			shape := m.Gathers.Shape(m.Grid.Shape[grid.Z])
			layout[i] = Component{Shape: shape, Tile: grid.Index{8, 64, 128}}
		}
	}
	return layout
}

// Extend returns m with more shots, and with new packs whose tiles replace the earlier ones. It
// drops the packs in which no tile is left, and refuses a shot that is already stacked.
func (m Manifest) Extend(shots []Shot, packs []Pack) (Manifest, error) {
	m.Shots = slices.Concat(m.Shots, shots)
	stacked := map[string]bool{}
	for _, s := range m.Shots {
		if stacked[s.ID] {
			return m, fmt.Errorf("shot %d (%s) would be stacked twice", s.Number, s.ID)
		}
		stacked[s.ID] = true
	}
	replaced := locate(packs)
	var kept []Pack
	for _, p := range m.Packs {
		p.Records = slices.DeleteFunc(slices.Clone(p.Records), func(r Record) bool {
			_, ok := replaced[r.Tile]
			return ok
		})
		if len(p.Records) > 0 {
			kept = append(kept, p)
		}
	}
	m.Packs = slices.Concat(kept, packs)
	return m, nil
}
