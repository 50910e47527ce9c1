package wavelet

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryFormatHoldsTheStatedSamplesAndNoMore(t *testing.T) {
	for n, words := range map[int]string{maxSamples: "", maxSamples + 1: "131072", 3 * maxSamples: "131072"} {
		values := make([]float32, n)
		values[10], values[11] = 1, -1
		row := strings.Trim(fmt.Sprint(values), "[]")
		stored := array(t, values, n)
		for name, content := range map[string]string{
			"column.txt": strings.ReplaceAll(row, " ", "\n"),
			"row.txt":    strings.ReplaceAll(row, " ", ","),
			"w.npy":      stored,
			"w.rsf":      fmt.Sprintf("n1=%d in=stdin\n\f\f\x04", n) + stored[len(stored)-4*n:],
		} {
			_, err := read(source(t, name, content).Wavelet, 0.001)
			if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
				t.Errorf("%s of %d samples: the error is %v, want %q", name, n, err, words)
			}
		}
	}
}
