package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"rtm.example/rtm/internal/testutil/need"
)

const longestJob = 9 * time.Minute // so that a hung job is cleaned up before go test gives up

// writeScripts writes "enter HOST PROGRAM ARGS...", and a stand-in for ssh built on it.
func (c *Cluster) writeScripts(hostsFile string) {
	enter := c.write("enter", fmt.Sprintf(`#!/bin/sh
exec ip netns exec "%s$1" unshare --uts sh -c 'hostname "$1" && mount --bind "$0" /etc/hosts && shift && exec "$@"' '%s' "$@"
`, c.prefix, hostsFile))
	c.write("agent", fmt.Sprintf(`#!/bin/sh
host=$1
shift
exec '%s' "$host" sh -c "$*"
`, enter))
}

// Command returns Open MPI's mpirun, on the first of the hosts, that deals the ranks to them in turn:
// rank r runs on hosts[r mod len(hosts)], bound to no core. Every rank sees the command's Env;
// append to it rather than replacing it.
func (c *Cluster) Command(hosts []string, ranks int, program string, args ...string) *exec.Cmd {
	agent, list := filepath.Join(c.dir, "agent"), strings.Join(hosts, ",")
	launcher := []string{"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--map-by", "node", "--bind-to", "none", "-H", list,
		"--mca", "plm_rsh_agent", agent, "--mca", "plm_rsh_no_tree_spawn", "1", "--mca", "oob_tcp_if_include", "eth1",
		"--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "eth0", "--mca", "mpi_yield_when_idle", "1"}
	need.Have(c.t, installed(launcher[0]), "the package openmpi-bin")
	ctx, cancel := context.WithTimeout(c.t.Context(), longestJob)
	c.t.Cleanup(cancel)
	words := slices.Concat(hosts[:1], launcher, []string{"-np", strconv.Itoa(ranks), program}, args)
	cmd := exec.CommandContext(ctx, filepath.Join(c.dir, "enter"), words...)
	cmd.Env = append(os.Environ(), "HWLOC_COMPONENTS=-opencl")
	cmd.WaitDelay = time.Second
	return cmd
}
