package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/perf/trace"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/rtm/config"
)

// A file is a path and the key that names it.
type file struct{ key, path string }

func images(c config.Config) []file {
	files := []file{{"output.image", c.Output.Image}, {"the quick look beside output.image", c.Output.PicturePath()}}
	if g := c.GathersWanted(); g != nil {
		files = append(files, file{"gathers.file", g.File}, file{"the picture beside gathers.file", g.PicturePath()})
	}
	return files
}

func traces(o config.Output) []file {
	if o.Trace == "" {
		return nil
	}
	return []file{{"output.trace", o.Trace}}
}

// checkOutputs refuses an output that is also an input or another output, or that cannot be created.
func checkOutputs(task Task, c config.Config) error {
	o := c.Output
	report := file{"output.report", o.ReportPath()}
	if task == Model {
		if o.Shots == "" {
			return errors.New(`output.shots is missing; name the file for the modelled shots, such as "shots.sgy"`)
		}
		work := file{"the folder of saved shots beside output.shots", o.ShotsWorkPath()}
		if err := checkFiles(c, []file{{"output.shots", o.Shots}, report}, append(traces(o), work)); err != nil {
			return err
		}
		return checkTrace(o)
	}
	folders := []file{{"output.work", o.WorkPath()}}
	if o.StackPath() != "" {
		folders = append(folders, file{"output.stack", o.StackPath()})
	}
	views := viewsOf(o)
	if err := views.checkApart(c); err != nil {
		return err
	}
	folders = append(folders, views.folders()...)
	if err := checkFiles(c, append(images(c), report), append(folders, traces(o)...)); err != nil {
		return err
	}
	if err := checkTrace(o); err != nil {
		return err
	}
	return restart.CheckTarget(o.StackPath())
}

// checkTrace refuses an earlier trace that cannot be moved aside.
func checkTrace(o config.Output) error {
	if o.Trace == "" {
		return nil
	}
	for _, name := range trace.Files(o.Trace) {
		if err := atomicfile.CheckReplaceable(filepath.Join(o.Trace, name)); err != nil {
			return fmt.Errorf("output.trace: %w", err)
		}
	}
	return nil
}

// inputs returns the files from which a run's results are computed.
func inputs(c config.Config) []file {
	files := []file{{"source.wavelet", c.Source.File()}}
	for key, path := range c.Model.Files() {
		for _, path := range volume.Files(path) {
			files = append(files, file{key, path})
		}
	}
	for _, pattern := range c.Data.Files {
		matches, _ := atomicfile.Glob(pattern) // indexing explains a bad pattern
		for _, path := range append(matches, pattern) {
			files = append(files, file{"data.files", path})
		}
	}
	return files
}

// InputPaths returns the paths of the model, the wavelet and the shot files.
func InputPaths(c config.Config) (paths []string) {
	for _, in := range inputs(c) {
		if in.path != "" {
			paths = append(paths, in.path)
		}
	}
	return paths
}

// AllowedReaders returns who may read a task's results: those who may read its inputs, and any saved shots that it resumes from.
func AllowedReaders(task Task, c config.Config) access.Limit {
	paths := InputPaths(c)
	switch task {
	case Migrate:
		paths = append(paths, stack.Folder{Dir: c.Output.WorkPath()}.Paths()...)
	case Model:
		paths = append(paths, restart.RecordsPath(c.Output.ShotsWorkPath()))
	case Preview:
	}
	return access.OfSources(paths...)
}

// CheckImageOutputs is the check of the outputs for a command that writes only the image and its picture.
func CheckImageOutputs(c config.Config) error { return checkFiles(c, images(c), nil) }

// CheckPlot is the check for a picture of the plan, which must not replace the image's either.
func CheckPlot(c config.Config, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	return checkFiles(c, append(images(c), file{"-plot", path}), nil)
}

func checkFiles(c config.Config, files, folders []file) error {
	taken := append([]file{{"the configuration", c.File}, {"compute.topology", c.Compute.Topology}}, inputs(c)...)
	for _, pattern := range c.Data.Files {
		for _, out := range files {
			if matched, _ := filepath.Match(pattern, out.path); matched {
				return fmt.Errorf("%s: %s matches data.files, %s, so it is an input too; choose another name or folder", out.key, out.path, pattern)
			}
		}
	}
	for _, in := range taken { // rtm submit copies the whole folder back
		if dir := c.Output.Trace; dir != "" && strings.HasPrefix(in.path, filepath.Clean(dir)+"/") {
			return fmt.Errorf("output.trace: %s holds %s, %s; give the trace a folder of its own", dir, in.key, in.path)
		}
	}
	for i, out := range append(files, folders...) {
		for _, other := range taken {
			if same(out.path, other.path) {
				return fmt.Errorf("%s: %s is also %s, and would be overwritten; choose another name", out.key, out.path, other.key)
			}
			if strings.HasPrefix(out.path, other.path+"/") && (other.key != "output.work" || out.key == "output.trace") && other.path != "" {
				return fmt.Errorf("%s: %s lies inside %s, %s; choose another folder", out.key, out.path, other.key, other.path)
			}
		}
		taken = append(taken, out)
		check := atomicfile.Check
		if i >= len(files) {
			check = atomicfile.CheckFolder
		}
		if err := check(out.path); err != nil {
			return fmt.Errorf("%s: %w", out.key, err)
		}
	}
	return nil
}

// same reports whether two paths lead to one file, which need not exist yet.
func same(a, b string) bool {
	if b == "" {
		return false
	}
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	if errX == nil || errY == nil {
		return os.SameFile(x, y)
	}
	return access.Resolve(a) == access.Resolve(b)
}

// OutputGrid returns the grid on which a stack on g is written, if the image's format can hold it.
func OutputGrid(g grid.Grid, o config.Output) (_ grid.Grid, err error) {
	if len(o.Spacing) > 0 {
		if g, err = respace(g, o.Spacing, "output.spacing"); err != nil {
			return g, err
		}
	}
	return g, volume.CheckWritable(o.Image, g)
}
