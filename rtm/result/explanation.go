package result

// An Explanation is what rtm report -json prints. The fields after Findings are filled only if
// there is a trace, and are those of [Trace].
type Explanation struct {
	Version int `json:"version"`
	// Findings lists the causes of lost time, costliest first.
	Findings []Finding `json:"findings"`
	Patterns []Pattern `json:"patterns"`
	Delays   []Delay   `json:"delays,omitempty"`
	Missing  []string  `json:"missing,omitempty"`
	Cut      []string  `json:"cut,omitempty"`
}
