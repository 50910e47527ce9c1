package reference

import (
	"math"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/device"
	"rtm.example/rtm/internal/device/kernel"
)

// An array is a field with the words of its buffer.
type array struct {
	device.Layout
	words []float32
}

// fields holds the arguments of an operation, indexed by the names in package kernel.
type fields [kernel.Fields]array

func fieldsOf(op *device.Op) *fields {
	var f fields
	for i, field := range op.Fields {
		if field.Buffer != nil {
			f[i] = array{field.Layout, field.Buffer.(device.Pinned).Words()}
		}
	}
	return &f
}

func (a *array) at(i grid.Index) float64 { return float64(a.words[a.Offset(i)]) }

// set stores v at cell i. Like every device, it flushes denormal numbers to zero.
func (a *array) set(i grid.Index, v float64) {
	const smallestNormal = 0x1p-126
	if math.Abs(v) < smallestNormal {
		v = 0
	}
	a.words[a.Offset(i)] = float32(v)
}

func (a *array) add(i grid.Index, v float64) { a.set(i, a.at(i)+v) }

// halves returns the two numbers that kernel.PackHalves has put in cell i.
func (a *array) halves(i grid.Index) (first, second float64) {
	high, low := kernel.UnpackHalves(a.words[a.Offset(i)])
	return float64(high), float64(low)
}

// float returns word n of a table.
func (a *array) float(n int) float64 { return float64(a.words[a.Base+n]) }

// integer returns word n of a table, whose bits are those of an int32.
func (a *array) integer(n int) int { return int(int32(math.Float32bits(a.words[a.Base+n]))) }
