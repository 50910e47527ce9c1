package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/testutil/rtmtest"
)

func TestAStoppedRunEndsThoughItsLogIsAFullPipe(t *testing.T) {
	j := endless(t)
	reader, writer, err := os.Pipe()
	rtmtest.Must(t, err)
	defer reader.Close()
	defer writer.Close()
	capacity, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	rtmtest.Must(t, err)
	_, err = writer.Write(make([]byte, capacity))
	rtmtest.Must(t, err)
	cmd := alone(t, arguments("output.save_every=0s")...)
	cmd.Stderr = writer
	c := start(t, j, cmd)
	c.untilSaved(j, 1)
	rtmtest.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	<-c.ended
	if c.status != statusStopped || len(saved(j)) == 0 {
		t.Errorf("the status is %d, with %d shots saved", c.status, len(saved(j)))
	}
	if leases, _ := filepath.Glob(j.Path(".rtm-*")); leases != nil {
		t.Errorf("%v are left", leases)
	}
}

func TestASecondDemoLeavesARunningOneAlone(t *testing.T) {
	j := rtmtest.New(t, 2)
	first := start(t, j, alone(t, "demo", "-set", "compute.threads=1"))
	first.until(func() bool {
		_, err := os.Stat(j.Path("demo/shots.sgy.work/rtm-settings"))
		return err == nil
	})
	first.whileSuspended(func() {
		start(t, j, alone(t, "demo", "-tti")).want(statusInput, "-out: demo is in use by another job")
		if backups, _ := filepath.Glob(j.Path("demo/*.backup-*")); backups != nil {
			t.Errorf("the second demo made %v", backups)
		}
		rtmtest.Must(t, os.Chtimes(j.Path("demo/true.sgy"), time.Time{}, time.Unix(1700000000, 0)))
	})
	first.wantFailure("changed during the run")
	if strings.Contains(first.String(), "-discard-state") {
		t.Errorf("the demo advises a flag that it lacks:\n%s", first)
	}
}

func TestInitSkipsBackupFolders(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(2)...)
	for range 2 {
		start(t, j, alone(t, append([]string{"model"}, arguments("output.shots=new/a.sgy")...)...)).want(0)
	}
	c := start(t, j, alone(t, "init", "-out", "new.toml", "new/a.sgy", "new/a.sgy.backup-1"))
	<-c.ended
	if _, err := os.Stat(j.Path("new.toml")); err != nil {
		t.Errorf("no configuration was written:\n%s", c)
	}
}
