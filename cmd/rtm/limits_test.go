//go:build !race

package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/internal/testutil/deadline"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
)

// underUlimit returns a command that runs rtm under a limit such as "-v 4000000", in KiB.
func underUlimit(t *testing.T, limit string, args ...string) *exec.Cmd {
	allowed := exec.Command("sh", "-c", "ulimit "+limit).Run() == nil
	need.Have(t, allowed, "a hard limit that allows ulimit "+limit)
	script := "ulimit " + limit + ` && exec rtm "$@"`
	return exec.CommandContext(deadline.Context(t), "sh", append([]string{"-c", script, "sh"}, args...)...)
}

func TestTheWrongFileIsRefusedWithoutBeingRead(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	huge := []string{"huge", "trace/rank-00000.trace", "stack/rtm-manifest.1", "state/rtm/jobs/huge.json"}
	for _, name := range huge {
		path := filepath.Join(j.Dir, name)
		rtmtest.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		rtmtest.Must(t, os.WriteFile(path, nil, 0o666))
		rtmtest.Must(t, os.Truncate(path, 8<<30))
	}
	rtmtest.Must(t, syscall.Mkfifo(filepath.Join(j.Dir, "fifo"), 0o666))
	t.Setenv("XDG_STATE_HOME", filepath.Join(j.Dir, "state"))
	refused := func(line, words string) {
		t.Helper()
		start(t, j, underUlimit(t, "-v 4000000", strings.Fields(line)...)).want(statusInput, words)
	}
	for _, line := range []string{
		"plan -config %s",
		"report %s",
		"submit -config run.toml -dry-run -targets %s",
		"plan -config run.toml -set compute.device=cpu -set compute.topology=%s",
		"plan -config run.toml -set compute.device=cpu -set source.wavelet=%s",
		"plan -config run.toml -set compute.device=cpu -set model.surface=%s",
	} {
		for file, words := range map[string]string{"huge": "over the limit", "/dev/zero": "device", "fifo": "pipe"} {
			refused(fmt.Sprintf(line, file), words)
		}
	}
	refused("report -trace trace", "over the limit")
	refused("stack -config run.toml stack", "over the limit")
	refused("jobs show huge", "over the limit")
}

func TestHugeCountsAreRefused(t *testing.T) {
	j := rtmtest.New(t, 2)
	j.WriteFile("run.toml", []byte(`
model = { vp = 2000, shape = [201, 101], spacing = [10, 10] }
source.peak_frequency = 10
compute.device = "cpu"

[survey]
sources = { first = [10, 10], step = [0.001], count = [1] }
receivers = { first = [10, 10], step = [20], count = [2] }
duration = 0.5
interval = 0.004
`))
	for line, words := range map[string]string{
		"plan -config run.toml -set survey.sources.count=[1000001]":  "at most 1000000 points",
		"plan -config run.toml -set survey.sources.count=[1000000]":  "planning 1000000 shots needs",
		"plan -config run.toml -ranks 1000000":                       "planning for 1000000 ranks needs",
		"plan -config run.toml -set compute.threads=5000":            "at most 1024",
		"plan -config run.toml -set compute.threads=1000":            "stacks of 1,000 threads",
		"bench -threads 5000":                                        "from 1 to 1024",
		"tune -threads 5000":                                         "from 1 to 1024",
		"bench -device cpu -threads 1000":                            "stacks of 1000 threads",
		"bench -steps 1000001":                                       "from 1 to 1000000",
		"bench -device cpu -shape 524288,524288,524288 -physics tti": "EiB of memory",
	} {
		start(t, j, underUlimit(t, "-d 600000", strings.Fields(line)...)).want(statusInput, words)
	}
}

func TestATraceOrColumnOfGigabytesIsRefused(t *testing.T) {
	const samples, headers = 1 << 30, 3600 + 240
	file := make([]byte, headers)
	binary.BigEndian.PutUint16(file[3216:], 4000) // the interval
	binary.BigEndian.PutUint16(file[3224:], 5)    // IEEE floats
	binary.BigEndian.PutUint32(file[3268:], samples)
	file[3500] = 2 // the revision
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	j.WriteFile("long.sgy", file)
	rtmtest.Must(t, os.Truncate(filepath.Join(j.Dir, "long.sgy"), headers+4*samples))
	for words, sets := range map[string][]string{
		"samples in a trace":          {"data.files=long.sgy"},
		"1073741824 samples in depth": {"model.vp=long.sgy"},
		"10000001 samples in depth":   {"model.vp=2000", "model.shape=[2, 10000001]", "model.spacing=[1, 1]"},
	} {
		start(t, j, underUlimit(t, "-v 4000000", arguments(sets...)...)).want(statusInput, words)
	}
}

// The 16-bit snapshots of this shot take more than either limit leaves, so the run ends only if it takes another way.
func TestARunFitsUnderUlimit(t *testing.T) {
	rtmtest.Long(t)
	j := rtmtest.New(t, 2)
	const common = `
model = { vp = 2000, shape = [1401, 401], spacing = [10, 10] }
source.peak_frequency = 20
compute = { device = "cpu", threads = 2, active_regions = false }
`
	j.WriteFile("run.toml", []byte(common+`data = { files = ["long.sgy"], mute = [] }`))
	j.WriteFile("model.toml", []byte(common+`output.shots = "long.sgy"

[survey]
sources = { first = [7000, 10], step = [0], count = [1] }
receivers = { first = [10, 10], step = [150], count = [90] }
duration = 3.5
interval = 0.004
`))
	start(t, j, alone(t, "model", "-config", "model.toml")).want(0)
	for _, limit := range []string{"-v 2000000", "-d 550000"} {
		start(t, j, underUlimit(t, limit, "-config", "run.toml")).want(0)
	}
}

func TestTheMostThreadsWork(t *testing.T) {
	const withOtherTests = 1024 + 512
	_, err := host.FitThreads(withOtherTests, 1, 1)
	need.Have(t, err == nil, fmt.Sprintf("a higher limit on threads (the number wanted %v)", err))
	j := rtmtest.New(t, 2, rtmtest.Line(1)...)
	start(t, j, alone(t, arguments("compute.threads=1024")...)).want(0, "1,024 threads")
}
