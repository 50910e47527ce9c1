// Package trace records what each rank sends, receives and waits for, and reads it back.
package trace

import "time"

// A Recorder writes one rank's trace. The nil Recorder records nothing.
// Its methods may be called from many goroutines at once.
type Recorder struct{}

// Phase records a span of work. Spans may overlap, and come in any order.
// Only the first use of a name allocates.
func (r *Recorder) Phase(name string, began, ended time.Time) {}
