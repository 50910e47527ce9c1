package topology

import (
	"encoding/json"
	"fmt"
	"strconv"

	"rtm.example/rtm/internal/sys/bounded"
)

// Version is the format version of [Measured], and so of the doctor's report.
const Version = 1

// Measured is the part of rtm doctor's JSON that compute.topology reads.
// A bandwidth of 0 was not measured.
type Measured struct {
	Version int    `json:"version"`
	Leaves  []Leaf `json:"leaves"`
}

// A Leaf is the hosts under one switch, and what was measured between them and other leaves.
type Leaf struct {
	Hosts  []Port  `json:"hosts"`
	Uplink Speed   `json:"uplink"`                 // the best of one stream
	Outlet float64 `json:"total_bytes_per_second"` // the best of all streams at once
}

// A Port is a host, and the best that was measured between it and another.
type Port struct {
	Name string `json:"name"`
	Speed
}

// Speed is what a route between two hosts achieved, one way.
type Speed struct {
	Bandwidth float64 `json:"bytes_per_second"`
	Latency   float64 `json:"latency_seconds"`
}

func (f *fabric) readMeasured(text []byte) error {
	if err := bounded.CheckJSON(text); err != nil {
		return fmt.Errorf("%w; %s", err, giveTopology)
	}
	var m Measured
	err := json.Unmarshal(text, &m)
	if m.Version != Version && (err == nil || m.Version != 0) {
		return fmt.Errorf("its format version is %d, and this rtm reads %d; run rtm doctor -json again", m.Version, Version)
	}
	if err != nil {
		return fmt.Errorf("it is not the output of rtm doctor -json: %w", err)
	}
	for i, leaf := range m.Leaves {
		above := &node{name: switchName(strconv.Itoa(i))}
		above.part = part{bandwidth: leaf.Uplink.Bandwidth, outlet: max(leaf.Outlet, leaf.Uplink.Bandwidth), latency: leaf.Uplink.Latency / 2}
		for _, h := range leaf.Hosts {
			if h.Name == "" || min(h.Bandwidth, h.Latency, leaf.Uplink.Bandwidth, leaf.Uplink.Latency) < 0 {
				return fmt.Errorf("the host %.80q of leaf %d has no name or a negative figure; run rtm doctor -json again", h.Name, i+1)
			}
			if len(f.hosts) == mostNames {
				return fmt.Errorf("it has over %d hosts; examine only those that the job runs on", mostNames)
			}
			f.add(&node{h.Name, part{h.Bandwidth, h.Bandwidth, h.Latency / 2}, above})
			// The uplink's latency was measured from host to host, so it includes theirs.
			above.part.latency = min(above.part.latency, max(0, leaf.Uplink.Latency-h.Latency)/2)
		}
	}
	return nil
}
