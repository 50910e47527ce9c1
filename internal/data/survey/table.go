package survey

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// The table says where each shot's traces are. It is written as the headers are read, in any order and in bounded memory,
// so a shot's runs lie in a chain of blocks. A block is the link to the shot's previous block, some runs, and their CRC-32.

// A blockLink is the place of a block in the table. The zero Link ends a chain.
type blockLink struct{ Offset, Runs int64 }

// A run is the traces first + i·step of a file, for i below count.
type run struct{ file, first, step, count uint32 }

const linkBytes, runBytes, checkBytes = 16, 16, 4

type tableWriter struct {
	out     io.Writer
	size    int64 // written so far
	pending int   // runs in memory
}

// add adds a trace to its shot.
func (w *tableWriter) add(e *entry, file, trace int) {
	if n := len(e.runs); n > 0 && int(e.runs[n-1].file) == file && trace > int(e.runs[n-1].first) {
		last := &e.runs[n-1]
		if last.count == 1 {
			last.step = uint32(trace) - last.first
		}
		if trace == int(last.first)+int(last.count)*int(last.step) {
			last.count++
			return
		}
	}
	e.runs, w.pending = append(e.runs, run{uint32(file), uint32(trace), 1, 1}), w.pending+1
}

// spill writes the runs in memory, if they are many.
func (w *tableWriter) spill(entries []*entry) error {
	if w.pending < 1<<17+4*len(entries) {
		return nil
	}
	return w.flush(entries)
}

func (w *tableWriter) flush(entries []*entry) error {
	var block []byte
	le := binary.LittleEndian
	for _, e := range entries {
		if len(e.runs) == 0 {
			continue
		}
		block = le.AppendUint64(le.AppendUint64(block[:0], uint64(e.Last.Offset)), uint64(e.Last.Runs))
		for _, r := range e.runs {
			block = le.AppendUint32(le.AppendUint32(le.AppendUint32(le.AppendUint32(block, r.file), r.first), r.step), r.count)
		}
		block = le.AppendUint32(block, crc32.ChecksumIEEE(block))
		if _, err := w.out.Write(block); err != nil {
			return cacheError{err}
		}
		e.Last, e.runs, w.size = blockLink{w.size, int64(len(e.runs))}, nil, w.size+int64(len(block))
	}
	w.pending = 0
	return nil
}

var errDamaged = errors.New("it is damaged")

// readRuns returns a shot's runs, in the order of the files.
func readRuns(table *io.SectionReader, shot *Shot, files int) (runs []run, err error) {
	le, traces, end := binary.LittleEndian, 0, table.Size()
	for at := shot.Last; at != (blockLink{}); {
		if at.Offset < 0 || at.Offset > end || at.Runs < 1 || at.Runs > (end-at.Offset-linkBytes-checkBytes)/runBytes {
			return nil, errDamaged
		}
		block := make([]byte, linkBytes+runBytes*at.Runs+checkBytes)
		if _, err := table.ReadAt(block, at.Offset); err != nil {
			return nil, err
		}
		body := block[:len(block)-checkBytes]
		if crc32.ChecksumIEEE(body) != le.Uint32(block[len(body):]) {
			return nil, errDamaged
		}
		for i := len(body) - runBytes; i >= linkBytes; i -= runBytes {
			r := run{le.Uint32(body[i:]), le.Uint32(body[i+4:]), le.Uint32(body[i+8:]), le.Uint32(body[i+12:])}
			if runs, traces = append(runs, r), traces+int(r.count); int(r.file) >= files {
				return nil, errDamaged
			}
		}
		end, at = at.Offset, blockLink{int64(le.Uint64(body)), int64(le.Uint64(body[8:]))}
	}
	if traces != shot.Traces {
		return nil, errDamaged
	}
	slices.Reverse(runs)
	return runs, nil
}
