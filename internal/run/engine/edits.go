package engine

import (
	"rtm.example/rtm/internal/data/survey"
	"rtm.example/rtm/rtm/result"
)

// This file counts the traces that were left out or repaired for their samples, over all shots and ranks.

func addEdits(a, b survey.Edits) survey.Edits {
	return survey.Edits{NotFinite: a.NotFinite + b.NotFinite, Wild: a.Wild + b.Wild, Spiky: a.Spiky + b.Spiky}
}

// editScalars returns a shot's counts as the scalars of a migration, which the scheduler sums.
func editScalars(e survey.Edits) []float64 {
	return []float64{float64(e.NotFinite), float64(e.Wild), float64(e.Spiky)}
}

// editsOf is the inverse of editScalars. A pass that migrated no shot has no scalars.
func editsOf(scalars []float64) survey.Edits {
	var counts [3]float64
	copy(counts[:], scalars)
	return survey.Edits{NotFinite: int(counts[0]), Wild: int(counts[1]), Spiky: int(counts[2])}
}

func reportEdits(report *result.Report, e survey.Edits) {
	report.TracesSkipped, report.TracesWild, report.TracesDespiked = e.NotFinite, e.Wild, e.Spiky
}

func (w *worker) warnOfEdits(report *result.Report) {
	const keep = "data.keep_wild = true migrates such values as they are"
	if n := report.TracesSkipped; n > 0 {
		w.logf("warning: left out %s with NaN or infinite samples", plural(n, "trace"))
	}
	if n := report.TracesWild; n > 0 {
		w.logf("warning: left out %s, far louder than the rest of the shot; %s", plural(n, "wild trace"), keep)
	}
	if n := report.TracesDespiked; n > 0 {
		w.logf("warning: removed spikes from %s; %s", plural(n, "trace"), keep)
	}
}
