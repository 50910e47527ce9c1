// Package config describes a run: the tables and keys of run.toml as plain structs.
//
// Lengths are metres, times seconds and frequencies hertz. Lists by axis are x, z in 2D and x, y, z in 3D.
package config

import (
	"time"

	"rtm.example/rtm/io/segy"
)

// A Config is the whole of run.toml. Start from [Default] or [Load].
type Config struct {
	File        string      `toml:"-"` // absolute path of the file it was loaded from, if any
	Model       Model       `toml:"model"`
	Data        Data        `toml:"data"`
	Source      Source      `toml:"source"`
	Propagation Propagation `toml:"propagation"`
	Imaging     Imaging     `toml:"imaging"`
	Compute     Compute     `toml:"compute"`
	Output      Output      `toml:"output"`
	Gathers     *Gathers    `toml:"gathers"`
	Survey      *Survey     `toml:"survey"` // regular geometry in place of Data.Files

	written []string // the keys that a file or -set gave, such as "data.shots"
}

// Data is the recorded shots, and how to read and prepare them.
type Data struct {
	Files         []string     `toml:"files"`          // patterns for [path/filepath.Glob]
	Shots         string       `toml:"shots"`          // "all", or field record numbers: "101-104,110"
	Datum         float64      `toml:"datum"`          // elevation of z = 0
	Elevations    string       `toml:"elevations"`     // "up", or "down" for depths stored as positive elevations
	SourceDepth   *float64     `toml:"source_depth"`   // overrides the headers
	ReceiverDepth *Depth       `toml:"receiver_depth"` // overrides the headers
	Mute          [][2]float64 `toml:"mute"`           // (|offset|, time) points before which traces are zeroed; nil mutes the first arrival, and an empty list nothing
	Bandpass      []float64    `toml:"bandpass"`       // four corner frequencies, rising
	SkipFailed    bool         `toml:"skip_failed"`    // go on without a shot that fails

	Offsets     []float64 `toml:"offsets"`      // the least and the greatest that is kept
	TimeGain    float64   `toml:"time_gain"`    // power of the time since the wavelet's peak
	Polarity    string    `toml:"polarity"`     // "normal" or "reversed"
	EdgeTaper   float64   `toml:"edge_taper"`   // metres over which the edges of a spread fade
	EndTaper    *float64  `toml:"end_taper"`    // seconds over which the end of a trace fades; nil means one period of the wavelet
	PointSource bool      `toml:"point_source"` // correct a real line for a 2D model
	MaxTime     *float64  `toml:"max_time"`     // later samples are dropped

	// These override what trace headers say.
	Headers          segy.Remap `toml:"headers"`      // fields that are not where the standard puts them
	LengthUnits      string     `toml:"length_units"` // "auto", "m" or "ft"
	CoordinateScalar *int       `toml:"coordinate_scalar"`
	IgnoreOffsets    bool       `toml:"ignore_offsets"` // the coordinates are right, though the stated offsets contradict them

	Select   *Select `toml:"select"`    // nil takes every live trace
	Gather   string  `toml:"gather"`    // "shot", or "receiver" to migrate each receiver's traces by reciprocity
	ShotStep int     `toml:"shot_step"` // take every so-manyth of Shots
}

// Source is the source wavelet.
type Source struct {
	Wavelet       string    `toml:"wavelet"`        // "ricker", "ormsby" or a file's path
	PeakFrequency float64   `toml:"peak_frequency"` // only a Ricker needs it
	Corners       []float64 `toml:"corners"`        // an Ormsby's four frequencies
	Interval      float64   `toml:"interval"`       // between a file's samples; 0 takes the file's own
	MinimumPhase  bool      `toml:"minimum_phase"`  // keep only the wavelet's amplitude spectrum
	Delay         float64   `toml:"delay"`          // time of the peak on the traces' axis
	Align         string    `toml:"align"`          // "peak", or "origin" to put the wavelet's own time 0 at Delay
}

// Propagation is the finite-difference scheme.
type Propagation struct {
	MaxFrequency float64 `toml:"max_frequency"` // 0 means 2.5 × Source.PeakFrequency, or the top of the wavelet's band
	Order        int     `toml:"order"`         // in space: 4, 8, 12 or 16
	Spacing      Spacing `toml:"spacing"`
	TimeStep     Seconds `toml:"time_step"`

	FreeSurface          bool `toml:"free_surface"`          // the top of the model reflects, with zero pressure
	DispersionCorrection bool `toml:"dispersion_correction"` // remove the time step's error from arrival times

	MaxDepth *float64 `toml:"max_depth"` // the model is cut off there
}

// Imaging is the imaging condition and the filters on the stack.
type Imaging struct {
	Condition    string       `toml:"condition"`    // "cross-correlation" or "inverse-scattering"
	Phase        string       `toml:"phase"`        // "reflectivity" or "adjoint"
	Illumination bool         `toml:"illumination"` // divide the stack by the stacked source energy
	Laplacian    *bool        `toml:"laplacian"`    // nil means true, except with inverse scattering
	Mirror       bool         `toml:"mirror"`       // migrate the down-going wave at sea-floor nodes
	Aperture     *float64     `toml:"aperture"`     // beyond a shot's stations; nil means as far as its record reaches, +Inf the whole model
	Window       [][2]float64 `toml:"window"`       // the range that is imaged, by axis; empty means all
}

// Compute is how the run uses the machine.
type Compute struct {
	Device        string        `toml:"device"`  // "auto", "cpu", "cuda" or "opencl"
	Threads       Count         `toml:"threads"` // per rank
	RanksPerShot  Count         `toml:"ranks_per_shot"`
	Memory        Bytes         `toml:"memory"`         // host memory per rank, all included
	Wavefield     string        `toml:"wavefield"`      // "auto", "snapshots", "boundaries" or "checkpoints"
	ActiveRegions bool          `toml:"active_regions"` // skip the cells that cannot matter
	Scratch       string        `toml:"scratch"`        // folder for temporary files
	Topology      string        `toml:"topology"`       // file that describes the network
	Placement     string        `toml:"placement"`      // "auto" or "rank-order"
	Timeout       time.Duration `toml:"timeout"`        // how long to wait for a silent rank
}

// Survey is a regular acquisition geometry.
type Survey struct {
	Sources   Array   `toml:"sources"`
	Receivers Array   `toml:"receivers"`
	Duration  float64 `toml:"duration"` // of a trace
	Interval  float64 `toml:"interval"` // between samples
}

// An Array is a line or a lattice of stations at one depth.
type Array struct {
	First  []float64 `toml:"first"`  // position of the first station
	Step   []float64 `toml:"step"`   // per horizontal axis
	Count  []int     `toml:"count"`  // per horizontal axis
	Moving bool      `toml:"moving"` // receivers only: First is horizontally relative to the source
}

// A Property of the earth is read from Path or, if that is empty, is Constant everywhere.
type Property struct {
	Path     string
	Constant float64
}

// Spacing chooses the propagation grid. The zero value is "auto".
type Spacing struct {
	Model  bool      // the model's own spacing
	Metres []float64 // by axis
}

// Seconds is a length of time. Zero is "auto".
type Seconds float64

// Count is a number of things. Zero is "auto".
type Count int

// Bytes is an amount of memory, written like "16GiB". Zero is "auto".
type Bytes int

// Default returns the defaults. The caller must add Model.VP, Source.PeakFrequency, and Data.Files or Survey.
func Default() Config {
	return Config{
		Model:       defaultModel(),
		Data:        Data{Shots: "all", ShotStep: 1, Gather: "shot", LengthUnits: "auto", Elevations: "up", Polarity: "normal"},
		Source:      Source{Wavelet: Ricker, Align: "peak"},
		Propagation: Propagation{Order: 8, DispersionCorrection: true},
		Imaging:     Imaging{Condition: "cross-correlation", Phase: "reflectivity", Illumination: true},
		Compute:     Compute{Device: "auto", Wavefield: "auto", ActiveRegions: true, Placement: "auto", Timeout: 10 * time.Minute},
		Output:      Output{Image: "image.sgy", ShotsByteOrder: "auto", SaveEvery: 5 * time.Minute},
	}
}
