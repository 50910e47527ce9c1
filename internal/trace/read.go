package trace

import (
	"errors"
	"io"
)

// A Trace is the events of all ranks, on rank 0's clock.
type Trace struct{}

// Read loads a trace folder. Rank files that are missing or cut are named in the Trace.
// It is an error if the folder has no rank file, or one of an unknown format version.
func Read(dir string) (*Trace, error) { return nil, errors.ErrUnsupported }

// Perfetto writes a timeline that ui.perfetto.dev opens.
func (t *Trace) Perfetto(w io.Writer) error { return errors.ErrUnsupported }
