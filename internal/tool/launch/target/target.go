// Package target reads targets.toml, which describes the places where a job can run.
package target

import (
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Version is the version of the format. A file that gives none has version 1.
const Version = 1

// The kinds of target.
const (
	Local = "local" // one machine, under mpirun
	Hosts = "hosts" // a list of machines that share their files, under mpirun
	Slurm = "slurm"
)

// A Target is one table of targets.toml; docs/commands.md explains each key.
// A key with a "for" tag belongs to those kinds alone. A zero leaves the choice to sizing.
type Target struct {
	Name string `toml:"-"`
	Kind string `toml:"kind"`

	SSH        string   `toml:"ssh"`
	SSHOptions []string `toml:"ssh_options"`
	Folder     string   `toml:"folder"`
	Binary     string   `toml:"binary"`

	Hosts        []string `toml:"hosts" for:"hosts"`
	Nodes        int      `toml:"nodes" for:"hosts slurm"`
	MaxNodes     int      `toml:"max_nodes" for:"slurm"`
	Ranks        int      `toml:"ranks"`
	RanksPerNode int      `toml:"ranks_per_node"`

	CoresPerNode   int     `toml:"cores_per_node"`
	GPUsPerNode    int     `toml:"gpus_per_node"`
	MemoryPerNode  Bytes   `toml:"memory_per_node"`
	MemoryPerGPU   Bytes   `toml:"memory_per_gpu"`
	ScratchPerNode Bytes   `toml:"scratch_per_node"`
	NodesPerSwitch int     `toml:"nodes_per_switch" for:"slurm"`
	Price          float64 `toml:"price_per_node_hour"`

	Partition     string   `toml:"partition" for:"slurm"`
	Account       string   `toml:"account" for:"slurm"`
	QOS           string   `toml:"qos" for:"slurm"`
	Constraint    string   `toml:"constraint" for:"slurm"`
	Shared        bool     `toml:"shared" for:"slurm"`
	TimeLimit     Duration `toml:"time_limit" for:"slurm"`
	SaveBefore    Duration `toml:"save_before" for:"slurm"`
	GiveUpAfter   int      `toml:"give_up_after" for:"slurm"`
	MPI           string   `toml:"mpi" for:"slurm"`
	SbatchOptions []string `toml:"sbatch_options" for:"slurm"`

	Launcher        string            `toml:"launcher" for:"local hosts"`
	LauncherOptions []string          `toml:"launcher_options"`
	Modules         []string          `toml:"modules"`
	Setup           []string          `toml:"setup"`
	Environment     map[string]string `toml:"environment"`

	Container        string   `toml:"container"`
	Binds            []string `toml:"binds"`
	ContainerOptions []string `toml:"container_options"`
}

func defaults(name string) Target {
	return Target{
		Name: name, Launcher: "mpirun", MaxNodes: 1024, GiveUpAfter: 3,
		TimeLimit: Duration{24 * time.Hour}, SaveBefore: Duration{5 * time.Minute},
	}
}

// Bytes is an amount of memory or disk, written like "512GiB".
type Bytes int

// UnmarshalTOML refuses a bare number, whose unit would be a guess.
func (b *Bytes) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1<<20 || n > 1<<56 || strings.Contains(text, ",") {
		return errors.New(`write a size with its unit, such as "512GiB"`)
	}
	*b = Bytes(n)
	return nil
}

// A Duration is written like "90m" or "12h".
type Duration struct{ time.Duration }

// UnmarshalTOML refuses a bare number, whose unit would be a guess.
func (d *Duration) UnmarshalTOML(value any) (err error) {
	text, _ := value.(string)
	if d.Duration, err = time.ParseDuration(text); err != nil || d.Duration < time.Second {
		return errors.New(`write a second or more, with its unit, such as "90s", "5m" or "12h"`)
	}
	return nil
}
