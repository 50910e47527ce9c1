package stack

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/sys/disk"
)

// A Writer keeps its share of a stack's tiles up to date on disk. Each save is one call of Begin,
// any number of Add, and one of End. It makes at most one file, with one sync.
//
// After an error, or a save that was not committed, the Writer must not be used again, because it
// would read tiles that no manifest lists.
type Writer struct {
	files disk.FS
	// saved reads the newest stored values of the writer's tiles.
	saved    tileReader
	progress func(bytes int)

	// pack describes the file of the current save. The file is nil until its first tile is written.
	pack   Pack
	file   disk.File
	buffer []byte
	// err is the first error, after which nothing more is written.
	err error
}

// NewWriter returns the writer with that number. It is responsible for the stored tiles in share,
// which comes from [Manifest.Share], and for any new tiles that it is given. No tile may be given
// to two writers. It calls progress after it writes each tile.
func NewWriter(f Folder, l Layout, number int, share []Pack, progress func(bytes int)) *Writer {
	return &Writer{
		files:    f.Files,
		saved:    tileReader{dir: f.Dir, layout: l, locations: locate(share)},
		progress: progress,
		pack:     Pack{Writer: number},
	}
}

// Share divides the stored tiles among n writers. The function owner gives each tile's writer.
func (m Manifest) Share(n int, owner func(tile int) int) [][]Pack {
	shares := make([][]Pack, n)
	for _, p := range m.Packs {
		byOwner := map[int][]Record{}
		for _, r := range p.Records {
			w := owner(r.Tile)
			byOwner[w] = append(byOwner[w], r)
		}
		for w, records := range byOwner {
			part := p
			part.Records = records
			shares[w] = append(shares[w], part)
		}
	}
	return shares
}

// Begin starts a save. The batch comes from [NewName], and is the same for all the writers.
func (w *Writer) Begin(batch string) { w.pack = Pack{Batch: batch, Writer: w.pack.Writer} }

// Add adds the saved values of each tile in t to it, and writes the sum. A tile may be given only
// once in each save. Any error is returned by [Writer.End].
func (w *Writer) Add(t *Tiles) {
	for _, tile := range slices.Sorted(maps.Keys(t.blocks)) {
		if w.err != nil {
			return
		}
		w.err = w.writeSum(tile, t.blocks[tile])
	}
}

// End finishes a save. It first copies the tiles that still lie in the batches to compact, which
// come from [Manifest.BatchesToCompact]. It then syncs the new pack, and returns it if there is one.
func (w *Writer) End(compact []string) ([]Pack, error) {
	for _, tile := range slices.Sorted(maps.Keys(w.saved.locations)) {
		if w.err != nil {
			break
		}
		if slices.Contains(compact, w.saved.locations[tile].batch) {
			zeros := grid.NewBlock(w.saved.layout.box(tile))
			w.err = w.writeSum(tile, zeros)
		}
	}
	if w.file == nil {
		return nil, w.err
	}
	err := disk.SyncAndClose(w.file)
	w.file = nil
	w.err = cmp.Or(w.err, err)
	return []Pack{w.pack}, w.err
}

// writeSum adds a tile's saved values to b, and appends the result to the pack.
func (w *Writer) writeSum(tile int, b grid.Block) error {
	if err := w.saved.addTile(tile, b); err != nil {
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
	w.saved.locations[tile] = location{Record: r, batch: w.pack.Batch, writer: w.pack.Writer}
	w.progress(len(w.buffer))
	return nil
}

// maxBatches is the most batches that a manifest refers to, and so the most packs for each writer.
const maxBatches = 8

// BatchesToCompact returns the batches whose tiles the next save should copy, so that their files
// can be removed. They are those in which over half of the bytes have been replaced and, if there
// are too many batches, the smallest. The packs of a save then hold at most twice the stack's bytes,
// plus the tiles that the save itself replaced.
func (m Manifest) BatchesToCompact() []string {
	layout := m.Layout()
	storedBytes := map[string]int{}
	liveBytes := map[string]int{} // These are the bytes of tiles that have not been replaced.
	for _, p := range m.Packs {
		storedBytes[p.Batch] += p.Size
		for _, r := range p.Records {
			liveBytes[p.Batch] += recordBytes(layout.box(r.Tile))
		}
	}
	largestFirst := func(a, b string) int { return liveBytes[b] - liveBytes[a] }

	var compact []string
	kept := 0
	for _, batch := range slices.SortedFunc(maps.Keys(liveBytes), largestFirst) {
		// One place is left for the batch of the next save.
		if 2*liveBytes[batch] < storedBytes[batch] || kept == maxBatches-1 {
			compact = append(compact, batch)
		} else {
			kept++
		}
	}
	return compact
}
