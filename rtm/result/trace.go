package result

// A Trace is what was found in the folder that output.trace names. Times are in
// seconds, and instants are counted from the trace's first event.
type Trace struct {
	Ranks   int     `json:"ranks"`  // of the job, with or without a file
	Events  int     `json:"events"` // sends, receives, collectives and phases; a wait counts with its request
	Seconds float64 `json:"seconds"`
	// ClockSeconds bounds the error of any rank's clock against rank 0's.
	ClockSeconds float64  `json:"clock_seconds"`
	Missing      []string `json:"missing,omitempty"` // rank files that are absent, unreadable or from another run
	Cut          []string `json:"cut,omitempty"`     // rank files that end early, read up to their last whole record

	Patterns []Pattern `json:"patterns"`         // longest total time first
	Delays   []Delay   `json:"delays,omitempty"` // over all messages, in a pattern or not; costliest first
}

// A Pattern is a set of messages that the same ranks exchange in the same order, again and again.
type Pattern struct {
	// Kind is read from the graph alone: "pair", "chain", "ring", "stencil", "star", "tree" or "graph".
	Kind  string `json:"kind"`
	Phase string `json:"phase,omitempty"` // the phase that holds most of its waits
	Ranks []int  `json:"ranks"`
	Tags  []int  `json:"tags"`
	Count int    `json:"count"` // of instances
	// Copies is how many sets of ranks run it separately, such as shot groups. Ranks, Count and the times cover all of them.
	Copies int `json:"copies"`

	Messages int `json:"messages"` // in the fullest instances
	Bytes    int `json:"bytes"`    // in one of those, on average
	// Seconds is the sum of the instances' times, each from its first event to its last on the rank that took longest.
	Seconds        float64 `json:"seconds"`
	TypicalSeconds float64 `json:"typical_seconds"` // the median instance
	WaitSeconds    float64 `json:"wait_seconds"`    // spent blocked in it, summed over the ranks' main threads

	Shape      Shape   `json:"shape"`
	StrayCount int     `json:"stray_count"`
	Strays     []Stray `json:"strays,omitempty"` // the slowest few
	Delays     []Delay `json:"delays,omitempty"` // the costliest few
}

// A Shape is one instance of a pattern, small enough to draw: at most 16 rows of 32 steps.
// With more ranks than rows, those that act alike share a row.
type Shape struct {
	Rows    []Row   `json:"rows"`
	Arrows  []Arrow `json:"arrows"`
	Omitted int     `json:"omitted,omitempty"` // ranks that are in no row
}

// A Row is what one rank does in a pattern, in order.
type Row struct {
	Rank  int    `json:"rank"`
	Alike int    `json:"alike"` // how many ranks the row stands for, itself included
	Steps []Step `json:"steps"`
	More  int    `json:"more,omitempty"` // steps left out
}

// A Step is a send or a receive, or several in a row with the same peer and tag.
type Step struct {
	Kind     string `json:"kind"` // "send" or "receive"
	Peer     int    `json:"peer"`
	Tag      int    `json:"tag"`
	Messages int    `json:"messages"`
	Bytes    int    `json:"bytes"`
	// Start and End are from the start of a typical instance: when it was posted, and when its wait ended.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// An Arrow joins a send to its receive. Each end is an index into Rows, then one into its Steps.
type Arrow struct {
	From [2]int `json:"from"`
	To   [2]int `json:"to"`
}

// A Stray is an instance that took far longer than is typical.
type Stray struct {
	Instance int     `json:"instance"` // counted from 0
	Start    float64 `json:"start"`
	Seconds  float64 `json:"seconds"`
	Origin   int     `json:"origin"` // the rank that began its longest wait, or else the one that took longest
}

// A Delay is the waiting that one rank began. A rank that is late only because
// it waited for another passes the blame on.
type Delay struct {
	Kind    string  `json:"kind"` // "late sender" or "late receiver", as the waiting ranks saw it
	Origin  int     `json:"origin"`
	Host    string  `json:"host"`            // the origin's
	Phase   string  `json:"phase,omitempty"` // what the origin was mostly doing
	Ranks   []int   `json:"ranks"`           // that waited
	Count   int     `json:"count"`           // of waits
	Seconds float64 `json:"seconds"`         // summed over the ranks that waited
	Path    []int   `json:"path"`            // of the longest wait: the rank that waited first, the origin last
}
