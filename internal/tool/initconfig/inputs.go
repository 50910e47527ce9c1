package initconfig

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"rtm.example/rtm/internal/sys/backup"
	"rtm.example/rtm/internal/tool/inspect"
	"rtm.example/rtm/rtm/config"
)

// inputs holds the summaries of the files, by the role that each plays in a migration.
type inputs struct {
	shots []*inspect.Summary
	// byKey holds the other files under their keys of [model], or under "wavelet".
	byKey map[string]*inspect.Summary
}

// inspectFiles reads every trace header of each file, and the samples of some of its traces.
func inspectFiles(ctx context.Context, files []string, model config.Model) ([]*inspect.Summary, error) {
	const totalTraces, minTracesPerFile = 512, 16
	// The shell's wildcards match backup folders too.
	files = slices.DeleteFunc(slices.Clone(files), backup.IsFolder)
	summaries := make([]*inspect.Summary, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range files {
		o := inspect.Options{
			Model: model, Data: config.Default().Data, MaxTraces: max(totalTraces/len(files), minTracesPerFile),
		}
		group.Go(func() (err error) {
			summaries[i], err = inspect.File(ctx, path, o)
			return err
		})
	}
	err := group.Wait()
	return summaries, err
}

// classify gives each file its role. There must be at least one file of shots.
func classify(summaries []*inspect.Summary) (inputs, error) {
	in := inputs{byKey: map[string]*inspect.Summary{}}
	for _, s := range summaries {
		key := keyFor(s)
		switch {
		case key == "files":
			in.shots = append(in.shots, s)
		case key == "":
			return in, fmt.Errorf("%s is neither shots nor a velocity model; leave it out or, if it is density, "+
				"epsilon, delta, tilt or azimuth, put that word in its name. `rtm inspect` shows what it holds", s.File)
		case in.byKey[key] != nil:
			return in, fmt.Errorf("%s and %s both look like the %s; name only one", in.byKey[key].File, s.File, key)
		default:
			in.byKey[key] = s
		}
	}
	if len(in.shots) == 0 {
		return in, errors.New("no file of shots is named; give them and the model, " +
			"as in: rtm init vp.sgy shots/*.sgy")
	}
	return in, nil
}

// keyFor returns the key of run.toml that should name a file, or "" if none fits. The values of a
// volume do not show which earth property it holds, so the words in its file name decide.
func keyFor(s *inspect.Summary) string {
	if s.Kind == inspect.Shots {
		return "files"
	}
	// Each list holds a key, followed by other words for the same thing. The first match wins.
	synonyms := [][]string{
		{"vp", "vel", "velocity"},
		{"wavelet", "signature"},
		{"density", "dens", "rho"},
		{"epsilon", "eps"},
		{"tilt_azimuth", "azimuth", "azi", "phi"},
		{"tilt", "theta", "dip"},
		{"delta"},
	}
	words := regexp.MustCompile(`[a-z]+`).FindAllString(strings.ToLower(filepath.Base(s.File)), -1)
	for _, names := range synonyms {
		if slices.ContainsFunc(words, func(w string) bool { return slices.Contains(names, w) }) {
			return names[0]
		}
	}
	switch s.Kind {
	case inspect.Velocity:
		return "vp"
	case inspect.Traces:
		return "files"
	}
	return ""
}
