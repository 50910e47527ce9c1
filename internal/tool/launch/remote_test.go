package launch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rtm.example/rtm/internal/tool/launch/launchtest"
)

func TestOverSSH(t *testing.T) {
	t.Setenv("RTM_TEST_BINARY", longBinary(t))
	if !launchtest.Isolate(t) {
		return
	}
	launchtest.Slurm(t)
	s := newSite(t, binary(t), awkward+"\ndonn\xe9es", 4, 0.5)
	client := launchtest.SSH(t, s.dir)
	folder := filepath.Join(t.TempDir(), "there "+awkward)
	link := filepath.Join(t.TempDir(), `ssh's "config"`)
	s.check(os.Symlink(client, link))
	remote := fmt.Sprintf("ssh = 'root@login'\nssh_options = ['-F', %q]\nfolder = %q\n", link, folder)

	t.Run("slurm", func(t *testing.T) {
		s := s.in(t)
		name := s.must(s.submit(twoNodes + remote + openMPI)...)
		launchtest.Await(t, "the end", func() bool { return s.job().Last.Ended() })
		if log := s.must("jobs", "log", name); !strings.HasPrefix(log, "rtm: job") || s.read("out/image.sgy") != "" {
			t.Errorf("the image is here before it is fetched, or the log is\n%s", log)
		}
		s.must("jobs", "fetch", name)
		s.finished(2)
	})
	t.Run("a removed shot file stays out, and an old stack is replaced", func(t *testing.T) {
		s := s.in(t)
		s.check(os.Rename(s.path("shots/0's $x.sgy"), s.path("aside.sgy")))
		s.must("-config", "run.toml")
		s.shots, s.want = 2, s.image()
		s.check(os.Remove(s.path("out/image.sgy")))
		stale, notes := s.write("out/image.stack/rtm-manifest.99", "old"), s.write("out/image.stack/notes", "mine")
		s.must(s.submit(local+remote, "-set", "model.vp=vp [1].bin", "-discard-state", "-wait")...)
		s.finished(1)
		_, errStale := os.Stat(stale)
		if _, errNotes := os.Stat(notes); errStale == nil || errNotes != nil {
			t.Errorf("after the fetch, the old manifest gives %v and the user's file %v", errStale, errNotes)
		}
		s.must("stack", "-config", "run.toml", "out/image.stack")
		s.finished(1)
		s.check(os.Rename(s.path("aside.sgy"), s.path("shots/0's $x.sgy")))
	})
	t.Run("copies stay private, and nothing is destroyed", func(t *testing.T) { overSSHPrivately(s.in(t), local+remote, folder) })
	t.Run("an image with the same stem keeps its files", func(t *testing.T) {
		s := s.in(t)
		s.must("-config", "run.toml", "-set", "output.image=out/image.npy")
		s.must(s.submit(local+remote, "-wait")...)
		s.finished(1)
		if report := s.read("out/image.npy.report.json"); !strings.Contains(report, `"image.npy.png"`) {
			t.Errorf("the report of image.npy is %q", report)
		}
	})
	t.Run("hosts", func(t *testing.T) {
		s := s.in(t)
		keys := fmt.Sprintf("kind = 'hosts'\nhosts = ['n1', 'n2']\nlauncher = 'mpirun.openmpi'\nlauncher_options = ['--mca', 'plm_rsh_args', '-F %s']\n", client)
		s.must(s.submit(keys+remote+s.standIn(`echo "$NOTE on $(echo $SSH_CONNECTION | cut -d' ' -f3)"`)+openMPI+"NOTE = '$(a) b'", "-wait")...)
		s.finished(2)
		if log := s.read("out/image.job/log"); !strings.Contains(log, "$(a) b on 127.0.0.11") || !strings.Contains(log, "$(a) b on 127.0.0.12") {
			t.Errorf("the ranks did not each have a host and the environment:\n%s", log)
		}
	})
	t.Run("a refusal names its command", func(t *testing.T) {
		s := s.in(t)
		s.fails(s.submit(oneNode+strings.Replace(remote, "['-F'", "['-p', '23', '-F'", 1)), 2, "`ssh -p 23 -F ", "squeue", "Connection refused")
	})
}
