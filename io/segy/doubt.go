package segy

import (
	"fmt"

	"rtm.example/rtm/internal/packed"
)

// DoubtFormat returns a warning if seismic traces look like IBM floats under the code of IEEE ones, or the reverse.
// Either reads as plausible traces with wrong amplitudes. Bits 20-23 are the first digit of an IBM fraction, which is not 0
// once normalised. In IEEE floats of many sizes they are 0 in about one of twelve.
func (f *File) DoubtFormat() (warnings []string, err error) {
	const ibm, ieee, traces, samples, enough = 1, 5, 16, 2048, 300
	if f.Bare || f.Format != ibm && f.Format != ieee || f.Traces*f.Samples < enough {
		return nil, nil
	}
	words, tops, zeros := map[uint64]bool{}, map[uint64]bool{}, 0 // tops are signs and exponents
	n, count := min(f.Samples, samples), min(f.Traces, traces)
	b := make([]byte, 4*n)
	for i := 0; i < count && len(words) < samples; i++ {
		trace := int64((2*i + 1) * f.Traces / (2 * count))
		if err := f.file.Fill(b, f.start+trace*f.stride(f.Samples)+f.stride((f.Samples-n)/2)); err != nil {
			return nil, err
		}
		for k := range n {
			w := packed.Type{Size: 4, Little: f.LittleEndian}.Bits(b[4*k:])
			if w&0xffffff == 0 || w>>24&0x7f == 0 || words[w] { // zero, underflow and repeats tell nothing
				continue
			}
			if words[w], tops[w>>24] = true, true; w>>20&0xf == 0 {
				zeros++
			}
		}
	}
	const text = "%s: its sample format is %d, but the samples look like %s floats; if they are, their amplitudes are read wrongly, so set bytes 3225-3226 to %d"
	switch {
	case len(words) < enough || len(tops) < 4:
	case f.Format == ibm && zeros > len(words)/30:
		warnings = []string{fmt.Sprintf(text, f.file.Name(), ibm, "IEEE", ieee)}
	case f.Format == ieee && zeros == 0:
		warnings = []string{fmt.Sprintf(text, f.file.Name(), ieee, "IBM", ibm)}
	}
	return warnings, nil
}
