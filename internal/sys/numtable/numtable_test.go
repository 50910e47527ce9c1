package numtable_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/internal/sys/numtable"
)

func TestEachRuleOfTheSyntax(t *testing.T) {
	type syntax = numtable.Syntax
	for _, c := range []struct {
		syntax syntax
		text   string
		want   []float64
		title  string
		err    error
	}{
		{text: "x y\n\n\"1\",2\n,\n−3;4D1", want: []float64{1, 2, -3, 40}, title: "x y"},
		{syntax: syntax{Comments: "#%"}, text: "% ms\n1 2 # 3", want: []float64{1, 2}, title: "% ms"},
		{text: "1 2\n3 m", err: numtable.ErrNotANumber},
		{text: "1 2\n3", err: numtable.ErrColumnCount},
		{text: "1,5;2", err: numtable.ErrDecimalComma},
		{syntax: syntax{DecimalComma: true}, text: "1,5;2\n3,4", want: []float64{1.5, 2, 3, 4}},
		{text: "n/a 1 2\n3 4", want: []float64{3, 4}, title: "n/a 1 2"},
		{syntax: syntax{StrictTitles: true}, text: "n/a 1 2", err: numtable.ErrNotANumber},
		{syntax: syntax{StrictTitles: true}, text: "1 2m", err: numtable.ErrNotANumber},
		{syntax: syntax{StrictTitles: true}, text: "Line 7\n1 2", want: []float64{1, 2}, title: "Line 7"},
		{syntax: syntax{MaxMagnitude: 10}, text: "1\n-10", err: numtable.ErrNotANumber},
		{syntax: syntax{MaxColumns: 2, DecimalComma: true}, text: "1 2 3 4", want: []float64{1, 2}},
	} {
		p := numtable.Parser{Syntax: c.syntax}
		var got []float64
		var errs error
		for line := range strings.SplitSeq(c.text, "\n") {
			row, err := p.Parse(line)
			got = append(got, row...)
			errs = errors.Join(errs, err)
		}
		if !errors.Is(errs, c.err) || c.err == nil && (!slices.Equal(got, c.want) || p.Title() != c.title) {
			t.Errorf("%q: got %v under the title %q, and the error %v", c.text, got, p.Title(), errs)
		}
	}
}
