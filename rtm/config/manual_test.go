package config_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"rtm.example/rtm/rtm/config"
)

func TestTheManualListsExactlyTheKeys(t *testing.T) {
	page, err := os.ReadFile("../../docs/keys.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed, keys []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+\\.\\w+)` ").FindAllSubmatch(page, -1) {
		listed = append(listed, string(row[1]))
	}
	for table := range reflect.TypeFor[config.Config]().Fields() {
		if table.Type.Kind() == reflect.Pointer {
			table.Type = table.Type.Elem()
		}
		if table.Type.Kind() == reflect.Struct {
			for key := range table.Type.Fields() {
				keys = append(keys, table.Tag.Get("toml")+"."+key.Tag.Get("toml"))
			}
		}
	}
	slices.Sort(listed)
	if slices.Sort(keys); !slices.Equal(listed, keys) {
		t.Errorf("the manual lists\n%v\nand the keys are\n%v", listed, keys)
	}
}
