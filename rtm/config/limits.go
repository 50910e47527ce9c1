package config

import (
	"cmp"
	"strings"

	"github.com/dustin/go-humanize"
)

// The limits of a configuration, which docs/formats.md lists too.
const (
	maxFileSize   = 16 << 20  // bytes, which is room to list 100,000 files
	maxPathLength = 4095      // bytes, as on Linux
	maxLongList   = 1_000_000 // entries of data.files and of data.shots
	maxShortList  = 10_000    // entries of any other list
	maxRanks      = 1 << 20   // ranks of one job
)

// checkListLengths refuses a list that is far longer than any use of it. The lists by axis have
// checks of their own.
func (c Config) checkListLengths() error {
	shotRanges := 1 + strings.Count(c.Data.Shots, ",")
	selected := valueOrZero(c.Data.Select).Values
	return cmp.Or(
		checkLength("data.files", len(c.Data.Files), maxLongList, `name them with patterns, such as "shots/*.sgy"`),
		checkLength("data.shots", shotRanges, maxLongList, `use ranges, such as "101-104"`),
		checkLength("data.mute", len(c.Data.Mute), maxShortList, "give only the points where the line bends"),
		checkLength("data.select.values", len(selected), maxShortList, "select by a field that has fewer values"),
		checkLength("output.snapshots", len(c.Output.Snapshots), maxShortList, "ask for fewer times"),
	)
}

func checkLength(key string, entries, limit int, remedy string) error {
	if entries <= limit {
		return nil
	}
	return keyErrorf(key, "%s has %s entries, and may have at most %s; %s",
		key, humanize.Comma(int64(entries)), humanize.Comma(int64(limit)), remedy)
}
