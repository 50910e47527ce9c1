package config

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"rtm.example/rtm/internal/sys/bounded"
)

// A keyError is an error in one key. It keeps the key apart from its message, so that the loader can
// say which line of the file, or which override, is at fault.
type keyError struct{ key, message string }

func (e keyError) Error() string { return e.message }

// keyErrorf returns an error in a key. The message should name the key itself.
func keyErrorf(key, format string, values ...any) error {
	return keyError{key, fmt.Sprintf(format, values...)}
}

// badValue returns the error for a value that its key does not allow.
func badValue(key string, value any, allowed string) error {
	return keyErrorf(key, "%s is %s, but must be %s", key, formatShort(value), allowed)
}

// missing returns the error for a required key that was not given.
func missing(key, what string) error { return keyErrorf(key, "%s is missing; give %s", key, what) }

// keyOf returns the key that an error is about, or "".
func keyOf(err error) string {
	e, _ := errors.AsType[keyError](err)
	return e.key
}

// abridge leaves out the middle of a text that is too long to quote in a message.
func abridge(text string) string {
	const maxQuoted = 400 // bytes
	return bounded.Abridge(text, maxQuoted)
}

// formatShort formats a value for a message.
func formatShort(value any) string { return abridge(formatValue(value)) }

// formatValue formats a value much as TOML does.
func formatValue(value any) string {
	if s, ok := value.(fmt.Stringer); ok {
		return s.String()
	}
	v := reflect.ValueOf(value)
	switch v.Kind() {
	case reflect.String:
		return strconv.Quote(v.String())
	case reflect.Map:
		return "a table"
	case reflect.Slice, reflect.Array:
		parts := make([]string, v.Len())
		for i := range parts {
			parts[i] = formatValue(v.Index(i).Interface())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return fmt.Sprint(value)
}
