package result

// A Trace is what was found in the folder that output.trace names. Times are in
// seconds, and instants are counted from the trace's first event.
type Trace struct {
	// Ranks counts the ranks of the job, whether or not they left a file.
	Ranks int `json:"ranks"`
	// Events counts the sends, receives, collectives and phases. A wait counts with its request.
	Events  int     `json:"events"`
	Seconds float64 `json:"seconds"`
	// ClockSeconds bounds the error of any rank's clock against rank 0's.
	ClockSeconds float64 `json:"clock_seconds"`
	// Missing names the rank files that are absent, unreadable or from another run.
	Missing []string `json:"missing,omitempty"`
	// Cut names the rank files that end early. Each was read up to its last whole record.
	Cut []string `json:"cut,omitempty"`

	// Patterns lists the patterns with the most waiting first.
	Patterns []Pattern `json:"patterns"`
	// Delays covers all messages, whether or not they are in a pattern. The costliest is first,
	// and there are at most [MaxDelays].
	Delays []Delay `json:"delays,omitempty"`
}

// MaxDelays limits the length of [Trace.Delays].
const MaxDelays = 16

// A Pattern is a set of messages that the same ranks exchange in the same order, again and again.
type Pattern struct {
	// Name says what the messages are for, such as "border exchange". It is empty if that is unknown.
	Name string `json:"name,omitempty"`
	// Kind names the graph of who talks to whom: "pair", "chain", "ring", "stencil", "star", "tree"
	// or "graph".
	Kind string `json:"kind"`
	// Phase is the phase that holds most of the pattern's waiting.
	Phase string `json:"phase,omitempty"`
	// Phases lists each phase that holds at least a twentieth of that waiting, the longest first.
	Phases []string `json:"phases,omitempty"`
	Ranks  []int    `json:"ranks"`
	// Pairs lists the ranks that exchange messages, in order, with the lower of each pair first.
	Pairs [][2]int `json:"pairs"`
	Tags  []int    `json:"tags"`
	// Count is the number of instances, which are the pattern's repetitions.
	Count int `json:"count"`
	// Copies is how many sets of ranks run the pattern separately, such as shot groups. Ranks,
	// Count and the times cover all of them.
	Copies int `json:"copies"`

	// Messages counts the messages in the instances that have most, and Bytes is the mean size of
	// one of those instances.
	Messages int `json:"messages"`
	Bytes    int `json:"bytes"`
	// Seconds is the sum of the instances' times. Each is measured from its first event to its
	// last, on the rank that took longest.
	Seconds float64 `json:"seconds"`
	// TypicalSeconds is the median time of an instance.
	TypicalSeconds float64 `json:"typical_seconds"`
	// WaitSeconds is the time spent blocked in the pattern, summed over the ranks' main threads.
	WaitSeconds float64 `json:"wait_seconds"`

	Shape Shape `json:"shape"`
	// StrayCount counts the instances that took far longer than is typical, and Strays lists the
	// slowest few.
	StrayCount int     `json:"stray_count"`
	Strays     []Stray `json:"strays,omitempty"`
	// Delays lists the costliest few delays within the pattern.
	Delays []Delay `json:"delays,omitempty"`
}

// A Shape is one instance of a pattern, small enough to draw: at most 16 rows of 32 steps.
// With more ranks than rows, those that act alike share a row.
type Shape struct {
	Rows   []Row   `json:"rows"`
	Arrows []Arrow `json:"arrows"`
	// Omitted counts the ranks that are in no row.
	Omitted int `json:"omitted,omitempty"`
}

// A Row is what one rank does in a pattern, in order.
type Row struct {
	Rank int `json:"rank"`
	// Alike is how many ranks the row stands for, including Rank.
	Alike int    `json:"alike"`
	Steps []Step `json:"steps"`
	// More counts the steps that were left out.
	More int `json:"more,omitempty"`
}

// A Step is a send or a receive, or several in a row with the same peer and tag.
type Step struct {
	// Kind is "send" or "receive".
	Kind     string `json:"kind"`
	Peer     int    `json:"peer"`
	Tag      int    `json:"tag"`
	Messages int    `json:"messages"`
	Bytes    int    `json:"bytes"`
	// Start is when the step was posted, and End is when its wait ended. Both count from the start
	// of a typical instance.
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
	// Instance is the number of the instance, counted from 0.
	Instance int     `json:"instance"`
	Start    float64 `json:"start"`
	Seconds  float64 `json:"seconds"`
	// Origin is the rank that caused the instance's longest wait, or else the one that took
	// longest.
	Origin int `json:"origin"`
}

// These are the kinds of a [Delay].
const (
	// LateSender made a receive wait, since it had not yet sent the message.
	LateSender = "late sender"
	// LateReceiver made a send wait, since it had not yet asked for the message.
	LateReceiver = "late receiver"
)

// A Delay is the waiting that one rank caused. A rank that is late only because
// it waited for another passes the blame on.
type Delay struct {
	// Kind is [LateSender] or [LateReceiver], as the waiting ranks saw it.
	Kind string `json:"kind"`
	// Origin is the rank that caused the delay. Host is its host, and Phase is what it was mostly
	// doing.
	Origin int    `json:"origin"`
	Host   string `json:"host"`
	Phase  string `json:"phase,omitempty"`
	// Ranks lists the ranks that waited. Count is the number of their waits, and Seconds is the sum
	// of them.
	Ranks   []int   `json:"ranks"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	// Path is the chain of ranks behind the longest wait, from the rank that waited to Origin.
	Path []int `json:"path"`
}
