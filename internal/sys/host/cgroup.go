package host

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// cgroups returns the folders of the control groups (cgroups) whose limits apply to this process:
// its own, and each visible ancestor. It searches both the version 1 hierarchy of a controller,
// such as "memory", and the single hierarchy of version 2. See cgroups(7).
func (s system) cgroups(controller string) []string {
	var dirs []string
	for line := range strings.Lines(s.text("proc/self/cgroup")) {
		// A line is "id:controllers:path". Version 2 lists no controllers.
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		controllers, group := fields[1], fields[2]
		switch {
		case controllers == "":
			dirs = append(dirs, s.ancestors(group, "cgroup2", "")...)
		case listContains(controllers, controller):
			dirs = append(dirs, s.ancestors(group, "cgroup", controller)...)
		}
	}
	return dirs
}

// ancestors returns the folders from a cgroup up to each mount point through which it is visible.
// A container may mount only its own branch of the hierarchy.
func (s system) ancestors(group, fileSystem, controller string) []string {
	var dirs []string
	for _, m := range s.mounts() {
		if m.fileSystem != fileSystem || controller != "" && !listContains(m.options, controller) {
			continue
		}
		below, err := filepath.Rel(m.root, group)
		if err != nil || !filepath.IsLocal(below) {
			continue
		}
		top := strings.TrimPrefix(m.point, "/")
		for ; below != "."; below = path.Dir(below) {
			dirs = append(dirs, path.Join(top, below))
		}
		dirs = append(dirs, top)
	}
	return dirs
}

// A mount shows the folder root of a file system at the mount point.
type mount struct{ root, point, fileSystem, options string }

// mounts parses /proc/self/mountinfo, whose lines have the form
//
//	id parent device root point ... - filesystem source options
func (s system) mounts() []mount {
	var mounts []mount
	for line := range strings.Lines(s.text("proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		place, kind := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(kind) < 3 {
			continue
		}
		m := mount{root: place[3], point: place[4], fileSystem: kind[0], options: kind[2]}
		mounts = append(mounts, m)
	}
	return mounts
}

// listContains reports whether a list that is separated by commas contains a name.
func listContains(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }
