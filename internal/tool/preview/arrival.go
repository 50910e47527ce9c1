package preview

import "rtm.example/rtm/internal/data/survey"

// arrivals returns when the peak of the direct wave reaches each trace: the wavelet's
// delay, and the time along the straight line from the source.
func (s scene) arrivals(traces []survey.Trace) (times []float64, err error) {
	medium, err := s.Medium(s.model, s.gather)
	if err != nil {
		return nil, err
	}
	for _, t := range traces {
		times = append(times, s.Wavelet.Delay+medium.Straight(s.gather.Source, s.gather.AtTrueOffset(&t)))
	}
	return times, nil
}
