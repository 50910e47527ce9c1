package config_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rtm.example/rtm/rtm/config"
)

var (
	tableHeading = regexp.MustCompile(`^## \[(\w+)\]$`)
	keyRow       = regexp.MustCompile("^\\| `(\\w+)\\.(\\w+)` ")
	// A complete row has the key, its default, its unit if it has one, and a sentence.
	completeRow = regexp.MustCompile(`^\| \S+ \| [^|]+ \|[^|]+\| \[?[A-Z][^|]+\. \|$`)
)

func TestTheManualDescribesExactlyTheKeys(t *testing.T) {
	page, err := os.ReadFile("../../docs/keys.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	var section string
	for line := range strings.SplitSeq(string(page), "\n") {
		if heading := tableHeading.FindStringSubmatch(line); heading != nil {
			section = heading[1]
		}
		row := keyRow.FindStringSubmatch(line)
		if row == nil {
			continue
		}
		key := row[1] + "." + row[2]
		listed = append(listed, key)
		if row[1] != section {
			t.Errorf("%s is listed under the heading [%s]", key, section)
		}
		if !completeRow.MatchString(line) {
			t.Errorf("the row of %s needs a default, a column for the unit, and a sentence", key)
		}
	}
	slices.Sort(listed)
	if keys := allKeys(); !slices.Equal(listed, keys) {
		t.Errorf("the manual lists\n%v\nand the keys are\n%v", listed, keys)
	}
}

// allKeys returns every key of run.toml as "table.key", sorted.
func allKeys() []string {
	var keys []string
	for table := range reflect.TypeFor[config.Config]().Fields() {
		if table.Type.Kind() == reflect.Pointer {
			table.Type = table.Type.Elem()
		}
		if table.Type.Kind() != reflect.Struct {
			continue
		}
		for key := range table.Type.Fields() {
			keys = append(keys, table.Tag.Get("toml")+"."+key.Tag.Get("toml"))
		}
	}
	slices.Sort(keys)
	return keys
}
