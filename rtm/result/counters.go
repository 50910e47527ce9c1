package result

// A Phase is something that a rank spends time on. It is in exactly one at any moment.
type Phase int

// The phases, in the order of [Rank.Seconds].
const (
	Read     Phase = iota // reading and preparing a shot's traces and model
	Forward               // propagating the source
	Backward              // propagating the records, and imaging
	Wait                  // for neighbours' borders, with nothing left to compute
	Replay                // recovering the source wavefield
	Save                  // held up by writing the stack, or modelled traces
	Reduce                // adding up a shot's image, or its traces
	Idle                  // waiting for a shot, or for other ranks to finish
	View                  // writing output.shot_images and output.snapshots

	Phases = iota // how many there are
)

func (p Phase) String() string {
	return [Phases]string{"read", "forward", "backward", "wait", "replay", "save", "reduce", "idle", "view"}[p]
}

// Counters say where a run's time went. Times are in seconds, from the start of the command.
//
// Positions are in metres from the model's first sample, and listed by axis as in [Setup].
// The position x, y lies on the map at Origin + x·XAxis + y·YAxis.
type Counters struct {
	Phases  []string `json:"phases"`  // the names of the entries of each rank's seconds
	Start   float64  `json:"start"`   // of the first shot; planning comes before
	Seconds float64  `json:"seconds"` // from then to the end of the last save; writing the image comes after

	Origin [2]float64 `json:"origin"`
	XAxis  [2]float64 `json:"x_axis"`
	YAxis  [2]float64 `json:"y_axis"`
	Extent []float64  `json:"extent"` // the position of the model's last sample

	Ranks []Rank `json:"ranks"` // by rank
	Shots []Shot `json:"shots"` // of this run, by their start
}

// A Rank is what one process did.
type Rank struct {
	Host   string `json:"host"`
	Switch string `json:"switch,omitempty"` // the switches above the host, outermost first, as "spine.leaf1"
	Device string `json:"device"`           // a GPU's UUID, or else the kind of device
	Group  int    `json:"group"`
	Piece  []int  `json:"piece,omitempty"` // its place among the pieces of a split shot, by axis

	Seconds    [Phases]float32 `json:"seconds"`          // by [Phase]
	Cells      int             `json:"cells"`            // updated
	Work       float32         `json:"work"`             // the same, each weighted by its cost: a cell of an absorbing layer counts for several
	Joules     float32         `json:"joules,omitempty"` // its share of its GPU's and its host's processors'
	Neighbours []Neighbour     `json:"neighbours,omitempty"`
	// Pace is the work of whichever rank of its group had most in each step, estimated from a sample of the steps.
	// A rank waits for as long as the difference from its own work takes. It is 0 if shots are not split, or it is unknown.
	Pace float32 `json:"pace,omitempty"`
}

// A Neighbour is the other end of one of a rank's borders.
type Neighbour struct {
	Rank  int `json:"rank"`
	Bytes int `json:"bytes"` // sent to it
	// Wait is the seconds for which the host waited for this border. Waits for different neighbours may overlap.
	Wait float32 `json:"wait"`
	// Gbps is the rate that the quickest quarter of the bytes reached. A late
	// neighbour lowers it too, so the higher of the two ends' is that of the link.
	Gbps float32 `json:"gbps"`
}

// A Shot is one shot's place and time, as its group's first rank saw it.
type Shot struct {
	Number int        `json:"number"`
	Source [2]float64 `json:"source"` // on the map
	// Edges holds, by axis, the positions that bound the shot's window and, between them, those where it is cut.
	// A rank's subdomain reaches along axis a from Edges[a][Piece[a]] to the next entry.
	Edges   [][]float32 `json:"edges"`
	Group   int         `json:"group"`
	Start   float32     `json:"start"`
	Seconds float32     `json:"seconds"`
	Work    float32     `json:"work"` // the cost of its domain's cells times its time steps
	Failed  bool        `json:"failed,omitempty"`
}

// Energy is what the GPUs and processors drew while the shots ran, other programs' use of them included.
type Energy struct {
	Joules        float64 `json:"joules,omitempty"`
	JoulesPerShot float64 `json:"joules_per_shot,omitempty"`
	// Sources says what the figures cover: "nvml" for GPUs, and "rapl" for processors and their memory.
	Sources []string `json:"sources,omitempty"`
	// Unknown says why there are no figures, or what they lack.
	Unknown string `json:"unknown,omitempty"`
}

// A Finding is one cause of lost time.
type Finding struct {
	Kind    string  `json:"kind"` // such as "slow-rank"
	Text    string  `json:"text"` // the cause and its cost
	Cure    string  `json:"cure"`
	Ranks   []int   `json:"ranks"`   // at fault
	Seconds float64 `json:"seconds"` // by which the run would be shorter without it; an estimate
}
