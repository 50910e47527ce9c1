package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestAHangupStopsARunThatThenResumes(t *testing.T) {
	j := endless(t)
	// The tests themselves may be running under nohup.
	c := start(t, j, underEnv(t, "--default-signal=HUP", arguments("output.save_every=0s")...))
	c.untilSaved(j, 1)
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGHUP))
	c.want(statusStopped, "run the same command")
	wantResumable(t, j, func(args []string) *child { return start(t, j, alone(t, args...)) })
}

func TestAQuitFromTheKeyboardSavesAndStops(t *testing.T) {
	j := endless(t)
	c := start(t, j, alone(t, arguments("output.save_every=0s")...))
	c.untilSaved(j, 1)
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGQUIT))
	c.want(statusStopped, "run the same command")
}

// underEnv is like alone, with an option for the program env.
func underEnv(t *testing.T, option string, args ...string) *exec.Cmd {
	need.Have(t, exec.Command("env", option, "true").Run() == nil, "env from GNU coreutils 8.31 or later")
	cmd := alone(t, args...)
	cmd.Args = append([]string{"env", option}, cmd.Args...)
	cmd.Path, cmd.Err = exec.LookPath("env")
	return cmd
}

func TestUnderNohupAHangupIsIgnored(t *testing.T) {
	j := endless(t)
	c := start(t, j, underEnv(t, "--ignore-signal=HUP", arguments("output.save_every=0s")...))
	c.untilSaved(j, 1)
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGHUP))
	c.untilSaved(j, len(saved(j))+10)
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGTERM))
	c.want(statusStopped)
}

func TestCommandsGoOnWhenNobodyReadsTheLog(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	reader, writer, err := os.Pipe()
	rtmtest.Must(t, err)
	defer writer.Close()
	rtmtest.Must(t, reader.Close())
	for _, args := range [][]string{
		arguments(),
		append([]string{"stack", "image.stack"}, arguments()...),
		append([]string{"model"}, arguments("output.shots=new.sgy")...),
		{"report", "image.report.json"},
	} {
		cmd := alone(t, args...)
		cmd.Dir, cmd.Stderr = j.Dir, writer
		if err := cmd.Run(); err != nil {
			t.Errorf("rtm %v ended with %v", args, err)
		}
	}
}

func TestKilledModellingResumesAndLeavesNothingBehind(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(60)...)
	args := append([]string{"model"}, arguments("output.shots=new/shots.sgy")...)
	c := start(t, j, alone(t, args...))
	c.until(func() bool {
		marks, _ := os.ReadFile(j.Path("new/shots.sgy.work/rtm-marks"))
		return bytes.Contains(marks, []byte("done"))
	})
	rtmtest.Must(t, c.cmd.Process.Signal(syscall.SIGSTOP))
	start(t, j, alone(t, args...)).want(statusInput, "output.shots", "in use by another job")
	rtmtest.Must(t, c.cmd.Process.Kill())
	<-c.ended
	start(t, j, alone(t, args...)).want(0, "resuming: kept", "wrote 60 shots")
	if left, _ := os.ReadDir(j.Path("new")); len(left) != 2 {
		t.Errorf("%v are left, want the shots and their report", left)
	}
}

func TestTheNextRunRemovesAKilledRunsTemporaryFiles(t *testing.T) {
	j := endless(t)
	hidden := func() []string {
		beside, _ := filepath.Glob(j.Path(".*"))
		views, _ := filepath.Glob(j.Path("singles/.*"))
		return append(beside, views...)
	}
	c := start(t, j, alone(t, arguments("output.shot_images=singles")...))
	c.until(func() bool { return len(hidden()) > 2 }) // beyond the leases on the image and the stack
	rtmtest.Must(t, c.cmd.Process.Kill())
	<-c.ended
	start(t, j, alone(t, arguments("output.shot_images=singles", "data.shots=1")...)).want(0)
	if left := hidden(); left != nil {
		t.Errorf("%v are left", left)
	}
}
