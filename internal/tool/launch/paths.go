package launch

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/rtm/config"
)

// A named is a path and the key that names it.
type named struct{ key, path string }

// paths are the files of a run.
type paths struct {
	inputs, outputs []named  // by keys that hold one path
	shots           []string // what data.files matches, in order
}

// pathsOf needs no list of keys: loading makes every path absolute, and no other text begins with a slash.
// The tables that describe the problem and the machine name inputs, and the rest outputs.
func pathsOf(c config.Config) (p paths) {
	walk("", reflect.ValueOf(c), func(key, path string) {
		table, _, _ := strings.Cut(key, ".")
		switch {
		case key == "compute.scratch": // a folder of the target's
		case slices.Contains([]string{"model", "data", "source", "compute"}, table):
			p.inputs = append(p.inputs, named{key, path})
		default:
			p.outputs = append(p.outputs, named{key, path})
		}
	})
	for _, pattern := range c.Data.Files {
		matches := []string{pattern}
		if !isFile(pattern) {
			matches, _ = atomicfile.Glob(pattern) // planning has checked it
		}
		p.shots = append(p.shots, slices.DeleteFunc(matches, func(path string) bool { return !isFile(path) })...)
	}
	return p
}

// walk visits each absolute path below v. A field without a key of its own, as in a Property, has its parent's.
func walk(key string, v reflect.Value, visit func(key, path string)) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.String:
		if filepath.IsAbs(v.String()) {
			visit(key, v.String())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if name := v.Type().Field(i).Tag.Get("toml"); name != "-" {
				walk(strings.Trim(key+"."+name, "."), v.Field(i), visit)
			}
		}
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// read returns every file that the run reads.
func (p paths) read() []string {
	files := slices.Clone(p.shots)
	for _, in := range p.inputs {
		files = append(files, volume.Files(in.path)...)
	}
	return files
}

// results returns what a finished run leaves, the image first.
func (p paths) results(c config.Config) []string {
	o := c.Output
	files := []string{o.Image, o.PicturePath(), o.ReportPath(), o.StackPath(), o.SnapshotPath()}
	if g := c.GathersWanted(); g != nil {
		files = append(files, g.File, g.PicturePath())
	}
	for _, out := range p.outputs {
		if !slices.Contains(files, out.path) && out.key != "output.work" && out.key != "output.shots" {
			files = append(files, out.path)
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

// folders returns the fewest folders that hold all the files, and the targets of those that are links.
func folders(files []string) []string {
	var all, outermost []string
	for _, file := range files {
		all = append(all, filepath.Dir(file), filepath.Dir(access.Resolve(file)))
	}
	slices.Sort(all)
	for _, folder := range slices.Compact(all) {
		if !slices.ContainsFunc(outermost, func(outer string) bool { return strings.HasPrefix(folder, outer+"/") }) {
			outermost = append(outermost, folder)
		}
	}
	return outermost
}
