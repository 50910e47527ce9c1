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

// inputs are the files, by the part that they play.
type inputs struct {
	shots []*inspect.Summary
	keyed map[string]*inspect.Summary // by the key of [model], or "wavelet"
}

// sort reads every header and some samples of each file, and gives it its part.
func sort(ctx context.Context, files []string, model config.Model) (inputs, error) {
	const heard, fewest = 512, 16 // traces whose samples are read: in all, and from one file
	// The shell's wildcards match backup folders too.
	files = slices.DeleteFunc(slices.Clone(files), backup.IsFolder)
	in, all := inputs{keyed: map[string]*inspect.Summary{}}, make([]*inspect.Summary, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range files {
		group.Go(func() (err error) {
			all[i], err = inspect.File(ctx, path, inspect.Options{Model: model, Data: config.Default().Data, Glance: max(heard/len(files), fewest)})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return in, err
	}
	for _, s := range all {
		switch key := keyOf(s); {
		case key == "files":
			in.shots = append(in.shots, s)
		case key == "":
			return in, fmt.Errorf("%s is neither shots nor a velocity model; leave it out or, if it is density, epsilon, delta, tilt or azimuth, put that word in its name. "+
				"`rtm inspect` shows what it holds", s.File)
		case in.keyed[key] != nil:
			return in, fmt.Errorf("%s and %s both look like the %s; name only one", in.keyed[key].File, s.File, key)
		default:
			in.keyed[key] = s
		}
	}
	if len(in.shots) == 0 {
		return in, errors.New("no file of shots is named; give them and the model, as in: rtm init vp.sgy shots/*.sgy")
	}
	return in, nil
}

// keyOf returns the key that takes a file, or "". Only a name tells one property of the rock from another.
func keyOf(s *inspect.Summary) string {
	if s.Kind == inspect.Shots {
		return "files"
	}
	words := regexp.MustCompile(`[a-z]+`).FindAllString(strings.ToLower(filepath.Base(s.File)), -1)
	for _, names := range [][]string{
		{"vp", "vel", "velocity"}, {"wavelet", "signature"}, {"density", "dens", "rho"}, {"epsilon", "eps"},
		{"tilt_azimuth", "azimuth", "azi", "phi"}, {"tilt", "theta", "dip"}, {"delta"},
	} {
		if slices.ContainsFunc(words, func(w string) bool { return slices.Contains(names, w) }) {
			return names[0]
		}
	}
	return map[inspect.Kind]string{inspect.Velocity: "vp", inspect.Traces: "files"}[s.Kind]
}
