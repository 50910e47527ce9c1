package volume

import "rtm.example/rtm/io/segy"

// A transduction sums up the transduction constants, in bytes 205-212, of the live traces of a model.
// A model's headers are often copied from seismic data, so only a constant that gives m/s is applied.
type transduction struct {
	traces int
	// applies says that some constant converts its trace to m/s.
	applies bool
	// unapplied is the first constant other than 1 that does not, and sharing counts the traces that have it.
	unapplied float64
	sharing   int
	// certain says that unapplied is no other number that a contractor keeps in those bytes.
	certain bool
}

// velocityConstant returns the constant that converts a trace's samples to m/s, or 1 if it has none.
func velocityConstant(f *segy.File, h *segy.Header) float64 {
	const metresPerSecond = 6
	constant, certain := f.TransductionOf(h)
	if !certain || h.At(segy.Place{Byte: 211, Size: 2}) != metresPerSecond {
		return 1
	}
	return constant
}

// add adds the header of a trace, which holds velocities or another parameter.
func (t *transduction) add(f *segy.File, h *segy.Header, isVelocity bool) {
	t.traces++
	if isVelocity && velocityConstant(f, h) != 1 {
		t.applies = true
		return
	}
	constant, certain := f.TransductionOf(h)
	if t.unapplied == 0 && constant != 1 {
		t.unapplied, t.certain = constant, certain
	}
	if t.unapplied != 0 && constant == t.unapplied {
		t.sharing++
	}
}

// setTransduction applies the constants that give m/s, and warns of others. A number that may be no
// constant is named only if every trace has it, and it is so near 1 that the values would not show it.
func (d *Description) setTransduction(t transduction) {
	const nearOne = 10
	d.Transduced = t.applies
	likely := t.sharing == t.traces && 1.0/nearOne < t.unapplied && t.unapplied < nearOne
	if t.unapplied != 0 && (t.certain || likely) {
		d.addWarning("it has the transduction constant %g in bytes 205-210, which is not applied, since it does not "+
			"convert a velocity to m/s. If the samples need it, export them multiplied by it; "+
			`if not, set model.headers.transduction = "none"`, t.unapplied)
	}
}
