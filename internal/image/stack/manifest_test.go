package stack

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"testing"

	"rtm.example/rtm/grid"
)

// FuzzManifest gives each body its checksum, and checks that the records of one that is accepted lie in their packs.
func FuzzManifest(f *testing.F) {
	saved, err := os.ReadFile("../../../testdata/saved/image.work/rtm-manifest.1")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saved[bytes.IndexByte(saved, '\n')+1:])
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := decode("manifest", append(fmt.Appendf(nil, header, formatVersion, crc32.ChecksumIEEE(body)), body...))
		if err != nil {
			return
		}
		for _, p := range m.Packs {
			for _, r := range p.Records {
				if box := m.Layout().box(r.Tile); box.Cells() > (grid.Box{Max: m.Tile}).Cells() || recordBytes(box) > p.Size {
					t.Errorf("tile %d has %v in a pack of %d bytes", r.Tile, box, p.Size)
				}
			}
		}
	})
}
