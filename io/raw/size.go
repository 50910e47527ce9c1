package raw

import (
	"fmt"
	"slices"
	"strings"
)

// A SizeError says that the file at Path has Size bytes, although its Shape needs Want bytes.
type SizeError struct {
	Path       string
	Shape      []int
	Want, Size int64
}

// Error gives both sizes, and the likely cause of their difference.
func (e *SizeError) Error() string {
	return fmt.Sprintf("%s has %d bytes, but the shape %s of float32 needs %d; %s",
		e.Path, e.Size, formatShape(e.Shape), e.Want, e.likelyCause())
}

// likelyCause recognises the sizes that the array would have in other formats and shapes.
func (e *SizeError) likelyCause() string {
	const (
		fileHeaders   = 3600 // bytes at the start of a SEG-Y file
		traceHeader   = 240  // bytes before each trace of SEG-Y or SU
		recordMarkers = 8    // bytes around each record of a sequential Fortran file
	)
	traces := e.Want / valueSize / int64(e.Shape[len(e.Shape)-1])
	switch e.Size {
	case 0:
		return "the file is empty, so copy it again"
	case 2 * e.Want:
		return "it probably holds float64, so save it as float32 or as .npy"
	case e.Want + fileHeaders + traceHeader*traces:
		return "it is probably SEG-Y, so give it the extension .sgy"
	case e.Want + traceHeader*traces:
		return "it probably has SU trace headers, so give it the extension .su"
	case e.Want + recordMarkers, e.Want + recordMarkers*traces:
		return "it probably has Fortran record markers, so write it with stream access"
	}
	for axis, n := range e.Shape {
		planeSize := e.Want / int64(n)
		if e.Size%planeSize == 0 {
			fitting := slices.Clone(e.Shape)
			fitting[axis] = int(e.Size / planeSize)
			return fmt.Sprintf("the shape %s would fit", formatShape(fitting))
		}
	}
	if e.Size < e.Want {
		return "the file may be truncated"
	}
	return "the file may have a header"
}

// formatShape writes a shape as run.toml does, as in "[5, 7]".
func formatShape(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }
