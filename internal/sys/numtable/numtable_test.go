package numtable_test

import (
	"fmt"
	"strings"
	"testing"

	"rtm.example/rtm/internal/sys/numtable"
)

// read returns the titles, units and numbers of a table as text, or its error.
func read(text string) string {
	table, err := numtable.Open("a", strings.NewReader(text), 1000)
	if err != nil {
		return err.Error()
	}
	got := ""
	for _, c := range table.Columns {
		got += c.Title + ":" + c.Unit.Name + " "
	}
	for {
		row, err := table.Next(table.Columns)
		if err != nil {
			return err.Error()
		}
		if row == nil {
			return got
		}
		got += fmt.Sprint(row)
	}
}

func TestEachRuleOfTheSyntax(t *testing.T) {
	for text, want := range map[string]string{
		"x y\n\n\"1\",2\n,\n−3;4D1":            "x: y: [1 2][-3 40]",
		"% T (ms) p\n1 2 # 3\n# 4\n5 6":        "t:ms p: [1 2][5 6]",
		"x z\n(m) (ft)\n--- ---\n1\t\t2":       "x:m z:ft [1 2]",
		"Line 7\n1 2\n3 4":                     "[1 2][3 4]",
		"ns 2 dt 4\n1 2\n3 4":                  ": : [1 2][3 4]",
		"A 1 2 good\nB 3 4 not so good":        ": : [1 2][3 4]",
		",1,2\n,3,4":                           ": : [1 2][3 4]",
		"1 2,3\n4, 5,5":                        "[1 2.3][4 5.5]",
		"1,250;2\n0,125;4":                     "[1.25 2][0.125 4]",
		"1,250,000;2'000.5;3.000,5;4\u00a0000": "[1.25e+06 2000.5 3000.5 4000]",
		"1,250;2":                              "decimals or thousands",
		"1 2\n3 m":                             `a:2: cannot read "3 m": column 2 holds "m"`,
		"1 2\n3":                               "column 2 is empty",
		"1 2\n3 4 5":                           "write 2 numbers",
		"n/a 1\n3 4":                           "a:1:",
		"t,a\nabout 0,1\n3,4":                  "a:2:",
		"1 2m":                                 "without units",
		"t a":                                  "no line of numbers",
	} {
		if got := read(text); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
