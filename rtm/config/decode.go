package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"rtm.example/rtm/io/segy"
)

// apply overwrites the keys that some parsed TOML tables give. Their relative paths start at folder.
func (c *Config) apply(tables any, folder string) error {
	if err := decode("", tables, reflect.ValueOf(c).Elem()); err != nil {
		return err
	}
	c.recordWritten(tables)
	return c.resolvePaths(folder)
}

// recordWritten adds the keys of some parsed TOML tables to those that [Config.Written] returns.
func (c *Config) recordWritten(tables any) {
	all, _ := tables.(map[string]any)
	for _, table := range slices.Sorted(maps.Keys(all)) {
		keys, _ := all[table].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			c.written = append(c.written, joinKey(table, name))
		}
	}
}

// decode stores a parsed TOML value in the field that key names.
//
// The TOML library's own decoder is not used, because it ignores the case of keys, takes a plain
// number for a duration in nanoseconds, and words its errors in Go's types.
func decode(key string, value any, field reflect.Value) error {
	autoIsNil := key == "imaging.aperture" || key == "data.end_taper"
	if autoIsNil && isAuto(value) {
		field.SetZero()
		return nil
	}
	if field.Kind() == reflect.Pointer {
		if field.IsNil() {
			field.Set(reflect.New(field.Type().Elem()))
		}
		field = field.Elem()
	}
	pointer := field.Addr().Interface()
	if u, ok := value.(unquoted); ok {
		value = u.valueFor(pointer)
	}

	if remap, ok := pointer.(*segy.Remap); ok {
		return decodeHeaders(key, value, remap)
	}
	if isTable(field.Type()) {
		return decodeTable(key, value, field)
	}
	if allowed, ok := convert(key, value, pointer); !ok {
		return badValue(key, value, allowed)
	}
	return nil
}

func isAuto(value any) bool {
	if u, ok := value.(unquoted); ok {
		return u.text == "auto"
	}
	text, _ := value.(string)
	return text == "auto"
}

func decodeTable(key string, value any, table reflect.Value) error {
	entries, ok := value.(map[string]any)
	if !ok {
		return badValue(key, value, "a table, with the keys "+strings.Join(keyNames(table.Type()), ", "))
	}
	indices := fieldIndices(table.Type())
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		index, ok := indices[name]
		if !ok {
			return unknownKey(key, name, entries[name], table.Type())
		}
		if err := decode(joinKey(key, name), entries[name], table.Field(index)); err != nil {
			return err
		}
	}
	return nil
}
