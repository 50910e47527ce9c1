package needcgo

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
)

const importPath = "rtm.example/rtm/internal/needcgo"

// products returns the command and the library, which are what a user builds.
func products() []string { return []string{"../../cmd/rtm", "../../rtm"} }

// goCommand returns the go command, with CGO_ENABLED set to cgo.
func goCommand(cgo string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED="+cgo)
	return cmd
}

// list returns the words that go list prints for the products and all that they import.
func list(t *testing.T, cgo, format string) []string {
	t.Helper()
	args := append([]string{"list", "-buildvcs=false", "-e", "-deps", "-f", format}, products()...)
	out, err := goCommand(cgo, args...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	return strings.Fields(string(out))
}

func TestAPackageThatCallsCImportsThisOneOrBuildsWithoutCgo(t *testing.T) {
	callers := list(t, "1", `{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}`)
	if len(callers) == 0 {
		t.Fatal("go list finds no package that calls C")
	}
	// Go never compiles a package that depends on this one, so only the others can add messages.
	blocked := list(t, "0", `{{range .Deps}}{{if eq . "`+importPath+`"}}{{$.ImportPath}}{{end}}{{end}}`)
	for _, p := range list(t, "0", `{{.ImportPath}}`) {
		if !slices.Contains(callers, p) || slices.Contains(blocked, p) {
			continue
		}
		if out, err := goCommand("0", "build", p).CombinedOutput(); err != nil {
			t.Errorf("%s needs a nocgo.go that imports needcgo: %v\n%s", p, err, out)
		}
	}
}

// Building the products compiles many of their packages anew, so that is a long test.
func TestABuildWithoutCgoSaysOnlyThatItNeedsIt(t *testing.T) {
	targets := []string{"."}
	if need.Long() {
		targets = append(targets, products()...)
	}
	for _, target := range targets {
		out, err := goCommand("0", "build", "-o", os.DevNull, target).CombinedOutput()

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
