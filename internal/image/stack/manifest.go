package stack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/gathers"
	"rtm.example/rtm/internal/model/volume"
)

// Version is the version of the stored format.
const Version = 2

// FirstMethod is the method of every shot in format version 1, which does not state one.
const FirstMethod = 1

// ErrDamaged marks stored bytes that are missing or are not those written.
var ErrDamaged = errors.New("damaged")

// A Shot identifies one stacked shot.
type Shot struct {
	ID     string `json:"id"`     // the same in every job that migrates this shot, and unlike any other shot's
	Number int    `json:"number"` // field record number, for messages
	Digest string `json:"digest"` // of the traces
	Method int    `json:"method"` // the revision of the algorithm that migrated it
}

// A Manifest describes one save. To describe a stack that is wanted, set Grid,
// Components, Fingerprint and Gathers only.
type Manifest struct {
	Version     int               `json:"-"` // stored in the file's first line
	Grid        grid.Grid         `json:"grid"`
	Components  []string          `json:"components"`
	Fingerprint map[string]string `json:"fingerprint"`       // all that must agree for shots to be summed, by the name a user knows
	Gathers     *gathers.Set      `json:"gathers,omitempty"` // what the component named Gathers holds
	Shots       []Shot            `json:"shots"`
	Save        int               `json:"save"`     // rises with each manifest in a folder, from 1
	Finished    bool              `json:"finished"` // false in a work folder
	Tile        grid.Index        `json:"tile"`     // cells of a tile; zero picks the default
	Packs       []Pack            `json:"packs"`

	// What writing the image needs to know of the model.
	Surface grid.Surface       `json:"surface,omitzero"`
	Lines   volume.LineNumbers `json:"lines,omitzero"`
}

// The names of the components in Manifest.Components.
const (
	Image        = "image"
	Illumination = "illumination"
	Gathers      = "gathers"
)

// ImageTile returns the tile of the components that lie on the image grid.
func (m Manifest) ImageTile() grid.Index { return cmp.Or(m.Tile, defaultTile(m.Grid.Dims)) }

// Layout returns the shape of each component, and how it is cut into tiles. A component lies on the
// image grid unless this function gives it a shape of its own.
func (m Manifest) Layout() Layout {
	layout := make(Layout, len(m.Components))
	for i, name := range m.Components {
		layout[i] = Component{Shape: m.Grid.Shape, Tile: m.ImageTile()}
		if name == Gathers && m.Gathers != nil {
			// A tile holds few lines of gathers, since the lines lie far apart.
			layout[i] = Component{Shape: m.Gathers.Shape(m.Grid.Shape[grid.Z]), Tile: grid.Index{8, 64, 128}}
		}
	}
	return layout
}

// Extend returns m with more shots, and with packs whose tiles replace the earlier ones.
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

// header is a manifest's first line: the version and the CRC-32 of the JSON that follows.
const header = "rtm stack %d %08x\n"

func (m Manifest) encode() ([]byte, error) {
	body, err := json.Marshal(m)
	return append(fmt.Appendf(nil, header, Version, crc32.ChecksumIEEE(body)), body...), err
}

func decode(path string, file []byte) (m Manifest, err error) {
	var sum uint32
	first, body, _ := bytes.Cut(file, []byte("\n"))
	if _, err := fmt.Sscanf(string(first)+"\n", header, &m.Version, &sum); err != nil {
		return m, fmt.Errorf("%s is %w: it does not start like a manifest", path, ErrDamaged)
	}
	if m.Version < 1 || m.Version > Version {
		return m, fmt.Errorf("%s has format version %d, and this rtm reads versions up to %d: use the rtm that wrote it", path, m.Version, Version)
	}
	if crc32.ChecksumIEEE(body) != sum {
		return m, fmt.Errorf("%s is %w: its checksum does not match", path, ErrDamaged)
	}
	if json.Unmarshal(body, &m) != nil || !m.plausible() {
		return m, fmt.Errorf("%s is %w: it does not describe a stack", path, ErrDamaged)
	}
	if m.Version == 1 {
		for i := range m.Shots {
			m.Shots[i].Method = FirstMethod
		}
	}
	return m, nil
}

// plausible reports whether the numbers in m are safe to index and allocate with.
func (m Manifest) plausible() bool {
	const longestTile, largestTile = 1 << 10, 1 << 20
	for a, edge := range m.Tile {
		if m.Grid.Shape[a] < 1 || edge < 1 || edge > longestTile {
			return false
		}
	}
	if !m.Surface.Valid() || m.Gathers != nil && (!m.Gathers.Plausible() || !slices.Contains(m.Components, Gathers)) {
		return false
	}
	l := m.Layout()
	for _, c := range l {
		if !indexable(c.Shape) {
			return false
		}
	}
	tiles := l.tiles()
	for _, p := range m.Packs {
		if !ownFile.MatchString(p.name()) {
			return false
		}
		for _, r := range p.Records {
			if r.Tile < 0 || r.Tile >= tiles || r.Offset < 0 || r.Offset > p.Size-recordBytes(l.box(r.Tile)) {
				return false
			}
		}
	}
	return grid.Box{Max: m.Tile}.Cells() <= largestTile
}
