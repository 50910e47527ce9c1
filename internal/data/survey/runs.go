package survey

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

// The run table of an index file says where each shot's traces are, in run-length encoding. It is
// written while the headers are read, in any order and in bounded memory. So a shot's runs lie in a
// chain of blocks, which is linked backward from Shot.Last. A block holds, in little-endian binary:
//
//	the link to the shot's previous block   16 bytes
//	one or more runs                        16 bytes each
//	the CRC-32 of the above                  4 bytes
const linkSize, runSize, checksumSize = 16, 16, 4

// A blockLink gives a block's offset in the run table, and its number of runs. The zero value ends a
// chain.
type blockLink struct{ Offset, Runs int64 }

// A run is the traces first + i·step of Survey.Files[file], for i from 0 to count − 1.
type run struct{ file, first, step, count uint32 }

// appendTraces appends the numbers of the run's traces.
func (r run) appendTraces(numbers []int) []int {
	for i := range int(r.count) {
		numbers = append(numbers, int(r.first)+i*int(r.step))
	}
	return numbers
}

// extend adds a trace to the run if it is the next in its sequence, and reports whether it was.
func (r *run) extend(file, trace int) bool {
	if file != int(r.file) || trace <= int(r.first) {
		return false
	}
	if r.count == 1 { // The second trace sets the step.
		r.step = uint32(trace) - r.first
	}
	if trace != int(r.first)+int(r.count)*int(r.step) {
		return false
	}
	r.count++
	return true
}

// A runWriter writes the run table. It keeps the latest runs of each shot in that shot's entry.
type runWriter struct {
	out io.Writer
	// size is the number of bytes written so far.
	size int64
	// pending is the number of runs that are still in memory.
	pending int
}

// add adds a trace to its shot's runs.
func (w *runWriter) add(e *shotEntry, file, trace int) {
	if n := len(e.runs); n > 0 && e.runs[n-1].extend(file, trace) {
		return
	}
	e.runs = append(e.runs, run{file: uint32(file), first: uint32(trace), step: 1, count: 1})
	w.pending++
}

// flushIfFull writes the pending runs if there are many. The limit grows with the number of shots,
// so that a block holds a few runs on average.
func (w *runWriter) flushIfFull(entries []*shotEntry) error {
	if w.pending < 1<<17+4*len(entries) {
		return nil
	}
	return w.flush(entries)
}

// flush writes a block for each shot that has pending runs.
func (w *runWriter) flush(entries []*shotEntry) error {
	var block []byte
	for _, e := range entries {
		if len(e.runs) == 0 {
			continue
		}
		block = appendBlock(block[:0], e.Last, e.runs)
		if _, err := w.out.Write(block); err != nil {
			return cacheError{err}
		}
		e.Last = blockLink{Offset: w.size, Runs: int64(len(e.runs))}
		e.runs = nil
		w.size += int64(len(block))
	}
	w.pending = 0
	return nil
}

// appendBlock encodes a block in the storage of an empty slice.
func appendBlock(block []byte, previous blockLink, runs []run) []byte {
	le := binary.LittleEndian
	block = le.AppendUint64(block, uint64(previous.Offset))
	block = le.AppendUint64(block, uint64(previous.Runs))
	for _, r := range runs {
		block = le.AppendUint32(block, r.file)
		block = le.AppendUint32(block, r.first)
		block = le.AppendUint32(block, r.step)
		block = le.AppendUint32(block, r.count)
	}
	return le.AppendUint32(block, crc32.ChecksumIEEE(block))
}

// readRuns returns a shot's runs in the order of the files, of which the survey has fileCount.
func readRuns(table *io.SectionReader, shot *Shot, fileCount int) ([]run, error) {
	var runs []run // in reverse, until the end
	traces := 0
	end := table.Size()
	for link := shot.Last; link != (blockLink{}); {
		inBlock, previous, err := readBlock(table, link, end)
		if err != nil {
			return nil, err
		}
		for _, r := range slices.Backward(inBlock) {
			if int(r.file) >= fileCount {
				return nil, errDamaged
			}
			runs = append(runs, r)
			traces += int(r.count)
		}
		end = link.Offset // Each block lies before the one that links to it, so the chain cannot loop.
		link = previous
	}
	if traces != shot.Traces {
		return nil, errDamaged
	}
	slices.Reverse(runs)
	return runs, nil
}

// readBlock reads the block that a link points to, which must lie before the offset end.
func readBlock(table *io.SectionReader, link blockLink, end int64) (runs []run, previous blockLink, err error) {
	room := end - link.Offset - linkSize - checksumSize
	if link.Offset < 0 || link.Offset > end || link.Runs < 1 || link.Runs > room/runSize {
		return nil, blockLink{}, errDamaged
	}
	block := make([]byte, linkSize+runSize*link.Runs+checksumSize)
	if _, err := table.ReadAt(block, link.Offset); err != nil {
		return nil, blockLink{}, err
	}
	le := binary.LittleEndian
	body := block[:len(block)-checksumSize]
	if crc32.ChecksumIEEE(body) != le.Uint32(block[len(body):]) {
		return nil, blockLink{}, errDamaged
	}
	runs = make([]run, 0, link.Runs)
	for b := range slices.Chunk(body[linkSize:], runSize) {
		runs = append(runs, run{le.Uint32(b), le.Uint32(b[4:]), le.Uint32(b[8:]), le.Uint32(b[12:])})
	}
	return runs, blockLink{int64(le.Uint64(body)), int64(le.Uint64(body[8:]))}, nil
}
