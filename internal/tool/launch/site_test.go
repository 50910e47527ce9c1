package launch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/tool/launch"
	"rtm.example/rtm/internal/tool/launch/launchtest"
	"rtm.example/rtm/rtm/result"
)

// awkward is a name that a shell, a glob, sbatch, rsync or Apptainer would each misread.
const awkward = `it's "a" $(echo $HOME) ` + "`id` [*]? %j #1;a,b:c"

// binary builds rtm for this test, unless RTM_TEST_BINARY names one.
func binary(t *testing.T) string {
	need.Program(t, "bash", "the package bash, to run jobs")
	need.Program(t, "setsid", "the package util-linux, to run jobs")
	if path := os.Getenv("RTM_TEST_BINARY"); path != "" {
		return path
	}
	path := filepath.Join(t.TempDir(), "rtm")
	launchtest.Run(t, "go", "build", "-buildvcs=false", "-ldflags=-s", "-o", path, "../../../cmd/rtm")
	return path
}

// A site is a user's folder, with a small survey and its image as migrated there by hand.
type site struct {
	*testing.T
	rtm, dir string
	shots    int
	want     []float32
}

const commonKeys = `
[source]
peak_frequency = 15
delay = 0.1
[compute]
device = "cpu"
threads = 1
[model]
shape = [100, 50]
spacing = [10, 10]
`

// newSite models shots in two files, and migrates them.
func newSite(t *testing.T, rtm, name string, shots int, seconds float64) *site {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := &site{T: t, rtm: rtm, dir: filepath.Join(t.TempDir(), name), shots: shots}
	s.check(os.Mkdir(s.dir, 0o777))
	s.write("vp [1].bin", strings.Repeat("\x00\x00\xfa\x44", 100*50)) // 2000 m/s
	for half := range 2 {
		s.write("model.toml", commonKeys+fmt.Sprintf(`vp = 2000
[survey]
sources = { first = [%d, 20], step = [10], count = [%d] }
receivers = { first = [0, 20], step = [20], count = [50] }
duration = %g
interval = 0.004
[output]
shots = "shots/%d's $x.sgy"
report = "model.json"`, 100+400*half, shots/2, seconds, half))
		s.must("model", "-config", "model.toml")
	}
	s.write("run.toml", commonKeys+`vp = "vp [1].bin"
[data]
files = ["shots/*.sgy"]
[output]
image = "out/image.sgy"
save_every = "0s"`)
	s.must("-config", "run.toml")
	s.want = s.image()
	s.check(os.RemoveAll(s.path("out")))
	return s
}

// in returns the site for a subtest, which begins without results.
func (s site) in(t *testing.T) *site {
	s.T = t
	s.check(os.RemoveAll(s.path("out")))
	return &s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string        { return filepath.Join(s.dir, name) }
func (s *site) write(name, text string) string { return launchtest.Write(s.T, s.dir, name, text) }

func (s *site) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

// run runs rtm in the site's folder.
func (s *site) run(arguments ...string) (stdout, stderr string, status int) {
	var out, log bytes.Buffer
	cmd := exec.CommandContext(s.Context(), s.rtm, arguments...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &out, &log
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}

func (s *site) must(arguments ...string) string {
	s.Helper()
	out, log, status := s.run(arguments...)
	if status != 0 {
		s.Fatalf("rtm %q exited with %d:\n%s", arguments, status, log)
	}
	return strings.TrimSpace(out)
}

// fails checks a command's status, and that it says each text.
func (s *site) fails(arguments []string, status int, texts ...string) {
	s.Helper()
	_, log, got := s.run(arguments...)
	for _, text := range texts {
		if got != status || !strings.Contains(log, text) {
			s.Fatalf("rtm %q exited with %d, want %d and %q:\n%s", arguments, got, status, text, log)
		}
	}
}

// submit writes a target, and returns the arguments that submit to it.
func (s *site) submit(keys string, more ...string) []string {
	s.write("targets.toml", "[t]\n"+keys)
	return append([]string{"submit", "-config", "run.toml", "-targets", "targets.toml", "-target", "t"}, more...)
}

func (s *site) job() launch.Job {
	var jobs []launch.Job
	s.check(json.Unmarshal([]byte(s.must("jobs", "show", "image", "-json")), &jobs))
	return jobs[0]
}

func (s *site) awaitLog(text string, times int) {
	s.Helper()
	defer func() {
		if s.Failed() {
			s.Log(s.read("out/image.job/log"))
		}
	}()
	launchtest.Await(s.T, text, func() bool { return strings.Count(s.read("out/image.job/log"), text) >= times })
}

func (s *site) image() []float32 {
	d, err := volume.Describe(volume.Source{Key: "image", Path: s.path("out/image.sgy")})
	s.check(err)
	v, err := volume.Open(d)
	s.check(err)
	defer v.Close()
	block := grid.NewBlock(d.Grid.Box())
	s.check(v.Read(block))
	return block.Data
}

// finished checks that the image is the one made by hand, from every shot once, on that many ranks.
func (s *site) finished(ranks int) (r result.Report) {
	s.Helper()
	s.check(json.Unmarshal([]byte(s.read("out/image.report.json")), &r))
	if r.Ranks != ranks || r.ShotsMigrated+r.ShotsResumed != s.shots {
		s.Errorf("%d ranks migrated %d shots and resumed %d, want %d ranks and %d shots", r.Ranks, r.ShotsMigrated, r.ShotsResumed, ranks, s.shots)
	}
	var difference, norm float64
	for i, v := range s.image() {
		difference, norm = math.Hypot(difference, float64(v-s.want[i])), math.Hypot(norm, float64(s.want[i]))
	}
	if !(difference < 1e-4*norm) {
		s.Errorf("the image differs by %g from the one made by hand, of norm %g", difference, norm)
	}
	return r
}

// standIn returns the key for a binary that runs these lines of bash first, and then rtm.
func (s *site) standIn(lines string) string {
	return fmt.Sprintf("binary = %q\n", launchtest.Write(s.T, s.TempDir(), "rtm", fmt.Sprintf("#!/bin/bash\n%s\nexec %s \"$@\"\n", lines, s.rtm)))
}

// idle is for a stand-in that works without end, and stops on request.
const idle = `trap 'exit 75' USR1; echo "rtm: idling"; while sleep 0.1 || true; do :; done`

// openMPI is the end of a target whose Open MPI runs as root, on more ranks than cores and without shared memory.
const openMPI = `
[t.environment]
OMPI_ALLOW_RUN_AS_ROOT = "1"
OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = "1"
OMPI_MCA_mpi_yield_when_idle = "1"
OMPI_MCA_pml = "ob1"
OMPI_MCA_btl = "self,tcp"
HWLOC_COMPONENTS = "-opencl"
`
