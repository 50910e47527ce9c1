package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"rtm.example/rtm/io/segy"
)

// apply overwrites the keys that tables has. Its relative paths start at folder.
func (c *Config) apply(tables any, folder string) error {
	if err := decode("", tables, reflect.ValueOf(c).Elem()); err != nil {
		return err
	}
	c.noteWritten(tables)
	return c.anchor(folder)
}

// decode stores a parsed TOML value in the field that key names.
// The TOML library's own decoder would ignore case, take a bare number as nanoseconds, and speak of Go types.
func decode(key string, value any, field reflect.Value) error {
	if (key == "imaging.aperture" || key == "data.end_taper") && isAuto(value) {
		field.SetZero()
		return nil
	}
	if field.Kind() == reflect.Pointer {
		if field.IsNil() {
			field.Set(reflect.New(field.Type().Elem()))
		}
		field = field.Elem()
	}
	if b, ok := value.(bare); ok {
		switch value = b.value; field.Interface().(type) {
		case string, []string:
			value = b.text
		}
	}
	if headers, ok := field.Addr().Interface().(*segy.Remap); ok {
		return decodeHeaders(key, value, headers)
	}
	if isTable(field.Type()) {
		return decodeTable(key, value, field)
	}
	if allowed, ok := convert(key, value, field.Addr().Interface()); !ok {
		return refuse(key, value, allowed)
	}
	return nil
}

func isAuto(value any) bool {
	if b, ok := value.(bare); ok {
		return b.text == "auto"
	}
	text, _ := value.(string)
	return text == "auto"
}

func decodeTable(key string, value any, table reflect.Value) error {
	entries, ok := value.(map[string]any)
	if !ok {
		return refuse(key, value, "a table, with the keys "+strings.Join(names(table.Type()), ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		index, ok := fields(table.Type())[name]
		if !ok {
			return unknown(key, name, entries[name], table.Type())
		}
		if err := decode(join(key, name), entries[name], table.Field(index)); err != nil {
			return err
		}
	}
	return nil
}

// convert stores value through a pointer to a field, and says what the field allows.
// Where a field's zero stands for a default, a zero that is written out is refused here; other ranges are for Check.
func convert(key string, value, field any) (allowed string, ok bool) {
	text, isText := value.(string)
	switch p := field.(type) {
	case *bool:
		*p, ok = value.(bool)
		return "true or false", ok
	case *string:
		if key == "data.shots" && !isText {
			*p, ok = shotList(value)
			return allowedShots, ok
		}
		*p = text
		return "text in double quotes", isText
	case *int:
		*p, ok = integer(value)
		return "a whole number", ok
	case *float64:
		if *p, ok = number(value); key == "propagation.max_frequency" && *p == 0 {
			return allowedMaxFrequency, false
		}
		return "a number, with a decimal point if any and no quotes or unit", ok
	case *[]string:
		if *p, ok = list(value, as[string]); isText {
			*p, ok = []string{text}, true
		}
		return `a list of paths, such as ["shots/*.sgy"]`, ok
	case *[]int:
		*p, ok = list(value, integer)
		return "a list of whole numbers in brackets", ok
	case *[]float64:
		if *p, ok = list(value, number); key == "model.smooth" {
			if x, single := number(value); single {
				*p, ok = []float64{x}, true
			}
			return allowedSmooth, ok
		}
		return "a list of numbers in brackets", ok
	case *[][2]float64:
		*p, ok = list(value, pair)
		if key == "imaging.window" {
			return allowedWindow, ok
		}
		if ok && *p == nil {
			*p = [][2]float64{} // no mute, where nil is the automatic one
		}
		return allowedMute, ok || text == "auto"
	case *Backups:
		p.Count, p.Limited = integer(value)
		return allowedBackups, p.Limited || text == "all"
	case *Property:
		p.Path = text
		if p.Constant, ok = number(value); signed(key) {
			return allowedSigned, text != "" || ok
		}
		return allowedProperty, text != "" || ok && p.Constant != 0
	case *Depth:
		p.Metres, ok = number(value)
		p.Water = text == "water-depth"
		return allowedDepth, ok || p.Water
	case *Spacing:
		p.Model = text == "model"
		p.Metres, ok = list(value, number)
		return allowedSpacing, text == "auto" || p.Model || ok && len(p.Metres) > 0
	case *Seconds:
		x, _ := number(value)
		*p = Seconds(x)
		return allowedSeconds, text == "auto" || x != 0
	case *Count:
		n, whole := integer(value)
		*p = Count(n)
		return allowedCount, text == "auto" || whole && n != 0
	case *Bytes:
		n, err := humanize.ParseBytes(text)
		*p = Bytes(n)
		// The library would read "1,5GiB" as 15 GiB, and "16" as bytes.
		plain := !strings.Contains(text, ",") && strings.TrimRight(text, "0123456789. ") != ""
		return allowedBytes, text == "auto" || err == nil && plain && n > 0 && n <= math.MaxInt
	case *time.Duration:
		d, err := time.ParseDuration(text)
		*p = d
		return `a duration with its unit, such as "30s", "5m" or "1h30m"`, err == nil
	}
	return fmt.Sprintf("of a known kind, not %T", field), false
}

func as[T any](value any) (T, bool) {
	t, ok := value.(T)
	return t, ok
}

func integer(value any) (int, bool) {
	if x, ok := value.(float64); ok {
		return int(x), x == math.Trunc(x) && math.Abs(x) < 1<<53
	}
	n, ok := value.(int64)
	return int(n), ok
}

func number(value any) (float64, bool) {
	if n, ok := value.(int64); ok {
		return float64(n), true
	}
	return as[float64](value)
}

func pair(value any) ([2]float64, bool) {
	if x, ok := list(value, number); ok && len(x) == 2 {
		return [2]float64(x), true
	}
	return [2]float64{}, false
}

func list[T any](value any, element func(any) (T, bool)) ([]T, bool) {
	values, ok := value.([]any)
	var all []T
	for _, v := range values {
		e, ok := element(v)
		if !ok {
			return nil, false
		}
		all = append(all, e)
	}
	return all, ok
}

// shotList writes a whole number, or a list of them, as Data.Shots wants it.
func shotList(value any) (string, bool) {
	if n, ok := integer(value); ok {
		return fmt.Sprint(n), true
	}
	numbers, ok := list(value, integer)
	return strings.NewReplacer("[", "", "]", "", " ", "").Replace(format(numbers)), ok && len(numbers) > 0
}
