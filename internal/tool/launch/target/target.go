// Package target reads targets.toml, which describes the places where a job can run.
package target

import (
	"errors"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// formatVersion is the version of the format of targets.toml. A file that gives none has version 1.
const formatVersion = 1

// These are the kinds of target.
const (
	Local = "local" // A local target is one machine. Several ranks on it start under mpirun.
	Hosts = "hosts" // A hosts target is a list of machines with a shared file system, under mpirun.
	Slurm = "slurm" // A slurm target is a cluster whose jobs are submitted with sbatch.
)

// A Target is one table of targets.toml; docs/commands.md explains each key.
// A key with a "for" tag applies only to the kinds that the tag lists. A count or a size of zero
// leaves the choice to package sizing.
type Target struct {
	Name string `toml:"-"`
	Kind string `toml:"kind"`

	// These keys say how to reach the target, and where rtm keeps its files there.
	SSH        string   `toml:"ssh"`
	SSHOptions []string `toml:"ssh_options"`
	Folder     string   `toml:"folder"`
	Binary     string   `toml:"binary"`

	// These keys say how much of the target a job takes.
	Hosts        []string `toml:"hosts" for:"hosts"`
	Nodes        int      `toml:"nodes" for:"hosts slurm"`
	MaxNodes     int      `toml:"max_nodes" for:"slurm"`
	Ranks        int      `toml:"ranks"`
	RanksPerNode int      `toml:"ranks_per_node"`

	// These keys describe the target's nodes.
	CoresPerNode   int     `toml:"cores_per_node"`
	GPUsPerNode    int     `toml:"gpus_per_node"`
	MemoryPerNode  Bytes   `toml:"memory_per_node"`
	MemoryPerGPU   Bytes   `toml:"memory_per_gpu"`
	ScratchPerNode Bytes   `toml:"scratch_per_node"`
	NodesPerSwitch int     `toml:"nodes_per_switch" for:"slurm"`
	Price          float64 `toml:"price_per_node_hour"`

	// These keys become options of sbatch and srun, and control requeueing.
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

	// These keys say how the script prepares the environment and starts the ranks.
	Launcher        string            `toml:"launcher" for:"local hosts"`
	LauncherOptions []string          `toml:"launcher_options"`
	Modules         []string          `toml:"modules"`
	Setup           []string          `toml:"setup"`
	Environment     map[string]string `toml:"environment"`

	// These keys run the ranks inside an Apptainer image.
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
func (d *Duration) UnmarshalTOML(value any) error {
	text, _ := value.(string)
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < time.Second {
		return errors.New(`write a second or more, with its unit, such as "90s", "5m" or "12h"`)
	}
	d.Duration = parsed
	return nil
}
