package restart

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/sys/bounded"
)

// recordsVersion is the version of the format of a modelling run's work folder.
const recordsVersion = 1

// settingsHeader is the first line of the settings file. It holds recordsVersion, and the CRC-32 of
// the JSON that follows.
const settingsHeader = "rtm records %d %08x\n"

// storedSettings is the JSON in the settings file.
type storedSettings struct {
	Grid        grid.Grid         `json:"grid"`
	Fingerprint map[string]string `json:"fingerprint"`
}

// encodeSettings returns the contents of the settings file.
func encodeSettings(m stack.Manifest) ([]byte, error) {
	body, err := json.Marshal(storedSettings{Grid: m.Grid, Fingerprint: m.Fingerprint})
	if err != nil {
		return nil, err
	}
	header := fmt.Appendf(nil, settingsHeader, recordsVersion, crc32.ChecksumIEEE(body))
	return append(header, body...), nil
}

// readSettings reads a settings file into the grid and the fingerprint of a manifest.
func readSettings(path string) (stack.Manifest, error) {
	const maxBytes = 1 << 20
	file, err := bounded.ReadFile(path, maxBytes)
	if err != nil {
		err = fmt.Errorf("%w; restore it, or start afresh with -discard-state", err)
		return stack.Manifest{}, CannotResume(err)
	}
	damaged := CannotResume(fmt.Errorf("%s is %w: restore it, or start afresh with -discard-state",
		path, stack.ErrDamaged))

	var version int
	var sum uint32
	header, body, _ := bytes.Cut(file, []byte("\n"))
	if _, err := fmt.Sscanf(string(header)+"\n", settingsHeader, &version, &sum); err != nil {
		return stack.Manifest{}, damaged
	}
	if version != recordsVersion {
		return stack.Manifest{}, fmt.Errorf("%s has format version %d, and this rtm reads version %d: "+
			"use the rtm that wrote it", path, version, recordsVersion)
	}
	if crc32.ChecksumIEEE(body) != sum {
		return stack.Manifest{}, damaged
	}
	var s storedSettings
	if err := json.Unmarshal(body, &s); err != nil {
		return stack.Manifest{}, damaged
	}
	return stack.Manifest{Grid: s.Grid, Fingerprint: s.Fingerprint}, nil
}
