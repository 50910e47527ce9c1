package plan

import (
	"slices"

	"rtm.example/rtm/internal/image/stack"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/run/restart"
	"rtm.example/rtm/internal/sys/access"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/rtm/config"
)

// A namedPath is a path, with the name that messages give it. That is usually its key.
type namedPath struct{ name, path string }

// withoutUnset removes the empty paths, in place.
func withoutUnset(paths []namedPath) []namedPath {
	return slices.DeleteFunc(paths, func(p namedPath) bool { return p.path == "" })
}

// imagePaths returns the files of the image, of any gathers, and of their pictures.
func imagePaths(c config.Config) []namedPath {
	paths := []namedPath{
		{"output.image", c.Output.Image},
		{"the quick look beside output.image", c.Output.PicturePath()},
	}
	if g := c.GathersWanted(); g != nil {
		paths = append(paths,
			namedPath{"gathers.file", g.File},
			namedPath{"the picture beside gathers.file", g.PicturePath()})
	}
	return paths
}

// inputPaths returns the files from which a run's results are computed.
func inputPaths(c config.Config) []namedPath {
	paths := []namedPath{{"source.wavelet", c.Source.File()}}
	for key, given := range c.Model.Files() {
		for _, path := range volume.Files(given) {
			paths = append(paths, namedPath{key, path})
		}
	}
	for _, pattern := range c.Data.Files {
		matches, _ := atomicfile.Glob(pattern) // Indexing the shots gives a better error for a bad pattern.
		for _, path := range append(matches, pattern) {
			paths = append(paths, namedPath{"data.files", path})
		}
	}
	return withoutUnset(paths)
}

// InputPaths returns the paths of the model, the wavelet and the shot files.
func InputPaths(c config.Config) (paths []string) {
	for _, in := range inputPaths(c) {
		paths = append(paths, in.path)
	}
	return paths
}

// AllowedReaders returns who may read a task's results. They are those who may read all its inputs,
// including any saved shots that it resumes from.
func AllowedReaders(task Task, c config.Config) access.Limit {
	paths := InputPaths(c)
	switch task {
	case Migrate:
		paths = append(paths, stack.Folder{Dir: c.Output.WorkPath()}.Paths()...)
	case Model:
		paths = append(paths, restart.RecordsPath(c.Output.ShotsWorkPath()))
	case Preview:
		// A preview shows nothing of the saved shots' contents.
	}
	return access.OfSources(paths...)
}
