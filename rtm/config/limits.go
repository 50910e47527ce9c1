package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Limits of a configuration, which docs/formats.md lists.
const (
	largestFile   = 16 << 20  // bytes: room to list 100,000 files
	longestPath   = 4095      // bytes, as on Linux
	mostListed    = 1_000_000 // entries of data.files and data.shots
	mostShortList = 10_000    // entries of any other list
)

// mostRanks is the most ranks of one job.
const mostRanks = 1 << 20

// checkLengths refuses a list that is far longer than any use of it. Lists by axis have checks of their own.
func (c Config) checkLengths() error {
	selected := cmp.Or(c.Data.Select, new(Select)).Values
	return cmp.Or(
		checkLength("data.files", len(c.Data.Files), mostListed, `name them with patterns, such as "shots/*.sgy"`),
		checkLength("data.shots", 1+strings.Count(c.Data.Shots, ","), mostListed, `use ranges, such as "101-104"`),
		checkLength("data.mute", len(c.Data.Mute), mostShortList, "give only the points where the line bends"),
		checkLength("data.select.values", len(selected), mostShortList, "select by a field that has fewer values"),
		checkLength("output.snapshots", len(c.Output.Snapshots), mostShortList, "ask for fewer times"))
}

func checkLength(key string, entries, limit int, cure string) error {
	if entries <= limit {
		return nil
	}
	return keyError{key, fmt.Sprintf("%s has %s entries, and may have at most %s; %s",
		key, humanize.Comma(int64(entries)), humanize.Comma(int64(limit)), cure)}
}
