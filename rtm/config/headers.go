package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"rtm.example/rtm/io/segy"
)

// decodeHeaders adds the entries of [data.headers] or [model.headers] to those that remap has.
func decodeHeaders(key string, value any, remap *segy.Remap) error {
	entries, ok := value.(map[string]any)
	if !ok {
		return badValue(key, value, "a table of fields and their first bytes, such as { source_x = 181 }")
	}
	merged := segy.Remap{}
	maps.Copy(merged, *remap)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		place, err := decodePlace(joinKey(key, name), entries[name], merged[name])
		if err != nil {
			return err
		}
		merged[name] = place
	}
	*remap = merged
	return nil
}

// A placeTable is a [segy.Place] with the names of its keys.
type placeTable struct {
	Byte int `toml:"byte"`
	Size int `toml:"size"`
}

// decodePlace decodes a first byte, "none", or a table of byte and size. What a table leaves out is
// taken from the earlier place, so that an override can change the size alone.
func decodePlace(key string, value any, earlier segy.Place) (segy.Place, error) {
	if u, ok := value.(unquoted); ok {
		value = u.value
	}
	if value == "none" {
		return segy.Place{Byte: segy.NoByte}, nil
	}
	if first, ok := toInt(value); ok {
		return segy.Place{Byte: first}, nil
	}
	table := placeTable(earlier)
	if err := decodeTable(key, value, reflect.ValueOf(&table).Elem()); err != nil {
		const allowed = `a first byte such as 181, a table such as { byte = 181, size = 2 }, or "none"`
		return segy.Place{}, badValue(key, value, allowed)
	}
	return segy.Place(table), nil
}

// checkHeaders refuses a place outside the trace header, and a field that is not among those that
// the table's reader uses.
func checkHeaders(table string, remap segy.Remap, used ...string) error {
	for _, name := range slices.Sorted(maps.Keys(remap)) {
		key := joinKey(table, name)
		if !slices.Contains(used, name) {
			return keyErrorf(key, "unknown key %s; the keys of [%s] are %s", key, table, strings.Join(used, ", "))
		}
		if err := (segy.Remap{name: remap[name]}).Check(); err != nil {
			return keyErrorf(key, "%s.%v", table, err) // The error starts with the field's name.
		}
	}
	return nil
}
