package stack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"rtm.example/rtm/internal/sys/bounded"
)

// formatVersion is the version of the stored format that this release writes. It reads all the
// earlier ones too.
const formatVersion = 3

// header is a manifest's first line. It holds the version, and the CRC-32 of the JSON that follows.
const header = "rtm stack %d %08x\n"

// ErrDamaged reports that stored bytes are missing, or are not those that were written.
var ErrDamaged = errors.New("damaged")

// encode returns the contents of a manifest's file.
func (m Manifest) encode() ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return append(fmt.Appendf(nil, header, formatVersion, crc32.ChecksumIEEE(body)), body...), nil
}

// readManifest reads and checks a manifest's file.
func readManifest(path string) (Manifest, error) {
	file, err := bounded.ReadFile(path, maxManifestBytes)
	if errors.Is(err, bounded.ErrTooLarge) {
		// CheckSize keeps every run from writing so large a manifest.
		return Manifest{}, fmt.Errorf("the save is %w: %w", ErrDamaged, err)
	}
	if err != nil {
		return Manifest{}, err
	}
	return decode(path, file)
}

// decode parses and checks the contents of a manifest's file. The path is for messages.
func decode(path string, file []byte) (Manifest, error) {
	var m Manifest
	var sum uint32
	firstLine, body, _ := bytes.Cut(file, []byte("\n"))
	if _, err := fmt.Sscanf(string(firstLine)+"\n", header, &m.Version, &sum); err != nil {
		return m, fmt.Errorf("%s is %w: it does not start like a manifest", path, ErrDamaged)
	}
	if m.Version < 1 || m.Version > formatVersion {
		return m, fmt.Errorf("%s has format version %d, and this rtm reads versions up to %d: "+
			"use the rtm that wrote it", path, m.Version, formatVersion)
	}
	if crc32.ChecksumIEEE(body) != sum {
		return m, fmt.Errorf("%s is %w: its checksum does not match", path, ErrDamaged)
	}
	if err := json.Unmarshal(body, &m); err != nil || !m.plausible() {
		return m, fmt.Errorf("%s is %w: it does not describe a stack", path, ErrDamaged)
	}
	if m.Version == 1 {
		for i := range m.Shots {
			m.Shots[i].Method = FirstMethod
		}
	}
	return m, nil
}
