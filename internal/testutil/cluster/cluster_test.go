package cluster

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestRanksAreDealtToHostsThatThenVanish(t *testing.T) {
	var prefix string
	t.Cleanup(func() {
		if left, _ := exec.Command("ip", "netns", "list").Output(); prefix != "" && strings.Contains(string(left), prefix) {
			t.Errorf("namespaces are left: %s", left)
		}
	})
	c := Pair(t)
	prefix = c.prefix
	cmd := c.Command([]string{"n2", "n1"}, 3, "sh", "-c", `echo "$OMPI_COMM_WORLD_RANK:$(hostname):$WORD"`)
	cmd.Env = append(cmd.Env, "WORD=salt")
	out, err := cmd.CombinedOutput()
	if got := slices.Sorted(strings.FieldsSeq(string(out))); err != nil || strings.Join(got, " ") != "0:n2:salt 1:n1:salt 2:n2:salt" {
		t.Errorf("got %s, error %v", out, err)
	}
}
