package config

import "cmp"

// SampleFormatCode returns SEG-Y's code for a value of data.sample_format or model.sample_format, or 0
// for "auto".
func SampleFormatCode(name string) int {
	return map[string]int{"ibm": 1, "int32": 2, "int16": 3, "ieee": 5, "double": 6, "int24": 7, "int8": 8}[name]
}

func checkSampleFormat(key, name string) error {
	return oneOf(key, cmp.Or(name, "auto"), "auto", "ibm", "ieee", "double", "int8", "int16", "int24", "int32")
}
