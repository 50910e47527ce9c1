package signal

// Live returns the factor, from 0 to 1, that the mutes and the end of a record leave of its sample at time t.
func (c Conditioning) Live(r Record, t float64) float64 {
	kept := c.Cut(r.Axis)
	muteTime := c.Mute.At(r.Offset)
	live := Ramp(t, muteTime, muteTime+cutTaper) * Ramp(kept.Time(kept.Count-1)-t, 0, c.EndTaper)
	for _, w := range r.Muted {
		live *= 1 - Ramp(t, w.From-w.Fade, w.From) + Ramp(t, w.To, w.To+w.Fade)
	}
	return live
}

// FirstLive returns the time before which the mutes leave nothing of a record.
func (c Conditioning) FirstLive(r Record) float64 {
	first := c.Mute.At(r.Offset)
	for _, w := range r.Muted {
		if w.From <= max(first, r.Axis.Start) {
			first = max(first, w.To)
		}
	}
	return first
}
