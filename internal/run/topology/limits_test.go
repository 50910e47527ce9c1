package topology

import (
	"fmt"
	"strings"
	"testing"
)

// chain returns that many switches, each under the one before, over the host n1.
func chain(levels int) (lines []string) {
	for i := 1; i < levels; i++ {
		lines = append(lines, fmt.Sprintf("SwitchName=s%d Switches=s%d\n", i, i+1))
	}
	return append(lines, fmt.Sprintf("SwitchName=s%d Nodes=n1\n", levels))
}

func TestATopologyOverALimitIsRefused(t *testing.T) {
	var upward string
	for _, line := range chain(maxLevels + 1) {
		upward = line + upward
	}
	for _, c := range []struct{ text, words string }{
		{strings.Repeat("#", maxSlurmBytes+1), "over the limit of 16 MiB"},
		{"SwitchName=a Nodes=a[1-2000]b[1-2000]", "over 1048576 names"},
		{"SwitchName=a Nodes=a[1-1000]b[1-600]\nSwitchName=b Nodes=c[1-1000]d[1-600]", "up to line 2, there are over 1048576 names"},
		{"SwitchName=a Nodes=" + strings.Repeat("a", maxNameBytes) + "[1-9]", "over 255 bytes"},
		{"SwitchName=a Nodes=a" + strings.Repeat("[1]", maxBrackets+1), "over 8 pairs of brackets"},
		{strings.Join(chain(maxLevels+1), ""), "over 32 levels"},
		{upward, "over 32 levels"},
		{`{"version": 1, "leaves": ` + strings.Repeat("[", 100), "nested over 32"},
	} {
		_, err := New(on("n1"), fileOf(t, c.text))
		if err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%.60q: the error is %v, want %q", c.text, err, c.words)
		}
	}
	if _, err := New(on("n1"), fileOf(t, strings.Join(chain(maxLevels), ""))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}
