package needcgo

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestABuildWithoutCgoSaysOnlyThatItNeedsIt(t *testing.T) {
	for _, target := range []string{"../../cmd/rtm", "../../rtm"} {
		build := exec.Command("go", "build", "-o", os.DevNull, target)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		out, err := build.CombinedOutput()

		var messages []string
		for line := range strings.Lines(string(out)) {
			if !strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "go: downloading") {
				messages = append(messages, line)
			}
		}
		if err == nil || len(messages) != 1 || !strings.Contains(messages[0], "rtm needs cgo and a C compiler") {
			t.Errorf("building %s gave %v. Does each package that needs C have a nocgo.go?\n%s", target, err, out)
		}
	}
}
