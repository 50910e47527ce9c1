package bounded

import "strings"

// Abridge shortens a text to about limit bytes by leaving out its middle. An error message that
// quotes a huge value then still shows the cause at its start, and the remedy at its end.
func Abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(head, "") + " … " + strings.ToValidUTF8(tail, "")
}
