package inspect

import "rtm.example/rtm/grid"

// A Survey is the live traces of a file of shots, in metres and seconds.
type Survey struct {
	Shots     int       `json:"shots"`
	Records   []int     `json:"field_records"`
	Fold      Range     `json:"traces_per_shot"`
	Sources   [3]Range  `json:"sources"` // map x, map y and depth
	Receivers [3]Range  `json:"receivers"`
	Spots     int       `json:"receiver_positions"` // counted up to 100,000
	Offset    Range     `json:"offset"`
	Time      Range     `json:"time"`
	Spectrum  *Spectrum `json:"spectrum,omitempty"` // absent if the traces are silent

	sources, receivers []grid.Point
	receiverGathers    int // fewer than Spots, if the position of a node wobbles from trace to trace
}

// Nodes reports whether the traces would make far fewer gathers by receiver than by shot.
func (s *Survey) Nodes() bool {
	return s.Shots > 0 && s.Shots >= 3*s.receiverGathers && s.receiverGathers < mostReceivers
}

// Extent returns the map x, map y and depth that the stations span.
func (s *Survey) Extent() [3]Range {
	extent := s.Sources
	for a, r := range s.Receivers {
		extent[a].Include(r.Min, r.Max)
	}
	return extent
}

// Merge adds another file's ranges and counts. A shot or a receiver that is in both counts twice.
func (s *Survey) Merge(t *Survey) {
	s.Shots, s.Spots = s.Shots+t.Shots, s.Spots+t.Spots
	s.receiverGathers += t.receiverGathers
	s.Fold.Include(t.Fold.Min, t.Fold.Max)
	s.Offset.Include(t.Offset.Min, t.Offset.Max)
	s.Time.Include(t.Time.Min, t.Time.Max)
	for a := range s.Sources {
		s.Sources[a].Include(t.Sources[a].Min, t.Sources[a].Max)
		s.Receivers[a].Include(t.Receivers[a].Min, t.Receivers[a].Max)
	}
}
