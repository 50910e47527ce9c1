package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// anchor makes absolute the paths that are not yet so.
func (c *Config) anchor(folder string) error {
	var err error
	resolve := func(key string, path *string, escape *strings.Replacer) {
		if path != nil && *path != "" && err == nil {
			*path, err = absolute(key, *path, folder, escape)
		}
	}
	plain, glob := strings.NewReplacer(), strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", `\`, `\\`)
	for _, p := range c.Model.properties() {
		if p.Property != nil {
			resolve(p.key, &p.Path, plain)
		}
	}
	if strings.EqualFold(c.Model.Surface, Stations) {
		c.Model.Surface = Stations
	} else {
		resolve("model.surface", &c.Model.Surface, plain)
	}
	for i := range c.Data.Files {
		resolve("data.files", &c.Data.Files[i], glob)
	}
	if name := strings.ToLower(c.Source.Wavelet); name == Ricker || name == Ormsby {
		c.Source.Wavelet = name
	} else {
		resolve("source.wavelet", &c.Source.Wavelet, plain)
	}
	resolve("compute.scratch", &c.Compute.Scratch, plain)
	resolve("compute.topology", &c.Compute.Topology, plain)
	resolve("output.image", &c.Output.Image, plain)
	resolve("output.report", &c.Output.Report, plain)
	resolve("output.work", &c.Output.Work, plain)
	resolve("output.stack", c.Output.Stack, plain)
	resolve("output.trace", &c.Output.Trace, plain)
	resolve("output.shot_images", &c.Output.ShotImages, plain)
	resolve("output.shots", &c.Output.Shots, plain)
	if c.Gathers != nil {
		resolve("gathers.file", &c.Gathers.File, plain)
	}
	return err
}

// absolute joins path to the folder where it starts, passing that folder's name through escape.
func absolute(key, path, folder string, escape *strings.Replacer) (string, error) {
	var err error
	switch {
	case len(path) > longestPath:
		return "", refuse(key, path, fmt.Sprintf("a path of at most %d bytes", longestPath))
	case strings.Contains(path, `\`) && !filepath.IsAbs(path) || strings.ContainsFunc(path, unicode.IsControl): // as from "shots\new.sgy"
		return "", keyError{key, fmt.Sprintf("%s is %q; %s", key, path, useSlashes)}
	case key == "output.image" && strings.HasSuffix(path, "/"):
		return "", refuse(key, path, allowedImage)
	case filepath.IsAbs(path):
		return path, nil
	case path == "~" || strings.HasPrefix(path, "~/"):
		if folder, err = os.UserHomeDir(); err != nil {
			return "", keyError{key, fmt.Sprintf("%s is %q, but %v; write the path in full", key, path, err)}
		}
		path = path[1:]
	case strings.HasPrefix(filepath.Clean(path)+"/", "../"):
		// The parent of a link to a folder is the parent of its target.
		resolved, _ := filepath.EvalSymlinks(folder)
		folder = cmp.Or(resolved, folder)
	}
	return filepath.Join(escape.Replace(folder), path), nil
}
