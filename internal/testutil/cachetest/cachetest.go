// Package cachetest keeps tests out of the user's cache of indexes and tunings.
package cachetest

import (
	"log"
	"os"
	"path/filepath"
)

// M stands for a [testing.M] whose tests, and the programs that they start, have an empty cache of rtm's.
// The caches of other programs, such as compilers, stay as they are.
type M struct{ Tests interface{ Run() int } }

// Run runs the tests, and removes their cache.
func (m M) Run() int {
	dir, err := os.MkdirTemp("", "cache")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := standIn(dir); err != nil {
		log.Print(err)
		return 1
	}
	return m.Tests.Run()
}

func standIn(dir string) error {
	home, _ := os.UserCacheDir()
	others, _ := os.ReadDir(home) // there may be none
	for _, other := range others {
		if other.Name() == "rtm" {
			continue
		}
		if err := os.Symlink(filepath.Join(home, other.Name()), filepath.Join(dir, other.Name())); err != nil {
			return err
		}
	}
	return os.Setenv("XDG_CACHE_HOME", dir)
}
