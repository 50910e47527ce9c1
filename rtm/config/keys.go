package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"rtm.example/rtm/internal/sys/bounded"
)

// fields maps the keys of a table, or of a pointer to one, to the indices of its fields. Other types have none.
func fields(t reflect.Type) map[string]int {
	index := map[string]int{}
	if t = target(t); t.Kind() == reflect.Struct {
		for i := range t.NumField() {
			if name := t.Field(i).Tag.Get("toml"); name != "" && name != "-" {
				index[name] = i
			}
		}
	}
	return index
}

func target(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func isTable(t reflect.Type) bool   { return len(fields(t)) > 0 }
func names(t reflect.Type) []string { return slices.Sorted(maps.Keys(fields(t))) }
func join(table, name string) string {
	return strings.TrimPrefix(table+"."+name, ".")
}

// walk visits every key and table below t.
func walk(table string, t reflect.Type, visit func(table, name string, t reflect.Type)) {
	for _, name := range names(t) {
		field := target(t).Field(fields(t)[name]).Type
		visit(table, name, field)
		walk(join(table, name), field, visit)
	}
}

// unknown returns the error for a name that the table of type t lacks. It offers the known key that is fewest edits
// away, where being in another table counts as an edit and a half, and completing a name in its own table as one edit.
func unknown(table, name string, value any, t reflect.Type) error {
	_, wantTable := value.(map[string]any)
	nearest, least := "", math.MaxInt
	walk("", reflect.TypeFor[Config](), func(otherTable, other string, t reflect.Type) {
		cost := 2 * levenshtein.ComputeDistance(strings.ToLower(name), other)
		if otherTable != table {
			cost += 3 + strings.Count(otherTable, ".") // model.vp is likelier than model.axes.vp
		} else if strings.HasPrefix(other, strings.ToLower(name)) {
			cost = min(cost, 2)
		}
		if cost < least && (isTable(t) || !wantTable || table != "") {
			nearest, least = join(otherTable, other), cost
		}
	})
	key, kind, place := join(table, name), "key", "The keys of ["+table+"]"
	if table == "" {
		place = "The tables"
	}
	if wantTable {
		kind = "table"
	}
	return keyError{key, fmt.Sprintf("unknown %s %s; did you mean %s? %s are %s", kind, key, nearest, place, strings.Join(names(t), ", "))}
}

// longestShown is the most bytes of a value that a message quotes.
const longestShown = 400

// show writes a value for a message, leaving out the middle of a long one.
func show(value any) string { return bounded.Abridge(format(value), longestShown) }

// format writes a value much as TOML does.
func format(value any) string {
	if s, ok := value.(fmt.Stringer); ok {
		return s.String()
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Map:
		return "a table"
	case reflect.Slice, reflect.Array:
		parts := make([]string, v.Len())
		for i := range parts {
			parts[i] = format(v.Index(i).Interface())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(value)
}
