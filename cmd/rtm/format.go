package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

func printJSON(w io.Writer, v any) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(v)
}

// formatCount writes a count with commas between the thousands.
func formatCount(n int) string { return humanize.Comma(int64(n)) }

// formatBytes writes a size in binary units for a table, where "-" stands for zero.
func formatBytes(bytes int) string {
	if bytes == 0 {
		return "-"
	}
	return humanize.IBytes(uint64(bytes))
}

// formatAxes writes one value for each axis, as in "61 × 41".
func formatAxes[T any](format string, values []T) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = fmt.Sprintf(format, v)
	}
	return strings.Join(words, " × ")
}

// roundDuration converts an estimate in seconds to a duration with few digits.
func roundDuration(seconds float64) time.Duration {
	const century = 3e9 // The limit keeps a time.Duration from overflowing.
	d := time.Duration(min(seconds, century) * float64(time.Second))
	switch {
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond)
	case d < time.Hour:
		return d.Round(time.Second)
	}
	return d.Round(time.Minute)
}
