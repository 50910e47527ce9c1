package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// asNobody makes a command run as the user nobody.
func asNobody(cmd *exec.Cmd) *exec.Cmd {
	const nobody = 65534
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}

func TestAnotherUsersOutputInAStickyFolderIsRefusedBeforeMigrating(t *testing.T) {
	need.Have(t, os.Geteuid() == 0, "root, to run as another user")
	defer syscall.Umask(syscall.Umask(0o022)) // The other user must read the job's files.
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	self, err := os.ReadFile("/proc/self/exe")
	rtmtest.Must(t, err)
	rtmtest.Must(t, errors.Join(os.WriteFile(j.Path("rtm"), self, 0o755), os.Chmod(filepath.Dir(j.Dir), 0o755)))
	// The root of a user namespace may have no other user to become, and TMPDIR may be private.
	err = asNobody(exec.Command("sh", "-c", `test -x "$0"`, j.Path("rtm"))).Run()
	need.Have(t, err == nil, fmt.Sprintf("a TMPDIR that the user nobody can enter (%v)", err))
	for key, name := range map[string]string{
		"output.image": "image.npy", "output.report": "image.report.json", "output.stack": "image.stack/rtm-manifest.1",
		"output.shot_images": "singles/shot-000001.png", "output.trace": "trace/rank-00000.trace",
	} {
		j.WriteFile(name, []byte("root's"))
		for _, dir := range []string{j.Dir, filepath.Dir(j.Path(name))} {
			rtmtest.Must(t, os.Chmod(dir, 0o777|os.ModeSticky))
		}
		cmd := alone(t, arguments("output.shot_images=singles", "output.trace=trace")...)
		cmd.Path, cmd.Env = j.Path("rtm"), append(os.Environ(), "XDG_CACHE_HOME="+j.Path("cache"))
		c := start(t, j, asNobody(cmd))
		c.want(statusInput, key, name, "belongs to another user")
		if strings.Contains(c.String(), "shots done") {
			t.Errorf("%s was found only after migrating:\n%s", name, c)
		}
		rtmtest.Must(t, os.Remove(j.Path(name)))
	}
}
