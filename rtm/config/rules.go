package config

import (
	"math"
	"slices"
	"strings"
)

// This file holds the rules from which each table's check method is built. A rule returns nil if its
// key is valid, so cmp.Or of a list of rules is the first error among them. The argument named
// allowed completes the sentence "KEY is VALUE, but must be ...".

// want returns an error for a key's value unless valid is true.
func want(valid bool, key string, value any, allowed string) error {
	if valid {
		return nil
	}
	return badValue(key, value, allowed)
}

// required returns an error that asks for a key unless present is true.
func required(present bool, key, what string) error {
	if present {
		return nil
	}
	return missing(key, what)
}

// optional checks a number that may be left out.
func optional(key string, value *float64, valid func(float64) bool, allowed string) error {
	if value == nil {
		return nil
	}
	return want(valid(*value), key, *value, allowed)
}

// requiredPositive checks a number that must be given, and be above 0.
func requiredPositive(key string, value float64, unit string) error {
	allowed := "a number of " + unit + " above 0"
	if value == 0 {
		return keyErrorf(key, "%s is 0 or missing; give %s", key, allowed)
	}
	return want(positive(value), key, value, allowed)
}

// oneOf checks a key that has a fixed list of choices.
func oneOf[T comparable](key string, value T, choices ...T) error {
	allowed := strings.Trim(formatShort(choices), "[]")
	if i := strings.LastIndex(allowed, ", "); i >= 0 {
		allowed = allowed[:i] + " or" + allowed[i+1:]
	}
	return want(slices.Contains(choices, value), key, value, allowed)
}

// every reports whether all the values are valid.
func every[T any](values []T, valid func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !valid(v) })
}

// valueOrZero returns *p, or the zero value if p is nil.
func valueOrZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// TOML can spell inf and nan, so positive and notNegative require a finite number too.
func finite(x float64) bool      { return !math.IsNaN(x) && !math.IsInf(x, 0) }
func positive(x float64) bool    { return x > 0 && finite(x) }
func notNegative(x float64) bool { return x >= 0 && finite(x) }
