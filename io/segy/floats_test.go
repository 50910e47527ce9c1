package segy_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func ieeeWord(v float64) uint32 { return math.Float32bits(float32(v)) }

// ibmWord returns an IBM float whose fraction starts with so many zero digits.
func ibmWord(v float64, zeros float64) uint32 {
	power := math.Floor(math.Log2(math.Abs(v))/4) + 1 + zeros
	return ieeeWord(v)&(1<<31) | uint32(64+power)<<24 | uint32(math.Abs(v)/math.Pow(16, power)*(1<<24))
}

func TestFloatsAreReadAsWhatTheyAre(t *testing.T) {
	const traces, samples = 16, 200
	noise := rand.New(rand.NewPCG(1, 2))
	normalised := func(v float64) uint32 { return ibmWord(v, 0) }
	for name, signal := range map[string]func(i, k float64) float64{
		"decaying wave": func(i, k float64) float64 { return 1e-3 * math.Cos(0.37*k+i) * math.Exp(-k/50) },
		"a Ricker's tails": func(i, k float64) float64 {
			x := 0.088 * (k - 99.7 + i/9)
			return (1 - 2*x*x) * math.Exp(-x*x)
		},
		"noise":    func(_, _ float64) float64 { return 50 * noise.NormFloat64() },
		"epsilon":  func(i, k float64) float64 { return 0.02 + k/1000 + i/777 },
		"velocity": func(i, k float64) float64 { return 1500 + 15*k + 7.3*i },
	} {
		for _, c := range []struct {
			code    uint16
			word    func(float64) uint32
			warning string
		}{
			{1, normalised, ""}, {5, ieeeWord, ""}, {1, ieeeWord, "are IEEE floats"}, {5, normalised, "are IBM floats"},
			{1, func(v float64) uint32 { return ibmWord(v, 1) }, "as IBM floats|"},
		} {
			b := testFile{samples: samples, binary: map[int]any{3225: c.code}}.bytes()
			header, want := append([]byte{}, b[3600:3840]...), make([]float64, traces*samples)
			b = b[:3600]
			for k := range want {
				if k%samples == 0 {
					b = append(b, header...)
				}
				want[k] = signal(float64(k/samples), float64(k%samples))
				b = binary.BigEndian.AppendUint32(b, c.word(want[k]))
			}
			f, got := open(t, save(t, b)), make([]float32, len(want))
			if err := f.Read(got, 0, 0, samples); err != nil {
				t.Fatal(err)
			}
			for k, v := range got {
				if math.Abs(float64(v)/want[k]-1) > 2e-5 { // 16 bits are left in the least precise of these
					t.Fatalf("%s under code %d: sample %d is %g, want %g", name, c.code, k, v, want[k])
				}
			}
			phrase, optional := strings.CutSuffix(c.warning, "|")
			warnings := strings.Join(f.Warnings, "\n")
			if warnings == "" && (optional || phrase == "") {
				continue
			}
			if phrase == "" || !strings.Contains(warnings, phrase) {
				t.Errorf("%s under code %d: the warning is %q, want %q", name, c.code, warnings, phrase)
			}
		}
	}
}
