// Package stem keeps apart the files of runs whose main outputs differ only in their extensions,
// such as line.sgy and line.npy.
//
// A run names its other files after the stem of its main output: line.png, line.report.json and so
// on. The newest run always takes those names. The files of the other main output that are in its
// way then take that output's whole name: line.sgy.png and line.sgy.report.json. The report says
// which main output they belong to.
package stem

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/sys/disk"
)

const pictureSuffix, reportSuffix = ".png", ".report.json"

// of returns a path without its extension.
func of(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// MakeWay prepares for a run to replace its main output and the given files and folders.
//
// Those of them that belong to another main output take its whole name. Those that the earlier main
// output has under its whole name return to the stem, so that they are replaced together with it.
func MakeWay(main string, outputs []string, backups backup.Policy) error {
	suffixes := suffixesOf(main, outputs)
	if err := renameOthers(main, suffixes, backups.Log); err != nil {
		return err
	}
	for _, suffix := range renamedEarlier(main, suffixes) {
		if err := restoreOwn(main, suffix, backups); err != nil {
			return err
		}
	}
	return nil
}

// suffixesOf returns what follows the stem in those outputs that are named after it. The report's
// suffix comes last, so that the report still says whose the other files are after an interruption.
func suffixesOf(main string, outputs []string) (suffixes []string) {
	for _, path := range outputs {
		suffix, found := strings.CutPrefix(path, of(main))
		if found && path != main && strings.HasPrefix(suffix, ".") && !strings.Contains(suffix, "/") {
			suffixes = append(suffixes, suffix)
		}
	}
	if i := slices.Index(suffixes, reportSuffix); i >= 0 {
		suffixes = append(slices.Delete(suffixes, i, i+1), reportSuffix)
	}
	return suffixes
}

// renameOthers gives the files with those suffixes the whole name of the main output that the
// stem's report describes, if that is another one. The log may be nil.
func renameOthers(main string, suffixes []string, log func(string)) error {
	stem := of(main)
	described := readNames(stem + reportSuffix)
	other, modelled := described.main, described.ShotsFile != ""
	if other == "" || other == filepath.Clean(main) || of(other) != filepath.Clean(stem) || !exists(other) {
		return nil
	}
	var names []string
	for _, suffix := range suffixes {
		belongs := suffix == reportSuffix || !modelled // Modelling writes nothing else beside its shots.
		if !belongs || stem+suffix == other || !exists(stem+suffix) || exists(other+suffix) {
			continue
		}
		if err := rename(other, stem+suffix, other+suffix); err != nil {
			return err
		}
		names = append(names, filepath.Base(other)+suffix)
	}
	if len(names) > 0 && log != nil {
		log(fmt.Sprintf("%s has the same stem, so its files are now %s", other, english.WordSeries(names, "and")))
	}
	return nil
}

// renamedEarlier returns those suffixes whose files another run may have given the main output's whole
// name. Its report must show that, since the user may have a file of such a name too.
func renamedEarlier(main string, suffixes []string) []string {
	report, names, found := findReport(main)
	if !found {
		return nil
	}
	pictureRenamed := names.Picture == filepath.Base(main)+pictureSuffix
	return slices.DeleteFunc(slices.Clone(suffixes), func(suffix string) bool {
		if suffix == reportSuffix {
			return report != main+reportSuffix
		}
		return !pictureRenamed
	})
}

// restoreOwn returns a file that has the main output's whole name to the stem. If a file of unknown
// origin is in the way, it moves to a backup instead, since it is about to be out of date.
func restoreOwn(main, suffix string, backups backup.Policy) error {
	own, byStem := main+suffix, of(main)+suffix
	info, err := os.Lstat(own)
	switch {
	case err != nil:
		return nil //nolint:nilerr // The main output has no such file.
	case !exists(byStem):
		return rename(main, own, byStem)
	case info.IsDir():
		return nil // A stack says itself what it holds, so it can stay.
	}
	saved, err := backup.Make(backups, backup.Item{Path: own})
	if err != nil {
		return err
	}
	if err := disk.RemoveIfExists(disk.OS{}, own); err != nil {
		return errors.Join(err, saved.Undo())
	}
	saved.Finish()
	return nil
}

// rename renames a file or folder of a main output. If that is its picture, its report follows.
func rename(main, from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return fmt.Errorf("keeping the files of %s apart from those of another output with its stem: %w", main, err)
	}
	if filepath.Ext(from) != pictureSuffix {
		return nil
	}
	report, _, found := findReport(main)
	if !found {
		return nil
	}
	return renamePicture(report, filepath.Base(from), filepath.Base(to))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
