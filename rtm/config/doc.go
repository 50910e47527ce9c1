// Package config describes a run: the tables and keys of run.toml, as plain structs.
//
// [Load] reads a file. A program may instead start from [Default] and set the fields. Lengths are in
// metres, times in seconds and frequencies in hertz. A list by axis is [x, z] in 2D and [x, y, z]
// in 3D.
//
// # Adding a key
//
// Each table has a source file of its own, such as imaging.go for [Imaging]. To add a key:
//
//  1. Add a field with a toml tag to the table's struct. The decoder finds it by that tag. Only a
//     new type of value needs a case in convert.go, and a path needs a line in paths.go.
//  2. Give it a default in [Default], unless that is the zero value.
//  3. Add its allowed range to the table's check method.
//  4. Describe it in docs/keys.md.
//  5. If it changes the image, add it to the fingerprint in internal/run/plan, so that shots
//     migrated with different values are never summed. Leave it out of the fingerprint while it has
//     its default, so that state saved before the key existed still resumes. A test there fails
//     until the key is either covered or declared harmless.
package config
