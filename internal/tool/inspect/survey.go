package inspect

import "rtm.example/rtm/grid"

// A Survey describes the live traces of a file of shots. Lengths are metres, and times are seconds.
type Survey struct {
	Shots int `json:"shots"`
	// Records lists the field record numbers in ascending order.
	Records []int `json:"field_records"`
	// Fold is the range of the number of traces in a shot.
	Fold Range `json:"traces_per_shot"`
	// Sources and Receivers hold the ranges of map x, map y and depth.
	Sources   [3]Range `json:"sources"`
	Receivers [3]Range `json:"receivers"`
	// ReceiverPositions counts the distinct positions of receivers, up to 100,000.
	ReceiverPositions int   `json:"receiver_positions"`
	Offset            Range `json:"offset"`
	Time              Range `json:"time"`
	// Spectrum is nil if the traces hold no signal.
	Spectrum *Spectrum `json:"spectrum,omitempty"`

	// sources and receivers are the positions to draw.
	sources, receivers []grid.Point
	// receiverGathers is the number of common-receiver gathers. It is less than ReceiverPositions if
	// the recorded position of a receiver varies slightly from trace to trace.
	receiverGathers int
}

// SuitsReceiverGathers reports whether the traces make far fewer common-receiver gathers than shot
// gathers, as in a survey with ocean-bottom nodes.
func (s *Survey) SuitsReceiverGathers() bool {
	return s.Shots > 0 && s.Shots >= 3*s.receiverGathers && s.receiverGathers < maxPositions
}

// Extent returns the ranges of map x, map y and depth over both sources and receivers.
func (s *Survey) Extent() [3]Range {
	extent := s.Sources
	for axis, r := range s.Receivers {
		extent[axis].Include(r.Min, r.Max)
	}
	return extent
}

// Merge adds another file's ranges and counts. A shot or a receiver that is in both counts twice.
func (s *Survey) Merge(t *Survey) {
	s.Shots += t.Shots
	s.ReceiverPositions += t.ReceiverPositions
	s.receiverGathers += t.receiverGathers
	s.Fold.Include(t.Fold.Min, t.Fold.Max)
	s.Offset.Include(t.Offset.Min, t.Offset.Max)
	s.Time.Include(t.Time.Min, t.Time.Max)
	for axis := range s.Sources {
		s.Sources[axis].Include(t.Sources[axis].Min, t.Sources[axis].Max)
		s.Receivers[axis].Include(t.Receivers[axis].Min, t.Receivers[axis].Max)
	}
}
