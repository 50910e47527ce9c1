package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// hashStation hashes where and when a trace was recorded, to the millimetre and microsecond.
// Sums of it do not depend on the traces' order.
func hashStation(r *row) (h uint64) {
	for _, v := range [...]float64{r.receiver[0], r.receiver[1], r.receiver[2], 1e3 * r.start} {
		h += uint64(int64(math.Round(1e3*v))) + 0x9e3779b97f4a7c15 // SplitMix64 (Steele, Lea and Flood 2014)
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}

// A sample watches the stations of a shot that have the least hashes, in rising order. They are a fair
// draw of all its stations, and none is admitted after a trace of it has been passed over.
type sample []station

type station struct {
	hash   uint64
	traces int
}

func (s *sample) add(hash uint64) {
	const size = 16
	if len(*s) == size && hash > (*s)[size-1].hash {
		return
	}
	i, found := slices.BinarySearchFunc(*s, hash, func(w station, h uint64) int { return cmp.Compare(w.hash, h) })
	if !found {
		*s = slices.Insert((*s)[:min(len(*s), size-1)], i, station{hash: hash})
	}
	(*s)[i].traces++
}

func (s sample) crowding() (sampled, crowded int) {
	for _, w := range s {
		if w.traces > 1 {
			crowded++
		}
	}
	return len(s), crowded
}

// crowded tells records of several components from a spread with a stray trace or two.
func (e *entry) crowded() bool { return 2*e.Crowded > e.Sampled }

// A spread is the traces that one file holds of one shot.
type spread struct {
	shot   *entry
	traces int
	hash   uint64
}

// copies finds a shot that has the same receivers in two files. One whose receivers are shared out among files is welcome.
type copies struct {
	holder  map[spread]int // file
	current []*entry       // the shots in the file being read
}

func (c *copies) add(e *entry, r *row) {
	if e.inFile.shot == nil {
		c.current = append(c.current, e)
	}
	hash := hashStation(r)
	e.inFile = spread{e, e.inFile.traces + 1, e.inFile.hash + hash}
	e.watched.add(hash)
}

func (c *copies) endFile(file int) {
	const remembered = 1 << 18 // every shot may be in every file
	if c.holder == nil {
		c.holder = map[spread]int{}
	}
	for _, e := range c.current {
		if other, ok := c.holder[e.inFile]; ok && e.Copies == nil {
			e.Copies = []int{other, file}
		} else if len(c.holder) < remembered {
			c.holder[e.inFile] = file
		}
		e.inFile = spread{}
	}
	c.current = c.current[:0]
}

// checkRepeats refuses a shot whose traces would count more than once.
func (s *Survey) checkRepeats(e *entry) error {
	switch {
	case e.Copies != nil:
		return fmt.Errorf("data.files: shot %d has the same source and receivers in %s and %s, and would be counted twice; leave one file out, pick one component with data.select, or give a repeated shot its own field record number",
			e.Number, s.Files[e.Copies[0]], s.Files[e.Copies[1]])
	case e.crowded():
		return fmt.Errorf("data.files: shot %d has several traces at each receiver position, and the headers do not mark one as pressure; pick one component, as with data.select = { byte = 29, values = [11] }, or point data.headers to the right coordinates",
			e.Number)
	}
	return nil
}
