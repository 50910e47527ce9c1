package stack

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/disk"
)

// A Writer keeps a share of a stack's tiles up to date on disk. Each save is
// Begin, any number of Add, and End, and makes at most one file with one sync.
// After an error, or a save that was not committed, the Writer must be dropped.
type Writer struct {
	files    disk.FS
	saved    shelf
	progress func(bytes int)
	pack     Pack
	file     disk.File // nil until the save's first tile
	buffer   []byte
	err      error
}

// NewWriter returns the writer with that number, for the tiles in share and
// any new ones that no other writer is given. It calls progress after each write.
func NewWriter(f Folder, l Layout, number int, share []Pack, progress func(bytes int)) *Writer {
	return &Writer{files: f.Files, saved: shelf{dir: f.Dir, layout: l, places: locate(share)}, progress: progress, pack: Pack{Writer: number}}
}

// Share deals the stored tiles out to n writers.
func (m Manifest) Share(n int, owner func(tile int) int) [][]Pack {
	shares := make([][]Pack, n)
	for _, p := range m.Packs {
		records := map[int][]Record{}
		for _, r := range p.Records {
			w := owner(r.Tile)
			records[w] = append(records[w], r)
		}
		for w := range records {
			shares[w] = append(shares[w], Pack{p.Batch, p.Writer, p.Size, records[w]})
		}
	}
	return shares
}

// Begin starts a save.
func (w *Writer) Begin(batch string) { w.pack = Pack{Batch: batch, Writer: w.pack.Writer} }

// Add writes the sum of each tile in t and its saved values, overwriting t.
// A tile may be given once per save. An error sticks until End.
func (w *Writer) Add(t *Tiles) {
	for _, tile := range slices.Sorted(maps.Keys(t.blocks)) {
		if w.err == nil {
			w.err = w.write(tile, t.blocks[tile])
		}
	}
}

// End copies the tiles that still lie in the given batches, syncs, and returns the new pack if there is one.
func (w *Writer) End(vacate []string) ([]Pack, error) {
	for _, tile := range slices.Sorted(maps.Keys(w.saved.places)) {
		if w.err == nil && slices.Contains(vacate, w.saved.places[tile].batch) {
			w.err = w.write(tile, grid.NewBlock(w.saved.layout.box(tile)))
		}
	}
	if w.file == nil {
		return nil, w.err
	}
	w.err = cmp.Or(w.err, disk.SyncAndClose(w.file))
	w.file = nil
	return []Pack{w.pack}, w.err
}

func (w *Writer) write(tile int, b grid.Block) error {
	if err := w.saved.add(tile, b); err != nil {
		return err
	}
	if w.file == nil {
		f, err := w.files.Create(filepath.Join(w.saved.dir, w.pack.name()))
		if err != nil {
			return err
		}
		w.file = f
	}
	r := Record{Tile: tile, Offset: w.pack.Size}
	w.buffer, r.Sum = appendRecord(w.buffer[:0], b)
	if _, err := w.file.Write(w.buffer); err != nil {
		return err
	}
	w.pack.Records = append(w.pack.Records, r)
	w.pack.Size += len(w.buffer)
	w.saved.places[tile] = place{r, w.pack.Batch, w.pack.Writer}
	w.progress(len(w.buffer))
	return nil
}

// maxBatches bounds the files of a save, at that many per writer.
const maxBatches = 8

// BatchesToCompact returns the batches that the next save should vacate: those that are
// more than half replaced, and the smallest of too many. A save's packs then hold
// at most twice the stack's bytes, plus the tiles that the save itself replaced.
func (m Manifest) BatchesToCompact() (vacate []string) {
	l, live, size := m.Layout(), map[string]int{}, map[string]int{}
	for _, p := range m.Packs {
		size[p.Batch] += p.Size
		for _, r := range p.Records {
			live[p.Batch] += recordBytes(l.box(r.Tile))
		}
	}
	kept := 0
	for _, batch := range slices.SortedFunc(maps.Keys(live), func(a, b string) int { return live[b] - live[a] }) {
		if 2*live[batch] < size[batch] || kept == maxBatches-1 {
			vacate = append(vacate, batch)
		} else {
			kept++
		}
	}
	return vacate
}
