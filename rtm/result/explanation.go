package result

// An Explanation is what rtm report -json prints. All but the findings need a trace; see [Trace].
type Explanation struct {
	Version  int       `json:"version"`
	Findings []Finding `json:"findings"` // costliest first
	Patterns []Pattern `json:"patterns"`
	Delays   []Delay   `json:"delays,omitempty"`
	Missing  []string  `json:"missing,omitempty"`
	Cut      []string  `json:"cut,omitempty"`
}
