package mpi

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const libraryVariable = "RTM_MPI_LIBRARY"

// Launched returns the rank and the number of ranks that mpirun or srun put in
// the environment. It loads nothing. If ok is false the process is alone, rank 0
// of 1, and needs no MPI; that includes a batch script and a one-task srun shell.
func Launched() (rank, size int, ok bool) {
	l, ok := findLauncher()
	return l.rank, l.size, ok
}

type launcher struct {
	rank, size int
	libraries  []string // the file names that its MPI may have, likeliest first
}

// findLauncher asks Slurm last, since mpirun inside an allocation inherits its variables.
func findLauncher() (launcher, bool) {
	const openMPI, mpich, intel, standard = "libmpi.so.40", "libmpich.so.12", "libmpi.so.12", "libmpi_abi.so.1"
	hydra := []string{mpich, intel, standard}
	if os.Getenv("I_MPI_HYDRA_UUID") != "" {
		hydra = []string{intel}
	}
	for _, kind := range []struct {
		rank, size string
		fewest     int
		libraries  []string
	}{
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", 1, []string{openMPI, standard}},
		{"PMI_RANK", "PMI_SIZE", 1, hydra},
		{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", 2, append([]string{openMPI}, hydra...)},
	} {
		rank, err := strconv.Atoi(os.Getenv(kind.rank))
		size, _ := strconv.Atoi(os.Getenv(kind.size))
		if err == nil && rank >= 0 && rank < size && size >= kind.fewest {
			return launcher{rank, size, kind.libraries}, true
		}
	}
	return launcher{size: 1}, false
}

// candidates lists what to give dlopen: the user's choice alone, or else the
// libraries installed with the launcher and then those on the loader's path.
func (l launcher) candidates() []string {
	if path := os.Getenv(libraryVariable); path != "" {
		return []string{path}
	}
	var paths []string
	if prefix, ok := launcherPrefix(); ok {
		for _, dir := range []string{"lib", "lib64", "lib/release"} {
			for _, name := range l.libraries {
				path := filepath.Join(prefix, dir, name)
				if _, err := os.Stat(path); err == nil {
					paths = append(paths, path)
				}
			}
		}
	}
	return append(paths, l.libraries...)
}

// launcherPrefix returns where the nearest ancestor that is part of an MPI is
// installed. A wrapper script or a profiler may stand between it and this process.
func launcherPrefix() (string, bool) {
	programs := []string{"orterun", "orted", "prte", "prterun", "prted", "hydra_pmi_proxy", "mpiexec.gforker"}
	for pid := os.Getppid(); pid > 0; pid = parentOf(pid) {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		if slices.Contains(programs, filepath.Base(program)) {
			return filepath.Dir(filepath.Dir(program)), true
		}
	}
	return "", false
}

// parentOf returns 0 if the parent is unknown.
func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := bytes.Cut(status, []byte("\nPPid:"))
	_, _ = fmt.Sscan(string(rest), &parent)
	return parent
}
