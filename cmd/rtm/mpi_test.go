package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"rtm.example/rtm/internal/testutil/mpitest"
	"rtm.example/rtm/internal/testutil/need"
	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/rtm/result"
)

const (
	whole  = "compute.ranks_per_shot=1"
	halved = "compute.ranks_per_shot=2"
)

func report(t testing.TB, j rtmtest.Job) (r result.Report) {
	t.Helper()
	text, err := os.ReadFile(j.Path("image.report.json"))
	rtmtest.Must(t, err)
	rtmtest.Must(t, json.Unmarshal(text, &r))
	return r
}

func TestEveryLauncherGivesTheImageOfOneRank(t *testing.T) {
	j := rtmtest.New(t, 2, rtmtest.Line(3)...)
	want, _ := j.Migrate(1)
	mpitest.Each(t, mpitest.All(), func(t *testing.T, l mpitest.Launcher) {
		for perShot, set := range map[int]string{1: whole, 2: halved} {
			rtmtest.Must(t, os.Remove(j.Path("image.npy")))
			start(t, j, l.Command(t, 2, "rtm", arguments(set)...)).want(0, "rtm: grid:", "3 of 3 shots done", "rtm: wrote")
			rtmtest.WantSame(t, j.Image(), want, rtmtest.Rounding)
			if r := report(t, j); r.Ranks != 2 || r.RanksPerShot != perShot || r.MPI == "" || (r.Border != nil) != (perShot > 1) {
				t.Errorf("with %s the report is %+v", set, r)
			}
		}
	})
}

func TestAnErrorIsPrintedOnceAndEndsAllRanks(t *testing.T) {
	shots := rtmtest.Line(2)
	mpitest.Each(t, mpitest.All(), func(t *testing.T, l mpitest.Launcher) {
		for _, c := range []struct {
			args   []string
			status int
			want   string
			long   bool
		}{
			{arguments(halved), statusInput, "does not divide the 3 ranks", false},
			{arguments(whole), statusFailed, "shot 2 failed", true},
			{arguments("model.vp=absent.npy"), statusInput, "no such file", true},
			{arguments("source.dealy=0"), statusInput, "source.delay", true},
			{[]string{"plam"}, statusInput, "not a command", true},
		} {
			t.Run(c.want, func(t *testing.T) {
				if c.long {
					rtmtest.Long(t)
				}
				t.Parallel() // a launcher idles for seconds after a rank fails
				j := rtmtest.New(t, 2, shots[0], shots[1].Scaled(math.NaN()))
				start(t, j, l.Command(t, 3, "rtm", c.args...)).want(c.status, "rtm: error:", c.want)
			})
		}
	})
}

// tracked starts ranks that leave their process ids in pid.RANK. The script gets
// the rank in $rank, and as "$@" the command that records the id and becomes rtm.
func tracked(t *testing.T, j rtmtest.Job, l mpitest.Launcher, ranks int, script string, sets ...string) *child {
	words := []string{"-c", `export rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; ` + script, "sh", "sh", "-c", `echo $$ > pid.$rank; exec rtm "$@"`, "sh"}
	return start(t, j, l.Command(t, ranks, "sh", append(words, arguments(sets...)...)...))
}

// number returns what a rank wrote to a file such as pid.0.
func number(t *testing.T, j rtmtest.Job, name string, rank int) int {
	t.Helper()
	text, err := os.ReadFile(j.Path(fmt.Sprint(name, ".", rank)))
	rtmtest.Must(t, err)
	n, err := strconv.Atoi(strings.TrimSpace(string(text)))
	rtmtest.Must(t, err)
	return n
}

// rankProcess returns a handle that can never reach a later process with the same id.
func rankProcess(t *testing.T, j rtmtest.Job, rank int) *os.Process {
	p, err := os.FindProcess(number(t, j, "pid", rank))
	rtmtest.Must(t, err)
	t.Cleanup(func() { _ = p.Kill() }) // it has normally ended
	return p
}

func TestSIGUSR1ToOneRankStopsAllAfterTheCommit(t *testing.T) {
	mpitest.Each(t, mpitest.System(), func(t *testing.T, l mpitest.Launcher) {
		for _, c := range []struct {
			set           string
			ranks, target int
		}{{halved, 2, 1}, {halved, 2, 0}, {whole, 3, 2}, {whole, 3, 0}} {
			t.Run(fmt.Sprint(c), func(t *testing.T) {
				if c.target != 1 {
					rtmtest.Long(t)
				}
				j := endless(t)
				const script = `"$@"; echo $? > status.$rank; cat image.work/rtm-manifest.* | cksum | cut -d' ' -f1 > state.$rank`
				job := tracked(t, j, l, c.ranks, script, c.set, "output.save_every=0s")
				job.untilSaved(j, 1)
				rtmtest.Must(t, rankProcess(t, j, c.target).Signal(syscall.SIGUSR1))
				<-job.ended
				job.want(0, fmt.Sprintf("stopped with %d of", len(saved(j))))
				for rank := range c.ranks {
					if status := number(t, j, "status", rank); status != statusStopped || number(t, j, "state", rank) != number(t, j, "state", 0) {
						t.Errorf("rank %d exited with %d, or before the last commit", rank, status)
					}
				}
				wantResumable(t, j, func(args []string) *child { return start(t, j, alone(t, args...)) })
			})
		}
	})
}

func TestAStalledRankIsNamedAndEndsTheJob(t *testing.T) {
	rtmtest.Long(t)
	mpitest.Each(t, mpitest.System(), func(t *testing.T, l mpitest.Launcher) {
		for _, c := range []struct {
			set, fault string
			rank       int
			want       string
		}{
			{halved, "stop", 1, "rtm: error: rank 1 on host"},
			{whole, "stop", 0, "rtm: error: rank 0 on host"},
			{whole, "read", 0, `phase "reading the traces of shot 50"`},
		} {
			t.Run(fmt.Sprint(c.set, " ", c.fault, c.rank), func(t *testing.T) {
				t.Parallel()
				j := endless(t)
				job := tracked(t, j, l, 2, `exec "$@"`, c.set, "output.save_every=0s", "compute.timeout=3s")
				job.untilSaved(j, 1)
				if c.fault == "stop" {
					rtmtest.Must(t, rankProcess(t, j, c.rank).Signal(syscall.SIGSTOP))
				} else {
					blockReads(t, j, "shots/050.sgy")
				}
				job.wantFailure("rtm: error:", c.want)
				if len(saved(j)) >= 998 {
					t.Error("the stall was found only once the other rank had run out of shots")
				}
			})
		}
	})
}

func TestKilledJobsResumeToTheUninterruptedImage(t *testing.T) {
	rtmtest.Long(t)
	mpitest.Each(t, mpitest.System(), func(t *testing.T, l mpitest.Launcher) {
		for seed := range uint64(10) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(seed, uint64(len(l.Name))))
				ranks, set, script := 2+random.IntN(2), whole, `exec "$@"`
				if seed%3 == 2 {
					ranks, set = 2, halved
				}
				if seed == 0 {
					_, err := exec.LookPath("strace")
					need.Have(t, err == nil, "the package strace, to slow one rank's saves")
					script = `[ $rank = 1 ] && set -- strace -f --seccomp-bpf -o strace.log -e trace=fsync -e inject=fsync:delay_enter=200000 "$@"; exec "$@"`
				}
				j := endless(t)
				job := tracked(t, j, l, ranks, script, set, "output.save_every=0s")
				job.untilSaved(j, 1+random.IntN(4))
				time.Sleep(time.Duration(random.IntN(100_000)) * time.Microsecond)
				processes := make([]*os.Process, ranks)
				for rank := range processes {
					processes[rank] = rankProcess(t, j, rank)
				}
				rtmtest.Must(t, processes[random.IntN(ranks)].Kill())
				job.wantFailure()
				for _, p := range processes {
					_ = p.Kill() // as a batch system does with those that the launcher leaves
				}
				wantResumable(t, j, func(args []string) *child { return start(t, j, l.Command(t, 1+random.IntN(3), "rtm", args...)) })
			})
		}
	})
}
