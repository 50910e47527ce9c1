package host

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// cgroups returns the folders whose limits bind this process: its own cgroup and each visible
// ancestor, in the version 1 hierarchy of that controller and in the version 2 hierarchy.
func (s system) cgroups(controller string) []string {
	var dirs []string
	for line := range strings.Lines(s.text("proc/self/cgroup")) {
		switch f := strings.SplitN(strings.TrimSpace(line), ":", 3); { // id:controllers:path
		case len(f) < 3:
		case f[1] == "":
			dirs = append(dirs, s.ancestors(f[2], "cgroup2", "")...)
		case listed(f[1], controller):
			dirs = append(dirs, s.ancestors(f[2], "cgroup", controller)...)
		}
	}
	return dirs
}

// ancestors returns the folders from a cgroup up to each mount point that shows it.
// A container may mount only its own branch of the hierarchy.
func (s system) ancestors(group, filesystem, controller string) []string {
	var dirs []string
	for line := range strings.Lines(s.text("proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount := strings.Fields(before) // id, parent, device, branch, mount point, ...
		kind := strings.Fields(after)   // filesystem, source, options
		if len(mount) < 5 || len(kind) < 3 || kind[0] != filesystem || controller != "" && !listed(kind[2], controller) {
			continue
		}
		below, err := filepath.Rel(mount[3], group)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		top := strings.TrimPrefix(mount[4], "/")
		for ; below != "."; below = path.Dir(below) {
			dirs = append(dirs, path.Join(top, below))
		}
		dirs = append(dirs, top)
	}
	return dirs
}

func listed(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }
