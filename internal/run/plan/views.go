package plan

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/grid"
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/internal/model/volume"
	"rtm.example/rtm/internal/shot"
	"rtm.example/rtm/internal/sys/atomicfile"
	"rtm.example/rtm/internal/sys/host"
	"rtm.example/rtm/rtm/config"
)

// ShotOutputs are the files that show single shots: each one's image, and snapshots of its wavefields.
type ShotOutputs struct {
	ImageDir, SnapshotDir string    // folders, or "" for none
	SnapshotTimes         []float64 // of the snapshots, s
	Extension             string
}

func viewsOf(o config.Output) ShotOutputs {
	return ShotOutputs{o.ShotImages, o.SnapshotPath(), o.Snapshots, filepath.Ext(o.Image)}
}

// folders returns those that are wanted.
func (v ShotOutputs) folders() []file {
	all := []file{{"output.shot_images", v.ImageDir}, {"the folder of output.snapshots", v.SnapshotDir}}
	return slices.DeleteFunc(all, func(f file) bool { return f.path == "" })
}

// Wanted reports whether there are any.
func (v ShotOutputs) Wanted() bool { return v.ImageDir != "" || v.SnapshotDir != "" }

// checkApart refuses a folder that holds other files of the run, which a view could replace, or whose views would be read as shots.
func (v ShotOutputs) checkApart(c config.Config) error {
	others := map[string]string{"source.wavelet": c.Source.File(), "output.image": c.Output.Image}
	for key, path := range c.Model.Files() {
		others[key] = path
	}
	for _, f := range v.folders() {
		for _, pattern := range c.Data.Files {
			if matched, _ := filepath.Match(filepath.Dir(pattern), f.path); matched || same(filepath.Dir(pattern), f.path) {
				return fmt.Errorf("%s, %s, is where data.files, %s, looks for shots; choose a folder of its own", f.key, f.path, pattern)
			}
		}
		for key, path := range others {
			if strings.HasPrefix(filepath.Base(path), "shot-") && same(filepath.Dir(path), f.path) {
				return fmt.Errorf("%s, %s, holds %s, %s, which could be overwritten; choose a folder of its own", f.key, f.path, key, path)
			}
		}
		if strings.HasPrefix(f.path, c.Output.WorkPath()+"/") {
			return fmt.Errorf("%s, %s, lies inside output.work, which the run renames or removes; choose another folder", f.key, f.path)
		}
	}
	return nil
}

// ShotOutputGrid returns the cells in the views of a shot, and their grid. It starts at the top of the model, since SEG-Y cannot
// hold every first depth. A format that holds no position gets the whole grid, so that its views can be laid over the image.
func (p *Plan) ShotOutputGrid(s shot.Spec) (grid.Box, grid.Grid) {
	g := p.Scheme.Grid
	box := g.Box()
	if slices.Contains([]string{".sgy", ".segy", ".su", ".rsf", ".hh"}, strings.ToLower(p.ShotOutputs.Extension)) {
		box = s.Imaging.Window.Slab(grid.Z, 0, s.Imaging.Window.Max[grid.Z]).Grow(grid.Index{1, 1, 1}).Intersect(box) // never a single sample wide
	}
	g.Shape, g.Frame.Origin = box.Size(), g.Frame.Map(g.Position(box.Min))
	return box, g
}

// ShotOutputName returns how the names of a shot's views begin. Shots that share a number are told apart by their sources.
func (p *Plan) ShotOutputName(i int) string {
	shots := p.Survey.Shots
	s := shots[i]
	name := fmt.Sprintf("shot-%06d", s.Number)
	if i > 0 && shots[i-1].Number == s.Number || i+1 < len(shots) && shots[i+1].Number == s.Number {
		name += fmt.Sprintf("-at-%.2f_%.2f_%.2f", s.MapSource[grid.X], s.MapSource[grid.Y], s.MapSource[grid.Z])
	}
	return name
}

// FoldersWithShotOutputs returns the views' folders that already hold some of the survey's shots.
func (p *Plan) FoldersWithShotOutputs() (dirs []string) {
	for _, f := range p.ShotOutputs.folders() {
		if len(p.viewsIn(f.path)) > 0 {
			dirs = append(dirs, f.path)
		}
	}
	return dirs
}

// viewsIn returns the files in a folder that are named like the views of the survey's shots.
func (p *Plan) viewsIn(dir string) (paths []string) {
	stems := map[string]bool{}
	for i := range p.Survey.Shots {
		stems[p.ShotOutputName(i)] = true
	}
	entries, _ := os.ReadDir(dir) // the folder need not exist yet
	for _, e := range entries {
		extension := filepath.Ext(e.Name())
		stem := strings.TrimSuffix(e.Name(), extension)
		stem, _, _ = strings.Cut(stem, "-source-")
		stem, _, _ = strings.Cut(stem, "-receiver-")
		if stems[stem] && (extension == p.ShotOutputs.Extension || extension == ".png") {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// SnapshotsToWrite returns the frames of a shot that are nearest to output.snapshots, for the times that it lasts.
func (p *Plan) SnapshotsToWrite(s shot.Spec) (frames []int) {
	film := s.Snapshots()
	for _, t := range p.ShotOutputs.SnapshotTimes {
		if k := (t - s.Clock.Start) / (float64(film.Every) * s.Clock.Step); k < float64(film.Count+1) {
			frames = append(frames, min(max(int(math.Round(k)), 1), film.Count))
		}
	}
	slices.Sort(frames)
	return slices.Compact(frames)
}

// checkViews refuses views that cannot be written, or that the disk has no room for.
func (p *Plan) checkViews() error {
	v := p.ShotOutputs
	if !v.Wanted() {
		return nil
	}
	end := slices.MaxFunc(p.Survey.Shots, func(a, b survey.Shot) int { return cmp.Compare(a.End, b.End) }).End
	for _, t := range v.SnapshotTimes {
		if t < p.Wavelet.Start() || t > end {
			return fmt.Errorf("output.snapshots has the time %g, but the shots run from %.4g to %.4g s; its times are seconds on the traces' axis", t, p.Wavelet.Start(), end)
		}
	}
	var each float64 // bytes
	for i := range p.Survey.Shots {
		box, g := p.ShotOutputGrid(p.Shot(i))
		if err := volume.CheckWritable(p.ShotOutputName(i)+v.Extension, g); err != nil {
			return fmt.Errorf("%s: its files are on the propagation grid, in the format of output.image: %w", v.folders()[0].key, err)
		}
		each += 4 * float64(box.Cells())
	}
	for _, f := range v.folders() {
		for _, path := range p.viewsIn(f.path) {
			if err := atomicfile.CheckReplaceable(path); err != nil {
				return fmt.Errorf("%s: %w", f.key, err)
			}
		}
		all := each
		if f.path == v.SnapshotDir {
			all *= 2 * float64(len(v.SnapshotTimes))
		}
		if free, _, err := host.Disk(f.path); err == nil && all > float64(free) {
			return fmt.Errorf("%s, %s, would take %s, and its disk has %s free; choose fewer shots with data.shots, or fewer cells with imaging.window",
				f.key, f.path, humanize.IBytes(uint64(all)), humanize.IBytes(uint64(free)))
		}
	}
	return nil
}

// viewBytes returns the memory that writing a view takes: the picture, and a slab of the file and of a rank's share.
func (p *Plan) viewBytes(s shot.Spec) int {
	if !p.ShotOutputs.Wanted() {
		return 0
	}
	const picture, slab = 3 * runtimeBytes, 4 << 20
	box, _ := p.ShotOutputGrid(s)
	return picture + 3*4*max(min(box.Cells(), slab), box.Slab(grid.X, 0, 1).Cells())
}
