package deploy

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
)

const (
	tag     = "v1.2.3"
	module  = "rtm.example/rtm"
	oneShot = "data.shots=12"
)

// TestEveryRouteGivesTheSameImage installs the working tree in each way that the manual offers.
func TestEveryRouteGivesTheSameImage(t *testing.T) {
	if os.Getenv("RTM_TEST_LONG") != "1" {
		t.Skip("set RTM_TEST_LONG=1 to build releases and containers")
	}
	// With the release's flags all the builds share Go's cache, wherever their sources lie.
	t.Setenv("GOFLAGS", "-trimpath")
	clone := t.TempDir()
	run(t, clone, "git", "clone", "-q", "file://"+publish(t), ".")

	release := unpack(t, clone)
	want := demo(t, filepath.Join(release, "rtm"))

	t.Run("go install", func(t *testing.T) {
		bin := t.TempDir()
		t.Setenv("GOBIN", bin)
		run(t, clone, "go", "install", "./cmd/rtm")
		sameImage(t, demo(t, filepath.Join(bin, "rtm")), want)
	})
	t.Run("another module", func(t *testing.T) {
		client, out := t.TempDir(), t.TempDir()
		check(t, os.CopyFS(client, os.DirFS("testdata/client")))
		run(t, client, "go", "mod", "init", "client.example")
		run(t, client, "go", "mod", "edit", "-require", module+"@"+tag, "-replace", module+"="+clone)
		run(t, client, "cp", filepath.Join(clone, "go.sum"), ".")
		run(t, client, "go", "run", "-mod=mod", ".", filepath.Join(want, "run.toml"), "output.image="+filepath.Join(out, "image.sgy"))
		sameImage(t, out, want)
	})
	t.Run("apptainer", func(t *testing.T) { testContainer(t, release, want) })
}

// publish commits and tags a copy of the working tree, and returns its folder.
func publish(t *testing.T) string {
	names, err := exec.Command("git", "-C", "..", "ls-files", "--cached", "--others", "--exclude-standard", "-z").Output()
	need.Have(t, err == nil, "git, and a clone to run in")
	origin := t.TempDir()
	tar := exec.Command("sh", "-c", `tar -C .. -c --null --ignore-failed-read -T - | tar -C "$0" -x`, origin)
	tar.Stdin = bytes.NewReader(names)
	output(t, tar)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run(t, origin, "git", "init", "-q")
	run(t, origin, "git", "add", ".")
	run(t, origin, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release")
	run(t, origin, "git", "tag", tag)
	return origin
}

// unpack releases the clone for this architecture, checks the archive, and returns the folder that it unpacks to.
func unpack(t *testing.T, clone string) string {
	dir, name := t.TempDir(), "rtm-"+tag+"-linux-"+runtime.GOARCH
	t.Log(run(t, dir, filepath.Join(clone, "deploy", "release"), ".", runtime.GOARCH))
	if out := run(t, dir, "sha256sum", "-c", "SHA256SUMS"); !strings.Contains(out, name) {
		t.Errorf("the checksums omit %s: %s", name, out)
	}
	run(t, dir, "tar", "-xzf", name+".tar.gz")
	dir = filepath.Join(dir, name)
	if out := run(t, dir, "./rtm", "version"); !strings.HasPrefix(out, "rtm "+tag+",") {
		t.Errorf("the release of %s calls itself %s", tag, out)
	}
	return dir
}

// demo runs one shot of the demo in a new folder, and returns where it left its files.
func demo(t *testing.T, binary string) string {
	dir := t.TempDir()
	run(t, dir, binary, "demo", "-set", oneShot)
	return filepath.Join(dir, "demo")
}
