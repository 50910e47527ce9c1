package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"rtm.example/rtm/io/segy"
)

const allowedPlace = "a first byte such as 181, or a table such as { byte = 181, size = 2 }"

// decodeHeaders adds the entries of [data.headers] or [model.headers] to those that r has.
func decodeHeaders(key string, value any, r *segy.Remap) error {
	entries, ok := value.(map[string]any)
	if !ok {
		return refuse(key, value, "a table of fields and their first bytes, such as { source_x = 181 }")
	}
	all := segy.Remap{}
	maps.Copy(all, *r)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		var p struct {
			Byte int `toml:"byte"`
			Size int `toml:"size"`
		}
		p.Byte, p.Size = all[name].Byte, all[name].Size
		entry := entries[name]
		if b, ok := entry.(bare); ok {
			entry = b.value
		}
		if n, ok := integer(entry); ok {
			p.Byte, p.Size = n, 0
		} else if decodeTable(join(key, name), entry, reflect.ValueOf(&p).Elem()) != nil {
			return refuse(join(key, name), entry, allowedPlace)
		}
		all[name] = segy.Place(p)
	}
	*r = all
	return nil
}

// checkHeaders refuses a field that is not among those that the table's reader uses, or a place outside the header.
func checkHeaders(key string, r segy.Remap, used ...string) error {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if !slices.Contains(used, name) {
			return keyError{join(key, name), fmt.Sprintf("unknown key %s; the keys of [%s] are %s", join(key, name), key, strings.Join(used, ", "))}
		}
		if err := (segy.Remap{name: r[name]}).Check(); err != nil {
			return keyError{join(key, name), key + "." + err.Error()}
		}
	}
	return nil
}
