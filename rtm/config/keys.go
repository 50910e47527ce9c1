package config

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// The keys of run.toml are not listed anywhere. This file derives them from the toml tags of [Config].

// fieldIndices maps the keys of a table to the indices of its struct's fields. The type may be a
// pointer to the struct. A type that is not a table gives an empty map.
func fieldIndices(t reflect.Type) map[string]int {
	indices := map[string]int{}
	t = indirect(t)
	if t.Kind() != reflect.Struct {
		return indices
	}
	for i := range t.NumField() {
		if name := t.Field(i).Tag.Get("toml"); name != "" && name != "-" {
			indices[name] = i
		}
	}
	return indices
}

// indirect returns the type that t points to, or t itself if it is not a pointer.
func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isTable(t reflect.Type) bool { return len(fieldIndices(t)) > 0 }

// keyNames returns the sorted keys of a table.
func keyNames(t reflect.Type) []string { return slices.Sorted(maps.Keys(fieldIndices(t))) }

// joinKey returns a dotted key, such as "model.vp". The top-level table has the name "".
func joinKey(table, name string) string { return strings.TrimPrefix(table+"."+name, ".") }

// walkKeys visits every key and table within the table that has the given name and type.
func walkKeys(table string, t reflect.Type, visit func(table, name string, t reflect.Type)) {
	indices := fieldIndices(t)
	for _, name := range keyNames(t) {
		fieldType := indirect(t).Field(indices[name]).Type
		visit(table, name, fieldType)
		walkKeys(joinKey(table, name), fieldType, visit)
	}
}

// unknownKey returns the error for a name that the table of type t does not have.
func unknownKey(table, name string, value any, t reflect.Type) error {
	_, valueIsTable := value.(map[string]any)
	kind := "key"
	if valueIsTable {
		kind = "table"
	}
	listed := "The keys of [" + table + "]"
	if table == "" {
		listed = "The tables"
	}
	key := joinKey(table, name)
	suggestion := nearestKey(table, name, valueIsTable && table == "")
	return keyErrorf(key, "unknown %s %s; did you mean %s? %s are %s",
		kind, key, suggestion, listed, strings.Join(keyNames(t), ", "))
}

// nearestKey returns the known key that is the fewest edits from a name in a table. Being in another
// table counts as an edit and a half, and completing the name within its own table as one edit.
func nearestKey(table, name string, tablesOnly bool) string {
	const editCost, otherTableCost = 2, 3
	name = strings.ToLower(name)
	nearest, lowestCost := "", math.MaxInt
	walkKeys("", reflect.TypeFor[Config](), func(knownTable, known string, t reflect.Type) {
		if tablesOnly && !isTable(t) {
			return
		}
		cost := editCost * levenshtein.ComputeDistance(name, known)
		switch {
		case knownTable != table:
			// Nesting costs a little more, since model.vp is likelier than model.axes.vp.
			cost += otherTableCost + strings.Count(knownTable, ".")
		case strings.HasPrefix(known, name):
			cost = min(cost, editCost)
		}
		if cost < lowestCost {
			nearest, lowestCost = joinKey(knownTable, known), cost
		}
	})
	return nearest
}
