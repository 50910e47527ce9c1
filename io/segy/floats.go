package segy

import (
	"math"
	"slices"

	"rtm.example/rtm/internal/sys/packed"
	"rtm.example/rtm/internal/sys/ranges"
)

// Miscoded reports whether the samples are IEEE floats, IBM floats or 4-byte integers under the format
// code of another of the three. Reads then decode them as what they are, and File.Warnings says so.
func (f *File) Miscoded() bool { return f.sample.Kind != sampleType(f.Format).Kind }

// ReadAsStated makes later reads decode samples as the format code says, even if the file is
// [File.Miscoded]. The values are then those that other programs show.
func (f *File) ReadAsStated() { f.sample.Kind = sampleType(f.Format).Kind }

// detectSampleFormat corrects the kind of 4-byte number where the samples prove the format code wrong.
// Each kind decodes to plausible numbers under another's code, but with wrong amplitudes.
func (f *File) detectSampleFormat() error {
	if f.options.Format != 0 || f.sample.Size != 4 || f.sample.Kind == packed.Unsigned {
		return nil
	}
	stats, err := f.collectFloatStats()
	if err != nil {
		return err
	}
	stated := f.sample.Kind
	switch {
	case stats.signs.proveIntegers():
		f.sample.Kind = packed.Signed
	case stated == packed.Signed && !stats.signs.proveFloats():
	case stats.provesIBM():
		f.sample.Kind = packed.IBM
	case stated == packed.Signed || stats.provesIEEE():
		f.sample.Kind = packed.Float
	case stated == packed.IBM && stats.allowsIEEE():
		f.warn("its samples are read as IBM floats, as its sample format says, but many are not normalised; "+
			"if they are IEEE floats, set bytes 3225-3226 to %d", formatIEEE)
	}
	if f.sample.Kind != stated {
		names := map[packed.Kind]string{packed.IBM: "IBM floats", packed.Float: "IEEE floats", packed.Signed: "integers"}
		f.warn("its sample format is %d, but the samples are %s, and are migrated as such", f.Format, names[f.sample.Kind])
	}
	return nil
}

// signChanges counts the changes of sign from one sample to the next, which tell floats from integers.
// A float changes little but its sign bit there. An integer passes through zero, so that all its high
// bits change.
type signChanges struct{ all, likeFloats, likeIntegers int }

func (c *signChanges) add(before, after uint64) {
	if before>>31 == after>>31 || before == 0 || after == 0 {
		return
	}
	c.all++
	step := math.Abs(float64(int32(after)) - float64(int32(before)))
	switch {
	case step < 1<<27:
		c.likeIntegers++
	case math.Abs(step-1<<31) < 1<<27:
		c.likeFloats++
	}
}

func (c *signChanges) nearlyAll(n int) bool {
	const enough = 10
	return c.all >= enough && 10*n >= 9*c.all
}

func (c *signChanges) proveFloats() bool   { return c.nearlyAll(c.likeFloats) }
func (c *signChanges) proveIntegers() bool { return c.nearlyAll(c.likeIntegers) }

// floatStats holds two statistics of some 32-bit samples, which tell IBM floats from IEEE floats.
//
// The first is a histogram of bits 20-23, called the leading digit here. In an IBM float they are the
// first hexadecimal digit of the fraction. That is never 0 once normalised, and is rarer the greater
// it is. In an IEEE float they are the last bit of the exponent and three bits of the mantissa, so 0
// and 8 are the commonest values, at about one word in twelve each.
//
// The second is smoothness. A trace that is decoded as the wrong kind has a kink wherever the
// exponent changes from one sample to the next.
type floatStats struct {
	// words is the set of distinct samples, and digits counts them by their leading digit.
	words  map[uint64]bool
	digits [16]int
	// exponents is the set of first bytes (sign and IBM exponent) of the words with leading digit 1.
	exponents map[uint64]bool

	// triples is the set of distinct runs of three samples within which the exponent changes.
	triples map[[3]uint64]bool
	// kinkDifference is the sum over the triples of the kink as IBM floats minus the kink as IEEE
	// floats. It is positive if the traces are smoother as IEEE floats.
	kinkDifference float64

	signs signChanges
}

// threshold returns the kinkDifference that chance reaches in less than one file in a thousand.
func (s *floatStats) threshold() float64 { return 1.5 * math.Sqrt(float64(len(s.triples))) }

func (s *floatStats) smootherAsIBM() bool  { return s.kinkDifference < -s.threshold() }
func (s *floatStats) smootherAsIEEE() bool { return s.kinkDifference > s.threshold() }

// provesIBM reports whether the leading digit is never 0, and either the traces are smoother as IBM
// floats, or there are many values that span several powers of 16. Smoothness does not count against
// those, since the steep tails of a synthetic wavelet are smoother as IEEE floats whatever they are.
func (s *floatStats) provesIBM() bool {
	// The chance that this many IEEE floats of varied size all miss the digit 0 is 10⁻¹¹.
	const many = 300
	varied := len(s.words) >= many && s.digits[1] > len(s.words)/30 && len(s.exponents) >= 3
	return s.digits[0] == 0 && (s.smootherAsIBM() || varied)
}

// allowsIEEE reports whether the leading digit 0 is common, and the traces are no smoother as IBM
// floats. Some old recorders wrote IBM floats without normalising them, so this alone is no proof.
func (s *floatStats) allowsIEEE() bool {
	return s.digits[0] > len(s.words)/30 && !s.smootherAsIBM()
}

// provesIEEE reports whether allowsIEEE holds and the traces are smoother as IEEE floats. Noise is
// rough either way, so it is also enough that the leading digits 8 and 9 outnumber 6 and 7 by three
// standard deviations.
func (s *floatStats) provesIEEE() bool {
	below := float64(s.digits[6] + s.digits[7])
	above := float64(s.digits[8] + s.digits[9])
	return s.allowsIEEE() && (s.smootherAsIEEE() || above-below > 3*math.Sqrt(above+below))
}

// collectFloatStats reads the middle of a few traces that are spread over the file.
func (f *File) collectFloatStats() (*floatStats, error) {
	const maxTraces, maxSamples = 16, 2048
	stats := &floatStats{
		words:     map[uint64]bool{},
		exponents: map[uint64]bool{},
		triples:   map[[3]uint64]bool{},
	}
	for _, trace := range ranges.Sample(f.Traces, maxTraces) {
		if len(stats.words) >= maxSamples {
			break
		}
		n := min(f.SamplesOf(trace), maxSamples)
		b, words := make([]byte, 4*n), make([]uint64, n)
		ibm, ieee := make([]float32, n), make([]float32, n)
		offset := f.offsetOf(trace) + f.traceSize((f.SamplesOf(trace)-n)/2)
		if err := f.file.Fill(b, offset); err != nil {
			return nil, err
		}
		packed.Type{Kind: packed.IBM, Size: 4, Little: f.LittleEndian}.Decode(ibm, b)
		packed.Type{Kind: packed.Float, Size: 4, Little: f.LittleEndian}.Decode(ieee, b)
		for k := range words {
			words[k] = f.sample.Bits(b[4*k:])
			stats.addWord(words[k])
			if k >= 1 {
				stats.signs.add(words[k-1], words[k])
			}
			if k >= 2 {
				stats.addTriple([3]uint64(words[k-2:]), ibm[k-2:], ieee[k-2:])
			}
		}
	}
	return stats, nil
}

// ibmExponent returns bits 24-30 of a word. In an IEEE float they are all but the exponent's last.
func ibmExponent(word uint64) uint64 { return word >> 24 & 0x7f }

// isZero reports whether a word is zero or an underflow. Such words say nothing about their kind. The
// IBM floats that programs make of denormal IEEE floats, around 10⁻³⁸, are often not normalised.
func isZero(word uint64) bool {
	exponent := ibmExponent(word)
	fromDenormal := 32 <= exponent && exponent <= 33
	return word&0xffffff == 0 || exponent == 0 || fromDenormal
}

func (s *floatStats) addWord(word uint64) {
	if isZero(word) || s.words[word] {
		return
	}
	digit := word >> 20 & 0xf
	s.words[word] = true
	s.digits[digit]++
	if digit == 1 {
		s.exponents[word>>24] = true
	}
}

// addTriple adds three consecutive words. The slices ibm and ieee start with their decoded values.
func (s *floatStats) addTriple(w [3]uint64, ibm, ieee []float32) {
	sameExponent := ibmExponent(w[0]) == ibmExponent(w[1]) && ibmExponent(w[1]) == ibmExponent(w[2])
	if sameExponent || slices.ContainsFunc(w[:], isZero) || s.triples[w] {
		return
	}
	if difference := kink(ibm) - kink(ieee); !math.IsNaN(difference) {
		s.triples[w] = true
		s.kinkDifference += difference
	}
}

// kink measures how sharply the first three values bend: 0 for a straight line, and 1 for a step or
// a spike.
func kink(v []float32) float64 {
	before := float64(v[1]) - float64(v[0])
	after := float64(v[2]) - float64(v[1])
	return math.Abs(after-before) / (math.Abs(after) + math.Abs(before))
}
