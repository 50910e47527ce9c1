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

// A Leaf describes the hosts under one leaf switch, and that switch's link to the other leaves.
type Leaf struct {
	Hosts []Port `json:"hosts"`
	// Uplink is the best that one stream to another leaf achieved.
	Uplink Speed `json:"uplink"`
	// Outlet is the best that all streams to other leaves achieved at once, in bytes per second.
	Outlet float64 `json:"total_bytes_per_second"`
}

// A Port names a host, with the best speed that was measured between it and another host.
type Port struct {
	Name string `json:"name"`
	Speed
}

// A Speed is what a route between two hosts achieved, one way, in bytes per second and seconds.
type Speed struct {
	Bandwidth float64 `json:"bytes_per_second"`
	Latency   float64 `json:"latency_seconds"`
}

// readMeasured reads the output of rtm doctor -json.
func (f *fabric) readMeasured(text []byte) error {
	if err := bounded.CheckJSON(text); err != nil {
		return fmt.Errorf("%w; %s", err, giveTopology)
	}
	var m Measured
	err := json.Unmarshal(text, &m)
	// Unmarshal goes on past a field of the wrong type, so another format's version is still read.
	if m.Version != Version && (err == nil || m.Version != 0) {
		return fmt.Errorf("its format version is %d, and this rtm reads %d; run rtm doctor -json again",
			m.Version, Version)
	}
	if err != nil {
		return fmt.Errorf("it is not the output of rtm doctor -json: %w", err)
	}
	for i, leaf := range m.Leaves {
		if err := f.addLeaf(i, leaf); err != nil {
			return err
		}
	}
	return nil
}

// addLeaf adds a measured switch and its hosts. A measured latency covers both ends of a route, so
// each end gets half.
func (f *fabric) addLeaf(index int, leaf Leaf) error {
	uplink := leaf.Uplink
	leafSwitch := &node{
		name: switchName(strconv.Itoa(index)),
		capacity: capacity{
			bandwidth: uplink.Bandwidth,
			outlet:    max(leaf.Outlet, uplink.Bandwidth),
			latency:   uplink.Latency / 2,
		},
	}
	for _, h := range leaf.Hosts {
		if h.Name == "" || min(h.Bandwidth, h.Latency, uplink.Bandwidth, uplink.Latency) < 0 {
			return fmt.Errorf("the host %.80q of leaf %d has no name or a negative figure; "+
				"run rtm doctor -json again", h.Name, index+1)
		}
		if len(f.hosts) == maxNames {
			return fmt.Errorf("it has over %d hosts; examine only those that the job runs on", maxNames)
		}
		f.addHost(&node{
			name:     h.Name,
			capacity: capacity{bandwidth: h.Bandwidth, outlet: h.Bandwidth, latency: h.Latency / 2},
			parent:   leafSwitch,
		})
		// The uplink's latency was measured from host to host, so it includes that of the hosts.
		leafSwitch.capacity.latency = min(leafSwitch.capacity.latency, max(0, uplink.Latency-h.Latency)/2)
	}
	return nil
}
