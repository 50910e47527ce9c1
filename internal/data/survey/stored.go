package survey

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"rtm.example/rtm/internal/sys/watch"
)

// An index file is the table, the tally in gob, and a trailer.
// Raise the version when the format changes, or the meaning of any header.
const indexVersion = 6

type digest = [sha256.Size]byte

type trailer struct {
	Version    int64
	TableBytes int64
	Table      digest
	Tally      digest
	Files      digest // their stamps, or zero if they were too fresh to tell a later change by
}

// A stored is an open index file.
type stored struct {
	*os.File
	trailer
	tallyBytes int64
}

// A cacheError is the fault of the cache's folder, and not of the data.
type cacheError struct{ error }

// write indexes the files into an empty file.
func (s *Survey) write(ctx context.Context, f *os.File, stamps digest) (t *tally, end trailer, err error) {
	files, err := s.layouts(ctx)
	if err != nil {
		return nil, end, err
	}
	hash, buffer := sha256.New(), bufio.NewWriterSize(f, 1<<20)
	table := &tableWriter{out: io.MultiWriter(buffer, hash)}
	t, err = s.tally(ctx, files, table)
	if err != nil {
		return nil, end, err
	}
	end = trailer{Version: indexVersion, TableBytes: table.size, Table: digest(hash.Sum(nil)), Files: stamps}
	hash.Reset()
	err = gob.NewEncoder(table.out).Encode(t)
	end.Tally = digest(hash.Sum(nil))
	if err := errors.Join(err, binary.Write(buffer, binary.LittleEndian, end), buffer.Flush()); err != nil {
		return nil, end, cacheError{err}
	}
	return t, end, nil
}

// openStored opens an index file of this version, and reads only its trailer.
func openStored(path string) (*stored, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	x := &stored{File: f}
	at, err := f.Seek(-int64(binary.Size(x.trailer)), io.SeekEnd)
	if err == nil {
		err = binary.Read(f, binary.LittleEndian, &x.trailer)
	}
	if x.tallyBytes = at - x.TableBytes; err != nil || x.Version != indexVersion || x.TableBytes < 0 || x.tallyBytes < 0 {
		f.Close()
		return nil, errDamaged
	}
	return x, nil
}

func (x *stored) table() *io.SectionReader { return io.NewSectionReader(x, 0, x.TableBytes) }

// tally checks the whole file, and decodes its tally.
func (x *stored) tally(ctx context.Context) (t *tally, err error) {
	encoded := func() io.Reader { return io.NewSectionReader(x, x.TableBytes, x.tallyBytes) }
	if !sums(ctx, x.table(), x.Table) || !sums(ctx, encoded(), x.Tally) {
		return nil, errDamaged
	}
	return t, gob.NewDecoder(encoded()).Decode(&t)
}

func sums(ctx context.Context, r io.Reader, want digest) bool {
	hash := sha256.New()
	for ctx.Err() == nil {
		n, err := io.CopyN(hash, r, 1<<20)
		if watch.From(ctx).Advance(0, int(n)); err != nil {
			break
		}
	}
	return digest(hash.Sum(nil)) == want
}
