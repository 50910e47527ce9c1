package plan

import (
	"cmp"
	"fmt"
	"maps"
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

// ShotOutputs describes the files that are written for each shot, for quality control: its image, and
// snapshots of its source and receiver wavefields.
type ShotOutputs struct {
	// ImageDir is the folder for the shots' images, or "" if none are wanted.
	ImageDir string
	// SnapshotDir is the folder for the snapshots, or "" if none are wanted.
	SnapshotDir string
	// SnapshotTimes lists the times of the snapshots, in seconds on the traces' axis.
	SnapshotTimes []float64
	// Extension is that of output.image, such as ".sgy". It chooses the format of the files.
	Extension string
	// OnOutputGrid says that the files are resampled to the automatic grid of the image, so that they
	// can be laid over it although they store no positions.
	OnOutputGrid bool
}

func newShotOutputs(o config.Output) ShotOutputs {
	return ShotOutputs{
		ImageDir:      o.ShotImages,
		SnapshotDir:   o.SnapshotPath(),
		SnapshotTimes: o.Snapshots,
		Extension:     filepath.Ext(o.Image),
	}
}

// Wanted reports whether any images or snapshots are wanted.
func (o ShotOutputs) Wanted() bool { return o.ImageDir != "" || o.SnapshotDir != "" }

// folders returns the folders that are in use.
func (o ShotOutputs) folders() []namedPath {
	return withoutUnset([]namedPath{
		{"output.shot_images", o.ImageDir},
		{"the folder of output.snapshots", o.SnapshotDir},
	})
}

// checkOwnFolders refuses a folder whose files would be read as shots, would replace another file of
// the run, or would be removed with the restart state.
func (o ShotOutputs) checkOwnFolders(c config.Config) error {
	others := map[string]string{"source.wavelet": c.Source.File(), "output.image": c.Output.Image}
	maps.Copy(others, c.Model.Files())
	for _, folder := range o.folders() {
		for _, pattern := range c.Data.Files {
			matched, _ := filepath.Match(filepath.Dir(pattern), folder.path)
			if matched || sameFile(filepath.Dir(pattern), folder.path) {
				return fmt.Errorf("%s, %s, is where data.files, %s, looks for shots; choose a folder of its own",
					folder.name, folder.path, pattern)
			}
		}
		for key, path := range others {
			if strings.HasPrefix(filepath.Base(path), "shot-") && sameFile(filepath.Dir(path), folder.path) {
				return fmt.Errorf("%s, %s, holds %s, %s, which could be overwritten; choose a folder of its own",
					folder.name, folder.path, key, path)
			}
		}
		if liesInside(folder.path, c.Output.WorkPath()) {
			return fmt.Errorf("%s, %s, lies inside output.work, which the run renames or removes; "+
				"choose another folder", folder.name, folder.path)
		}
	}
	return nil
}

// ShotOutputGrid returns the cells of the propagation grid that a shot's files hold, and the grid of
// those cells.
//
// A format that stores positions gets the cells that the shot images, and all above them, since SEG-Y
// cannot hold every first depth. Any other gets the whole grid, so that its files can be laid over the
// image.
func (p *Plan) ShotOutputGrid(s shot.Spec) (grid.Box, grid.Grid) {
	g := p.Scheme.Grid
	box := g.Box()
	if storesPositions(p.ShotOutputs.Extension) {
		window := s.Imaging.Window
		fromTop := window.Slab(grid.Z, 0, window.Max[grid.Z])
		// The extra cell on each side keeps a file from being a single sample wide.
		box = fromTop.Grow(grid.Index{1, 1, 1}).Intersect(box)
	}
	g.Frame.Origin = g.Frame.Map(g.Position(box.Min))
	g.Shape = box.Size()
	return box, g
}

// storesPositions reports whether files with that extension say where their samples lie.
func storesPositions(extension string) bool {
	return slices.Contains([]string{".sgy", ".segy", ".su", ".rsf", ".hh", ".h"}, strings.ToLower(extension))
}

// ShotOutputName returns how the names of a shot's files begin, such as "shot-000101". Shots that
// share a field record number also get the position of their source.
func (p *Plan) ShotOutputName(i int) string {
	shots := p.Survey.Shots
	s := shots[i]
	name := fmt.Sprintf("shot-%06d", s.Number)
	sameAsPrevious := i > 0 && shots[i-1].Number == s.Number
	sameAsNext := i+1 < len(shots) && shots[i+1].Number == s.Number
	if sameAsPrevious || sameAsNext {
		name += fmt.Sprintf("-at-%.2f_%.2f_%.2f", s.MapSource[grid.X], s.MapSource[grid.Y], s.MapSource[grid.Z])
	}
	return name
}

// FoldersWithShotOutputs returns the folders that already hold files for some of the survey's shots.
func (p *Plan) FoldersWithShotOutputs() (dirs []string) {
	for _, folder := range p.ShotOutputs.folders() {
		if len(p.existingShotOutputs(folder.path)) > 0 {
			dirs = append(dirs, folder.path)
		}
	}
	return dirs
}

// existingShotOutputs returns the files in a folder that are named like those of the survey's shots.
func (p *Plan) existingShotOutputs(dir string) (paths []string) {
	stems := map[string]bool{}
	for i := range p.Survey.Shots {
		stems[p.ShotOutputName(i)] = true
	}
	entries, _ := os.ReadDir(dir) // The folder need not exist yet.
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

// SnapshotsToWrite returns the numbers, in rising order, of the snapshots in a shot's schedule that
// are nearest to the times of output.snapshots. Times after the end of the shot get none.
func (p *Plan) SnapshotsToWrite(s shot.Spec) (numbers []int) {
	schedule := s.Snapshots()
	interval := float64(schedule.Every) * s.Clock.Step
	for _, t := range p.ShotOutputs.SnapshotTimes {
		if k := (t - s.Clock.Start) / interval; k < float64(schedule.Count+1) {
			numbers = append(numbers, min(max(int(math.Round(k)), 1), schedule.Count))
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// planShotOutputs adds the files of single shots to the plan. It refuses those that cannot be written,
// or that the disk has no room for.
func (p *Plan) planShotOutputs(o config.Output) error {
	p.ShotOutputs = newShotOutputs(o)
	if !p.ShotOutputs.Wanted() {
		return nil
	}
	p.ShotOutputs.OnOutputGrid = !storesPositions(p.ShotOutputs.Extension) && len(o.Spacing) == 0
	if p.ShotOutputs.SnapshotDir != "" {
		p.ActiveRegions = false // A snapshot shows the whole wavefield.
	}
	if err := p.checkSnapshotTimes(); err != nil {
		return err
	}
	folders := p.ShotOutputs.folders()
	var imageBytes float64 // This is the size of one file for every shot.
	for i := range p.Survey.Shots {
		box, g := p.ShotOutputGrid(p.Shot(i))
		if err := volume.CheckWritable(p.ShotOutputName(i)+p.ShotOutputs.Extension, g); err != nil {
			return fmt.Errorf("%s: its files are on the propagation grid, in the format of output.image: %w",
				folders[0].name, err)
		}
		if p.ShotOutputs.OnOutputGrid {
			box = p.OutputGrid.Box()
		}
		imageBytes += 4 * float64(box.Cells())
	}
	for _, folder := range folders {
		bytes := imageBytes
		if folder.path == p.ShotOutputs.SnapshotDir {
			const wavefields = 2
			bytes *= wavefields * float64(len(p.ShotOutputs.SnapshotTimes))
		}
		if err := p.checkShotOutputFolder(folder, bytes); err != nil {
			return err
		}
	}
	return nil
}

// checkSnapshotTimes refuses a time of output.snapshots at which no shot is running.
func (p *Plan) checkSnapshotTimes() error {
	byEnd := func(a, b survey.Shot) int { return cmp.Compare(a.End, b.End) }
	start, end := p.Wavelet.Start(), slices.MaxFunc(p.Survey.Shots, byEnd).End
	for _, t := range p.ShotOutputs.SnapshotTimes {
		if t < start || t > end {
			return fmt.Errorf("output.snapshots has the time %g, but the shots run from %.4g to %.4g s; "+
				"its times are seconds on the traces' axis", t, start, end)
		}
	}
	return nil
}

// checkShotOutputFolder refuses a folder whose earlier files cannot be replaced, or whose disk has no
// room for that many bytes.
func (p *Plan) checkShotOutputFolder(folder namedPath, bytes float64) error {
	for _, path := range p.existingShotOutputs(folder.path) {
		if err := atomicfile.CheckReplaceable(path); err != nil {
			return fmt.Errorf("%s: %w", folder.name, err)
		}
	}
	if free, _, err := host.Disk(folder.path); err == nil && bytes > float64(free) {
		return fmt.Errorf("%s, %s, would take %s, and its disk has %s free; "+
			"choose fewer shots with data.shots, or fewer cells with imaging.window",
			folder.name, folder.path, humanize.IBytes(uint64(bytes)), formatBytes(free))
	}
	return nil
}
