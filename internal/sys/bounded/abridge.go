package bounded

import "strings"

// Abridge shortens a text to about limit bytes by leaving out its middle, so that a message
// which quotes a huge value still shows how it starts and the cure with which it ends.
func Abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(head, "") + " … " + strings.ToValidUTF8(tail, "")
}
