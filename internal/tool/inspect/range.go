package inspect

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// A Number is a float64 that any JSON reader can take. It is written as null if it is not finite.
// A huge one has an exponent, since some readers take a long row of digits for an integer, and
// overflow.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	magnitude := math.Abs(float64(n))
	if math.IsNaN(magnitude) || math.IsInf(magnitude, 0) {
		return []byte("null"), nil
	}
	format := byte('g')
	if 1 <= magnitude && magnitude < 1<<53 {
		format = 'f'
	}
	return strconv.AppendFloat(nil, float64(n), format, -1, 64), nil
}

// A Range is the least and the greatest of some values. The zero value holds none.
type Range struct {
	Min, Max float64
	nonEmpty bool
}

// Include widens r to hold the values.
func (r *Range) Include(values ...float64) {
	for _, v := range values {
		switch {
		case !r.nonEmpty:
			*r = Range{Min: v, Max: v, nonEmpty: true}
		case v < r.Min:
			r.Min = v
		case v > r.Max:
			r.Max = v
		}
	}
}

// MarshalJSON writes [Min, Max].
func (r Range) MarshalJSON() ([]byte, error) {
	return json.Marshal([]Number{Number(r.Min), Number(r.Max)})
}

// Span returns the length of r.
func (r Range) Span() float64 { return r.Max - r.Min }

func (r Range) isZero() bool { return r.Min == 0 && r.Max == 0 }

// String formats r as "0 to 12.5", to the thousandth.
func (r Range) String() string {
	round := func(v float64) float64 { return math.Round(v*1e3)/1e3 + 0 } // Adding zero turns −0 into 0.
	low, high := round(r.Min), round(r.Max)
	if low == high {
		return fmt.Sprintf("%.12g", low)
	}
	return fmt.Sprintf("%.12g to %.12g", low, high)
}
