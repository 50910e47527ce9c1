package target

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestFind(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	file := filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "rtm", "targets.toml")
	if err := os.Mkdir(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	text := "version = 1\n[desk]\nkind = 'local'\n[centre]\nkind = 'slurm'\nmemory_per_node = '2GiB'\ntime_limit = '90m'\nprice_per_node_hour = 3\ngpus_per_node = 0"
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	got, err := Find("", "centre")
	if err != nil || got.MemoryPerNode != 2<<30 || got.TimeLimit.Duration != 90*time.Minute || got.SaveBefore.Duration != 5*time.Minute || got.Price != 3 {
		t.Errorf("got %+v, %v", got, err)
	}
	for name, want := range map[string]string{"center": `did you mean "centre"`, "": "has centre, desk"} {
		if _, err := Find(file, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("target %q gives %v, want %q", name, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const slurm = "[a]\nkind = 'slurm'\n"
	for text, want := range map[string]string{
		"":                                     "no target",
		"version = 2\n[a]\nnew = 1":            "version is 2",
		"kind = 'local'":                       "outside any target",
		"[a]\nkind = 'pbs'":                    `a.kind is "pbs"`,
		"[a]\nkind = 'local'\npartition = 'p'": `a.partition has no meaning for kind = "local"`,
		"[a]\nkind = 'hosts'":                  "a.hosts is missing",
		"[a]\nkind = 'hosts'\nhosts = ['n', 'n']":    "each host once",
		slurm + "partiton = 'p'":                     "did you mean partition?",
		slurm + "price = 1":                          "did you mean price_per_node_hour?",
		slurm + "nodes = 'two'":                      "a.nodes",
		slurm + "nodes = 0":                          "a.nodes is 0",
		slurm + "price_per_node_hour = nan":          "is NaN",
		slurm + "time_limit = 12":                    "with its unit",
		slurm + "time_limit = '5m'":                  "no time to work",
		slurm + "memory_per_node = '512'":            "with its unit",
		slurm + `account = "a\n#SBATCH -N9"`:         "one line",
		slurm + "ssh = '-oProxyCommand=x'":           "a.ssh is",
		slurm + "ssh = 'h'\nfolder = '~/rtm'":        "absolute path",
		slurm + "folder = '/rtm'":                    "a.ssh is missing",
		slurm + "binds = ['/opt']":                   "a.container is missing",
		slurm + "binary = '~/bin/rtm'":               "a.binary is",
		slurm + "container = 'rtm.sif'":              "a.container is",
		"[a]\nkind = 'local'\nlauncher = './mpirun'": "a.launcher is",
		slurm + "shared = true":                      "needs cores_per_node",
		slurm + "environment = { 'A;B' = '' }":       `has "A;B"`,
		slurm + "sbatch_options = ['-C', 'x']":       "one word",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestManualHasEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Target]())[1:] {
		if key := field.Tag.Get("toml"); !strings.Contains(string(manual), "`"+key+"`") {
			t.Errorf("the manual lacks %s", key)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version = 1\n[desk]\nkind = 'local'\nranks = 2\n[centre]\nkind = 'slurm'\nmemory_per_node = '2GiB'\ntime_limit = '90m'")
	f.Fuzz(func(t *testing.T, text string) {
		if all, err := parse(text); err == nil && len(all) == 0 {
			t.Error("there is neither a target nor an error")
		}
	})
}
