// Package segy reads and writes SEG-Y files.
//
// The standard is SEG-Y revision 2.1 (Society of Exploration Geophysicists, 2023). Comments cite it
// by header and bytes, which count from 1 as they do there. A file consists of:
//
//	the textual file header       bytes 1-3200
//	the binary file header        bytes 3201-3600
//	extended textual headers      3200 bytes each; optional
//	the traces                    each a 240-byte trace header, optional 240-byte
//	                              trace header extensions, and the samples
//	data trailers                 3200 bytes each; optional
//
// [Open] reads revisions 0 to 2.1, in either byte order and in every sample format but the obsolete
// format 4. The traces may differ in length. An [Encoder] writes revision 1, with IEEE floats.
package segy

// The sizes of the headers, in bytes.
const (
	textHeaderSize  = 3200
	fileHeaderSize  = 3600 // the textual and the binary file header together
	traceHeaderSize = 240
)
