// Package signal processes time series: source wavelets, the conditioning and filtering of traces,
// sinc interpolation, and the correction of time dispersion.
//
// Times are in seconds, frequencies in hertz, and offsets in metres.
package signal
