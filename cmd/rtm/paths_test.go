package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// jobIn returns a job of one shot in a folder with that name, with a target on this machine.
func jobIn(t *testing.T, name string) rtmtest.Job {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteFile("targets.toml", []byte("[here]\nkind = 'local'\nranks = 1\n"))
	folder := filepath.Join(t.TempDir(), name)
	rtmtest.Must(t, os.CopyFS(folder, os.DirFS(j.Dir)))
	j.Dir = folder
	return j
}

func TestTheScriptOfADryRunWorksInAFolderOfAnyName(t *testing.T) {
	need.Program(t, "bash", "the package bash")
	for name, asPrinted := range map[string]string{
		"donn\xe9es":            "donn\xe9es",
		"it's\r\n\x1b[2J\x9b\\": `it\'s\x0d\x0a\x1b[2J\x9b\\`,
	} {
		j := jobIn(t, name)
		dryRun := alone(t, "submit", "-config", "run.toml", "-targets", "targets.toml", "-dry-run",
			"-set", "imaging.laplacian=true")
		var log strings.Builder
		dryRun.Dir, dryRun.Stderr = j.Dir, &log
		script, err := dryRun.Output()
		if err != nil {
			t.Fatalf("in %q: %v: %s", name, err, &log)
		}
		rtmtest.WantText(t, string(script), asPrinted)
		j.WriteFile("job.sh", script)
		if out, err := exec.Command("bash", j.Path("job.sh")).CombinedOutput(); err != nil {
			t.Fatalf("in %q the script ends with %v: %s", name, err, out)
		}
		j.Image()
	}
}

func TestAMessageShowsTheBytesOfANameThatIsNotUTF8(t *testing.T) {
	if got, want := printable("donn\xe9es \x9b é \ufffd"), `donn\xe9es \x9b é `+"\ufffd"; got != want {
		t.Errorf("the name is printed as %q, want %q", got, want)
	}
}
