package restart

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// A mark records that a modelled shot is completely written. Marks are stored little-endian, at a
// fixed offset for each shot, so that any rank can write one at any time without a lock.
type mark struct {
	// Magic is markMagic once the shot is finished.
	Magic [4]byte
	// Sum is the CRC-32 of the shot's bytes in the file of records.
	Sum uint32
	// Geometry is a digest of the shot's receivers.
	Geometry uint64
}

const (
	markBytes = 16
	markMagic = "done"
)

func (m mark) finished() bool { return string(m.Magic[:]) == markMagic }

// SaveRecords marks a shot as finished. The shot must already be written to [RecordsPath], and
// synced. Any rank may call it.
func SaveRecords(dir string, s Survey, shot int, geometry uint64) error {
	sum, err := checksum(dir, s, shot)
	if err != nil {
		return SaveError(dir, err)
	}
	m := mark{Magic: [4]byte([]byte(markMagic)), Sum: sum, Geometry: geometry}
	if err := writeMark(dir, shot, m); err != nil {
		return SaveError(dir, err)
	}
	return nil
}

// checksum returns the CRC-32 of a shot's bytes in the file of records.
func checksum(dir string, s Survey, shot int) (uint32, error) {
	f, err := os.Open(RecordsPath(dir))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	offset, length := s.Extent(shot)
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, io.NewSectionReader(f, offset, length))
	return hash.Sum32(), err
}

// writeMark stores a shot's mark. It does not sync the file, because a mark that is lost in a crash
// only makes the next run model that shot again.
func writeMark(dir string, shot int, m mark) error {
	f, err := os.OpenFile(filepath.Join(dir, marksFile), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	err = binary.Write(io.NewOffsetWriter(f, int64(shot)*markBytes), binary.LittleEndian, m)
	return errors.Join(err, f.Close())
}

// readMarks returns the mark of each shot, as far as the file goes.
func readMarks(dir string) (marks []mark, err error) {
	const maxMarks = 1 << 24 // That is far more shots than a survey may have.
	f, err := os.Open(filepath.Join(dir, marksFile))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReader(io.LimitReader(f, maxMarks*markBytes))
	for {
		var m mark
		err := binary.Read(r, binary.LittleEndian, &m)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return marks, nil
		}
		if err != nil {
			return nil, err
		}
		marks = append(marks, m)
	}
}
