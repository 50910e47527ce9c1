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

// A mark says that a modelled shot is whole in its place. It is stored little-endian,
// at a fixed offset for each shot, so that any rank can write one at any time.
type mark struct {
	Magic    [4]byte
	Sum      uint32 // CRC-32 of the shot's bytes
	Geometry uint64 // digest of its receivers
}

const markBytes = 16

func (m mark) done() bool { return string(m.Magic[:]) == markMagic }

const markMagic = "done"

// SaveRecords marks a shot as finished, once it is written to [RecordsPath] and synced. Any rank may call it.
func SaveRecords(dir string, s Survey, shot int, geometry uint64) error {
	sum, err := checksum(dir, s, shot)
	if err != nil {
		return SaveError(dir, err)
	}
	if err := writeMark(dir, shot, mark{[4]byte([]byte(markMagic)), sum, geometry}); err != nil {
		return SaveError(dir, err)
	}
	return nil
}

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

// writeMark does not sync, since a mark that is lost costs only the modelling of that shot.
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
	const most = 1 << 24 // far more shots than a survey may have
	f, err := os.Open(filepath.Join(dir, marksFile))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := bufio.NewReader(io.LimitReader(f, most*markBytes))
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
