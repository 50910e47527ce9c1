package config

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestInputOverALimitIsRefusedInAFewLines(t *testing.T) {
	const valid = "model.vp = 'vp.sgy'\ndata.files = ['a.sgy']\nsource.peak_frequency = 9\n"
	list := func(entry string, n int) string { return "[" + strings.Repeat(entry+",", n) + "]" }
	for _, c := range []struct{ assignment, words string }{
		{"data.select=" + strings.Repeat("{a=", 10_000) + "1" + strings.Repeat("}", 10_000), "nested over 16 deep"},
		{"data.mute=" + strings.Repeat("[", 10_000), "nested over 16 deep"},
		{strings.Repeat("a.", 10_000) + "a=1", "nested over 16 deep"},
		{strings.Repeat("a", 100_000) + "=1", "over 512 bytes"},
		{"data.mute=" + list("[0, 1]", 10_001), "at most 10,000"},
		{"data.select={byte=29, values=" + list("1", 10_001) + "}", "at most 10,000"},
		{"output.snapshots=" + list("1", 10_001), "at most 10,000"},
		{"data.shots='" + strings.Repeat("1,", 1_000_000) + "1'", "at most 1,000,000"},
		{"output.image='" + strings.Repeat("a", 100_000) + "'", "at most 4095 bytes"},
		{"output.spacing=" + list("1", 100_000), "a list of 2 values"},
		{"compute.device='" + strings.Repeat("a", 100_000) + "'", `or "opencl"`},
		{"compute.threads=" + strings.Repeat("1", 100_000), "compute.threads"},
		{"compute.threads=1025", "at most 1024"},
		{"compute.ranks_per_shot=1048577", "at most 1048576"},
	} {
		path := filepath.Join(t.TempDir(), "run.toml")
		_, inFile := Load(write(t, path, valid+c.assignment), nil)
		_, inSet := Load(write(t, path, valid), []string{c.assignment})
		for _, err := range []error{inFile, inSet} {
			if err == nil || !strings.Contains(err.Error(), c.words) || len(err.Error()) > 1500 {
				t.Errorf("%.60s: the error is %.2000v, want a short one with %q", c.assignment, err, c.words)
			}
		}
	}
}

func TestALongListOfShotsIsKeptWhole(t *testing.T) {
	shots := strings.Repeat("7,", 5000) + "8"
	path := write(t, filepath.Join(t.TempDir(), "run.toml"), "model.vp = 'vp.sgy'\ndata.files = ['a.sgy']\nsource.peak_frequency = 9")
	same(t, load(t, path, "data.shots=["+shots+"]").Data.Shots, shots)
}
