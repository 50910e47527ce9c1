package config

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func want(ok bool, key string, value any, allowed string) error {
	if ok {
		return nil
	}
	return refuse(key, value, allowed)
}

func required(present bool, key, what string) error {
	if present {
		return nil
	}
	return keyError{key, fmt.Sprintf("%s is missing; give %s", key, what)}
}

func optional(key string, value *float64, ok func(float64) bool, allowed string) error {
	if value == nil {
		return nil
	}
	return want(ok(*value), key, *value, allowed)
}

// above0 checks a number that is required.
func above0(key string, value float64, unit string) error {
	allowed := "a number of " + unit + " above 0"
	if value == 0 {
		return keyError{key, fmt.Sprintf("%s is 0 or missing; give %s", key, allowed)}
	}
	return want(positive(value), key, value, allowed)
}

func oneOf[T comparable](key string, value T, choices ...T) error {
	allowed := strings.Trim(show(choices), "[]")
	if i := strings.LastIndex(allowed, ", "); i >= 0 {
		allowed = allowed[:i] + " or" + allowed[i+1:]
	}
	return want(slices.Contains(choices, value), key, value, allowed)
}

func every[T any](values []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !ok(v) })
}

func finite(x float64) bool   { return !math.IsNaN(x) && !math.IsInf(x, 0) }
func positive(x float64) bool { return x > 0 && finite(x) }
