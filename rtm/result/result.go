// Package result holds what rtm tells scripts: the run report, the plan and the
// benchmark, as they appear in JSON. Fields are only ever added.
package result

import "time"

// Version is the format version of the documents.
const Version = 1

// A Setup is how a run is discretised and shared out. Lists by axis are x, z in 2D and x, y, z in 3D.
type Setup struct {
	Version int `json:"version"`

	Physics      string    `json:"physics"` // "isotropic", "vti" or "tti", with " with density" if the model has one
	FreeSurface  bool      `json:"free_surface"`
	Shape        []int     `json:"shape"`   // of the propagation grid over the whole model
	Spacing      []float64 `json:"spacing"` // m
	Order        int       `json:"order"`
	TimeStep     float64   `json:"time_step"`     // s
	MaxFrequency float64   `json:"max_frequency"` // Hz
	// PointsPerWavelength is at the highest frequency and the lowest velocity, on the coarsest axis.
	PointsPerWavelength float64 `json:"points_per_wavelength"`

	Shots           int    `json:"shots"`
	ShotsOutOfReach int    `json:"shots_out_of_reach,omitempty"` // of imaging.window; Shots does not count them
	Ranks           int    `json:"ranks"`
	RanksPerShot    int    `json:"ranks_per_shot"`
	Cuts            []int  `json:"cuts"` // pieces of a shot along each axis
	Device          string `json:"device"`
	DeviceName      string `json:"device_name"` // rank 0's
	Threads         int    `json:"threads"`     // rank 0's
	Wavefield       string `json:"wavefield,omitempty"`
	SnapshotBits    int    `json:"snapshot_bits,omitempty"` // of a value: 16 or 32

	MemoryBytes       int `json:"memory_bytes"`                  // planned host memory of the largest rank
	DeviceMemoryBytes int `json:"device_memory_bytes,omitempty"` // and of its GPU
	DiskBytes         int `json:"disk_bytes,omitempty"`          // and of its scratch file

	Warnings []string `json:"warnings,omitempty"`
}

// A Plan is what a run would do.
type Plan struct {
	Setup
	Traces          int         `json:"traces"`
	TracesEstimated bool        `json:"traces_estimated,omitempty"` // from some shots, since data.offsets cuts a large survey
	Steps           int         `json:"steps"`                      // of one propagation of the longest shot
	PartShape       []int       `json:"part_shape"`                 // of one rank's cells of the largest shot, layers included
	ShotsResumed    int         `json:"shots_resumed"`              // already in the work folder
	Seconds         float64     `json:"seconds"`                    // estimated, from nominal rates
	Bottleneck      *Link       `json:"bottleneck,omitempty"`
	Groups          [][]int     `json:"groups,omitempty"` // the ranks of each shot group, if shots are split
	Wavefields      []Wavefield `json:"wavefields,omitempty"`
	Gathers         *Gathers    `json:"gathers,omitempty"`
}

// Gathers is the size of the common-image gathers that a run writes.
type Gathers struct {
	Kind   string `json:"kind"`
	Count  int    `json:"count"`
	Traces int    `json:"traces"` // in each
	Bytes  int    `json:"bytes"`  // of all their samples
}

// A Link is the narrowest that a border crosses.
type Link struct {
	Kind            string    `json:"kind"`
	Ranks           [2]int    `json:"ranks"`
	Hosts           [2]string `json:"hosts"`
	Gbps            float64   `json:"gbps"`
	ExchangeSeconds float64   `json:"exchange_seconds"` // predicted, for the slowest exchange of a step
}

// A Wavefield is what one way of replaying the source would take, on one rank, for the largest shot.
type Wavefield struct {
	Name              string  `json:"name"`
	SnapshotBits      int     `json:"snapshot_bits,omitempty"`
	Fits              bool    `json:"fits"`
	MemoryBytes       int     `json:"memory_bytes"`
	DeviceMemoryBytes int     `json:"device_memory_bytes,omitempty"`
	DiskBytes         int     `json:"disk_bytes"`
	Seconds           float64 `json:"seconds"`
}

// A Report describes a finished run.
type Report struct {
	Setup
	MPI           string       `json:"mpi,omitempty"`
	ShotsMigrated int          `json:"shots_migrated"` // in this run
	ShotsResumed  int          `json:"shots_resumed"`
	ShotsModelled int          `json:"shots_modelled,omitempty"`
	ShotsFailed   []FailedShot `json:"shots_failed,omitempty"`
	TracesSkipped int          `json:"traces_skipped"` // for samples that are not finite

	Seconds         float64 `json:"seconds"`
	CellUpdates     int     `json:"cell_updates"`
	PeakMemoryBytes int     `json:"peak_memory_bytes"` // measured, on the largest rank
	Saves           int     `json:"saves"`
	SaveSeconds     float64 `json:"save_seconds"` // mostly behind the shots
	Border          *Border `json:"border,omitempty"`

	// Image and Picture are the paths of the image and its quick look, from the report's folder. Modelling has neither.
	Image    string    `json:"image,omitempty"`
	Picture  string    `json:"picture,omitempty"`
	Energy   Energy    `json:"energy"`
	Findings []Finding `json:"findings"`           // costliest first
	Counters *Counters `json:"counters,omitempty"` // only rank 0 is given them
	// Traced is when the run began its trace, if it has one. The trace's files say the same, which tells them from another run's.
	Traced time.Time `json:"traced,omitzero"`
}

// A FailedShot was left out of the image.
type FailedShot struct {
	Number int    `json:"number"`
	Reason string `json:"reason"`
}

// Border measures the exchange between the ranks of split shots.
type Border struct {
	Bytes int `json:"bytes"` // sent by all ranks
	// Gbps is what a rank sent while it had messages in flight, on average over the ranks.
	Gbps float64 `json:"gbps"`
	// WaitSeconds is how long a rank's host waited for borders, on average. A GPU may still have been busy.
	WaitSeconds float64 `json:"wait_seconds"`
	// Direct says that MPI moved the borders from and to GPU memory.
	Direct bool `json:"direct,omitempty"`
}

// A Bench is the speed of the bare time step.
type Bench struct {
	Workload
	Steps  int    `json:"steps"`
	Tuning string `json:"tuning,omitempty"` // what `rtm tune` found, if it was run
	// GPts is billions of cell updates per second.
	GPts float64 `json:"gpts"`
	// CeilingGPts is what a streaming kernel reaches with the same bytes per cell.
	CeilingGPts float64 `json:"ceiling_gpts"`
}

// A Tune is the outcome of a search for the best way to take a workload's steps.
type Tune struct {
	Workload
	For        string      `json:"for"` // "time" or "energy"
	Winner     Candidate   `json:"winner"`
	Candidates []Candidate `json:"candidates"`
	Cache      string      `json:"cache"` // the file that holds the winner
}

// A Candidate is one of those ways.
type Candidate struct {
	Tuning   string  `json:"tuning"`             // for people to read
	Cost     float64 `json:"cost,omitempty"`     // as a multiple of the untuned time or energy
	Rejected string  `json:"rejected,omitempty"` // why it failed the check against the reference
}

// A Workload is time steps of one kind on one device.
type Workload struct {
	Version    int    `json:"version"`
	Device     string `json:"device"`
	DeviceName string `json:"device_name"`
	Threads    int    `json:"threads"`
	Physics    string `json:"physics"`
	Shape      []int  `json:"shape"`
	Order      int    `json:"order"`
}
