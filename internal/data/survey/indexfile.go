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

// An index file has three parts: the run table, which lists each shot's traces (see runs.go); the
// [summary] of the headers, in gob; and a [trailer].
//
// Raise indexVersion when the format changes, or the way in which any trace header is decoded. Gob
// matches fields by name, so renaming a field of the summary, at any depth, changes the format.
const indexVersion = 7

var errDamaged = errors.New("it is damaged")

type digest = [sha256.Size]byte

// A trailer ends an index file, in little-endian binary.
type trailer struct {
	Version int64
	// RunsSize is the size of the run table in bytes.
	RunsSize int64
	// RunsDigest and SummaryDigest are the SHA-256 of the other two parts.
	RunsDigest, SummaryDigest digest
	// FileStatus is what [digestFileStatus] returned for the files of traces.
	FileStatus digest
}

// indexContents is what stays in memory of an index file.
type indexContents struct {
	summary    *summary
	runsDigest digest
}

// writeIndex reads all trace headers, and writes their index to w.
func (s *Survey) writeIndex(ctx context.Context, w io.Writer, fileStatus digest) (indexContents, error) {
	files, err := s.describeFiles(ctx)
	if err != nil {
		return indexContents{}, err
	}
	buffer := bufio.NewWriterSize(w, 1<<20)
	hash := sha256.New()
	hashed := io.MultiWriter(buffer, hash)

	runs := &runWriter{out: hashed}
	sum, err := s.summarise(ctx, files, runs)
	if err != nil {
		return indexContents{}, err
	}
	end := trailer{
		Version:    indexVersion,
		RunsSize:   runs.size,
		RunsDigest: digest(hash.Sum(nil)),
		FileStatus: fileStatus,
	}

	hash.Reset()
	if err := gob.NewEncoder(hashed).Encode(sum); err != nil {
		return indexContents{}, cacheError{err}
	}
	end.SummaryDigest = digest(hash.Sum(nil))

	if err := binary.Write(buffer, binary.LittleEndian, end); err != nil {
		return indexContents{}, cacheError{err}
	}
	if err := buffer.Flush(); err != nil {
		return indexContents{}, cacheError{err}
	}
	return indexContents{summary: sum, runsDigest: end.RunsDigest}, nil
}

// An indexFile is an index file that is open for reading.
type indexFile struct {
	*os.File
	trailer
	summarySize int64
}

// openIndexFile opens an index file of the current version, and reads only its trailer.
func openIndexFile(path string) (*indexFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &indexFile{File: file}
	if err := f.readTrailer(); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

func (f *indexFile) readTrailer() error {
	offset, err := f.Seek(-int64(binary.Size(f.trailer)), io.SeekEnd)
	if err != nil {
		return err
	}
	if err := binary.Read(f, binary.LittleEndian, &f.trailer); err != nil {
		return err
	}
	f.summarySize = offset - f.RunsSize
	if f.Version != indexVersion || f.RunsSize < 0 || f.summarySize < 0 {
		return errDamaged
	}
	return nil
}

func (f *indexFile) runTable() *io.SectionReader { return io.NewSectionReader(f, 0, f.RunsSize) }

// readSummary checks the digests of the whole file, and decodes its summary.
func (f *indexFile) readSummary(ctx context.Context) (*summary, error) {
	encoded := func() io.Reader { return io.NewSectionReader(f, f.RunsSize, f.summarySize) }
	if digestOf(ctx, f.runTable()) != f.RunsDigest || digestOf(ctx, encoded()) != f.SummaryDigest {
		return nil, errDamaged
	}
	sum := new(summary)
	if err := gob.NewDecoder(encoded()).Decode(sum); err != nil {
		return nil, err
	}
	return sum, nil
}

// digestOf returns the SHA-256 of all that can be read from r before ctx is cancelled.
func digestOf(ctx context.Context, r io.Reader) digest {
	hash := sha256.New()
	for ctx.Err() == nil {
		n, err := io.CopyN(hash, r, 1<<20)
		watch.From(ctx).Advance(0, int(n))
		if err != nil {
			break
		}
	}
	return digest(hash.Sum(nil))
}
