package segy

import (
	"fmt"
	"math"
	"slices"

	"rtm.example/rtm/internal/sys/packed"
)

// The sample format codes of the two kinds of 4-byte float.
const ibmCode, ieeeCode = 1, 5

// floatEvidence is what some samples show of their kind of float. Either kind reads as plausible numbers under the
// other's code, with wrong amplitudes.
//
// Bits 20-23 of a word are its digit. In an IBM float that is the first hexadecimal digit of the fraction, which is
// never 0 once normalised, and is rarer the greater it is. In IEEE floats it is the exponent's last bit and three bits
// of the mantissa, so that 0 and 8 are the commonest digits, at about one word in twelve each.
type floatEvidence struct {
	words     map[uint64]bool // distinct ones
	digits    [16]int         // how many of those have each digit
	exponents map[uint64]bool // the signs and exponents of those with the digit 1

	// Under the wrong reading a trace has a kink wherever the words' exponent changes.
	crossings map[[3]uint64]bool // distinct triples of neighbours within which it does
	favour    float64            // the sum over those of the kink as IBM floats, less that as IEEE floats
}

// settleFloatKind reads the samples as the other kind of float where they prove the format code wrong.
func (f *File) settleFloatKind() error {
	if f.Format != ibmCode && f.Format != ieeeCode {
		return nil
	}
	e, err := f.gatherFloatEvidence()
	if err != nil {
		return err
	}
	const corrected = "%s: its sample format is %d, but the samples are %s floats, and are migrated as such"
	switch {
	case f.Format == ieeeCode && e.provesIBM():
		f.sample.Kind = packed.IBM
		f.Warnings = append(f.Warnings, fmt.Sprintf(corrected, f.file.Name(), ieeeCode, "IBM"))
	case f.Format == ibmCode && e.provesIEEE():
		f.sample.Kind = packed.Float
		f.Warnings = append(f.Warnings, fmt.Sprintf(corrected, f.file.Name(), ibmCode, "IEEE"))
	case f.Format == ibmCode && e.allowsIEEE():
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: its samples are read as IBM floats, as its sample format says, "+
			"but many are not normalised; if they are IEEE floats, set bytes 3225-3226 to %d", f.file.Name(), ieeeCode))
	}
	return nil
}

// Miscoded reports whether the samples have proved to be another kind of float than the format code says.
func (f *File) Miscoded() bool {
	stated, _ := sampleType(f.Format)
	return f.sample.Kind != stated
}

// ReadAsStated makes later reads decode floats as the format code says, even where the samples prove it wrong.
func (f *File) ReadAsStated() { f.sample.Kind, _ = sampleType(f.Format) }

// clearly returns a favour that chance reaches less than once in a thousand files.
func (e *floatEvidence) clearly() float64 { return 1.5 * math.Sqrt(float64(len(e.crossings))) }

// provesIBM reports whether the digit 0 is absent, and either the traces are clearly smoother as IBM floats,
// or their values fill several powers of 16.
func (e *floatEvidence) provesIBM() bool {
	const many = 300 // so many IEEE floats of varied size all miss the digit 0 with a chance of 10⁻¹¹
	varied := len(e.words) >= many && e.digits[1] > len(e.words)/30 && len(e.exponents) >= 3
	return e.digits[0] == 0 && (e.favour < -e.clearly() || varied && e.favour <= e.clearly())
}

// allowsIEEE reports whether the digit 0 is common, and the traces are not clearly smoother as IBM floats.
// Some old recorders wrote IBM floats without normalising them, so this alone is no proof.
func (e *floatEvidence) allowsIEEE() bool {
	return e.digits[0] > len(e.words)/30 && e.favour >= -e.clearly()
}

// provesIEEE reports whether the traces are also clearly smoother as IEEE floats or, as noise is rough either way,
// whether the digits grow commoner from 7 to 8 by three standard deviations.
func (e *floatEvidence) provesIEEE() bool {
	under, over := float64(e.digits[6]+e.digits[7]), float64(e.digits[8]+e.digits[9])
	return e.allowsIEEE() && (e.favour > e.clearly() || over-under > 3*math.Sqrt(over+under))
}

// gatherFloatEvidence reads the middle of a few traces that are spread over the file.
func (f *File) gatherFloatEvidence() (*floatEvidence, error) {
	const mostTraces, mostSamples = 16, 2048
	e := &floatEvidence{words: map[uint64]bool{}, exponents: map[uint64]bool{}, crossings: map[[3]uint64]bool{}}
	n, traces := min(f.Samples, mostSamples), min(f.Traces, mostTraces)
	b, words := make([]byte, 4*n), make([]uint64, n)
	ibm, ieee := make([]float32, n), make([]float32, n)
	for i := 0; i < traces && len(e.words) < mostSamples; i++ {
		trace := int64((2*i + 1) * f.Traces / (2 * traces))
		if err := f.file.Fill(b, f.start+trace*f.stride(f.Samples)+f.stride((f.Samples-n)/2)); err != nil {
			return nil, err
		}
		packed.Type{Kind: packed.IBM, Size: 4, Little: f.LittleEndian}.Decode(ibm, b)
		packed.Type{Kind: packed.Float, Size: 4, Little: f.LittleEndian}.Decode(ieee, b)
		for k := range words {
			words[k] = f.sample.Bits(b[4*k:])
			e.addWord(words[k])
			if k >= 2 {
				e.addNeighbours([3]uint64(words[k-2:]), ibm[k-2:], ieee[k-2:])
			}
		}
	}
	return e, nil
}

func exponentOf(word uint64) uint64 { return word >> 24 & 0x7f }

// vanishes reports whether a word is zero or an underflow, which tell nothing.
func vanishes(word uint64) bool { return word&0xffffff == 0 || exponentOf(word) == 0 }

func (e *floatEvidence) addWord(word uint64) {
	if vanishes(word) || e.words[word] {
		return
	}
	digit := word >> 20 & 0xf
	e.words[word] = true
	e.digits[digit]++
	if digit == 1 {
		e.exponents[word>>24] = true
	}
}

// addNeighbours adds three consecutive words, whose values under each reading start ibm and ieee.
func (e *floatEvidence) addNeighbours(w [3]uint64, ibm, ieee []float32) {
	level := exponentOf(w[0]) == exponentOf(w[1]) && exponentOf(w[1]) == exponentOf(w[2])
	if level || slices.ContainsFunc(w[:], vanishes) || e.crossings[w] {
		return
	}
	if favour := kink(ibm) - kink(ieee); !math.IsNaN(favour) {
		e.crossings[w] = true
		e.favour += favour
	}
}

// kink measures the first three values from 0, for a straight line, to 1, for a step or a spike.
func kink(v []float32) float64 {
	before, after := float64(v[1])-float64(v[0]), float64(v[2])-float64(v[1])
	return math.Abs(after-before) / (math.Abs(after) + math.Abs(before))
}
