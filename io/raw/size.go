package raw

import (
	"fmt"
	"slices"
	"strings"
)

// A SizeError says that a file has Size bytes, where its Shape needs Want.
type SizeError struct {
	Path       string
	Shape      []int
	Want, Size int64
}

func (e *SizeError) Error() string {
	return fmt.Sprintf("%s has %d bytes, but the shape %s of float32 needs %d; %s", e.Path, e.Size, list(e.Shape), e.Want, e.cause())
}

func (e *SizeError) cause() string {
	traces := e.Want / 4 / int64(e.Shape[len(e.Shape)-1])
	switch e.Size {
	case 0:
		return "the file is empty, so copy it again"
	case 2 * e.Want:
		return "it probably holds float64, so save it as float32 or as .npy"
	case e.Want + 3600 + 240*traces:
		return "it is probably SEG-Y, so give it the extension .sgy"
	case e.Want + 240*traces:
		return "it probably has SU trace headers, so give it the extension .su"
	case e.Want + 8, e.Want + 8*traces:
		return "it probably has Fortran record markers, so write it with stream access"
	}
	for k, n := range e.Shape {
		if plane := e.Want / int64(n); e.Size%plane == 0 {
			fitting := slices.Clone(e.Shape)
			fitting[k] = int(e.Size / plane)
			return fmt.Sprintf("the shape %s would fit", list(fitting))
		}
	}
	if e.Size < e.Want {
		return "the file may be truncated"
	}
	return "the file may have a header"
}

func list(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }
