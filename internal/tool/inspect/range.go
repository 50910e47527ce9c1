package inspect

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// A Number is written to JSON as null if it is not finite, and with an exponent
// if it is huge, where some readers would take a row of digits for an integer and overflow.
type Number float64

// MarshalJSON implements [json.Marshaler].
func (n Number) MarshalJSON() ([]byte, error) {
	format := byte('g')
	switch size := math.Abs(float64(n)); {
	case !(size <= math.MaxFloat64):
		return []byte("null"), nil
	case 1 <= size && size < 1<<53:
		format = 'f'
	}
	return strconv.AppendFloat(nil, float64(n), format, -1, 64), nil
}

// A Range is the least and the greatest of some values. The zero value holds none.
type Range struct {
	Min, Max float64
	any      bool
}

// Include widens r to hold the values.
func (r *Range) Include(values ...float64) {
	for _, v := range values {
		if !r.any {
			*r = Range{v, v, true}
		} else if v < r.Min {
			r.Min = v
		} else if v > r.Max {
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

func (r Range) zero() bool { return r.Min == 0 && r.Max == 0 }

// String formats r as "0 to 12.5", to the thousandth.
func (r Range) String() string {
	low, high := math.Round(r.Min*1e3)/1e3+0, math.Round(r.Max*1e3)/1e3+0
	if low == high {
		return fmt.Sprintf("%.12g", low)
	}
	return fmt.Sprintf("%.12g to %.12g", low, high)
}
