package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"rtm.example/rtm/internal/device/gpu/driver/cuda"
	"rtm.example/rtm/internal/device/pick"
	"rtm.example/rtm/internal/testutil/cachetest"
	"rtm.example/rtm/internal/testutil/deadline"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// TestMain puts this binary on the PATH, as rtm.
func TestMain(m *testing.M) {
	testscript.Main(cachetest.M{Tests: m}, map[string]func(){"rtm": main})
}

// Each script starts in a job of three shots.
func TestScripts(t *testing.T) {
	job := rtmtest.New(t, 2, rtmtest.Line(3)...)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", os.Getenv("XDG_CACHE_HOME"))
			return os.CopyFS(env.WorkDir, os.DirFS(job.Dir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": wantStatus, "fields": wantFields},
		Condition: func(name string) (bool, error) {
			switch name {
			case "cuda":
				_, err := cuda.Devices()
				return err == nil, nil
			case "gpu":
				choice, err := pick.GPU("auto", 0)
				if choice.GPU == nil {
					return false, err
				}
				return true, choice.GPU.Close()
			}
			return false, errors.New("unknown condition " + name)
		},
	})
}

// wantStatus is the script command "status N PROGRAM ARGS...".
func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(exitStatus(err)) != args[0] {
		ts.Fatalf("ended with %v, want the status %s", err, args[0])
	}
}

// wantFields is the script command "fields FILE NAME[=VALUE]...", for JSON. A name alone must be a positive number.
func wantFields(ts *testscript.TestScript, _ bool, args []string) {
	var fields map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &fields))
	for _, arg := range args[1:] {
		name, want, exact := strings.Cut(arg, "=")
		got := string(fields[name])
		if number, _ := strconv.ParseFloat(got, 64); exact && got != want || !exact && number <= 0 {
			ts.Fatalf("%s is %q, want %s", name, got, arg)
		}
	}
}

// exitStatus returns −1 for a process that did not exit by itself.
func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// A child is a running command.
type child struct {
	t      *testing.T
	cmd    *exec.Cmd
	ended  chan struct{}
	status int

	mu     sync.Mutex
	output bytes.Buffer
}

// arguments returns those that migrate the job in the current folder.
func arguments(sets ...string) []string {
	words := []string{"-config", "run.toml"}
	for _, set := range sets {
		words = append(words, "-set", set)
	}
	return words
}

// alone returns the command rtm with no launcher. One that hangs is ended before go test times out.
func alone(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(deadline.Context(t), "rtm", args...)
}

func start(t *testing.T, j rtmtest.Job, cmd *exec.Cmd) *child {
	t.Helper()
	c := &child{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Dir, cmd.Stdout = j.Dir, c
	if cmd.Stderr == nil {
		cmd.Stderr = c
	}
	rtmtest.Must(t, cmd.Start())
	go func() {
		c.status = exitStatus(cmd.Wait())
		close(c.ended)
	}()
	t.Cleanup(func() { <-c.ended })
	return c
}

func (c *child) Write(b []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.Write(b)
}

func (c *child) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.String()
}

// until waits for something that must happen while the command runs.
func (c *child) until(happened func() bool) {
	c.t.Helper()
	for !happened() {
		select {
		case <-c.ended:
			c.t.Fatalf("the command ended early, with the status %d:\n%s", c.status, c)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// whileSuspended calls do while the command is suspended, so that it cannot finish meanwhile.
func (c *child) whileSuspended(do func()) {
	c.t.Helper()
	rtmtest.Must(c.t, c.cmd.Process.Signal(syscall.SIGSTOP))
	do()
	rtmtest.Must(c.t, c.cmd.Process.Signal(syscall.SIGCONT))
}

func (c *child) untilPrinted(pattern string) {
	c.t.Helper()
	re := regexp.MustCompile(pattern)
	c.until(func() bool { return re.MatchString(c.String()) })
}

// want waits for the command to exit with that status, having printed each of the parts exactly once.
func (c *child) want(status int, parts ...string) {
	c.t.Helper()
	<-c.ended
	if c.status != status || strings.Contains(c.String(), "goroutine ") {
		c.t.Fatalf("the status is %d, want %d:\n%s", c.status, status, c)
	}
	for _, part := range parts {
		if n := strings.Count(c.String(), part); n != 1 {
			c.t.Errorf("%q is printed %d times in:\n%s", part, n, c)
		}
	}
}

// wantFailure is want for a job that its launcher ends, with a status of its own choosing.
func (c *child) wantFailure(parts ...string) {
	c.t.Helper()
	<-c.ended
	if c.status <= 0 || c.status == statusStopped {
		c.t.Fatalf("the status is %d:\n%s", c.status, c)
	}
	c.want(c.status, parts...)
}
