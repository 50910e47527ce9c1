package survey

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// This file finds traces that would be migrated twice. That happens if a file holds several
// components at each receiver, or if two files hold the same shot. Both tests use hashes, since there
// is no room to remember every receiver of every shot.

// hashReceiver hashes where and when a trace was recorded, to the millimetre and the microsecond.
// It mixes with SplitMix64 (Steele, Lea and Flood 2014), so a sum of these hashes is a good hash of a
// set of traces, whatever their order.
func hashReceiver(info *traceInfo) uint64 {
	var h uint64
	for _, v := range [...]float64{info.receiver[0], info.receiver[1], info.receiver[2], 1e3 * info.start} {
		h += uint64(int64(math.Round(1e3*v))) + 0x9e3779b97f4a7c15
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}

// A receiverSample counts the traces at those receivers of a shot that have the smallest hashes, in
// rising order. Such a bottom-k sample is a fair draw from all the receivers. Its counts are exact,
// because a receiver that has once been too large for it can never enter it later.
type receiverSample []sampledReceiver

type sampledReceiver struct {
	hash   uint64
	traces int
}

func (s *receiverSample) add(hash uint64) {
	const size = 16
	if len(*s) == size && hash > (*s)[size-1].hash {
		return
	}
	i, found := slices.BinarySearchFunc(*s, hash, func(r sampledReceiver, h uint64) int {
		return cmp.Compare(r.hash, h)
	})
	if !found {
		withRoom := (*s)[:min(len(*s), size-1)]
		*s = slices.Insert(withRoom, i, sampledReceiver{hash: hash})
	}
	(*s)[i].traces++
}

// repeated returns the number of sampled receivers that have more than one trace.
func (s receiverSample) repeated() int {
	n := 0
	for _, r := range s {
		if r.traces > 1 {
			n++
		}
	}
	return n
}

// repeatsReceivers reports whether most of a shot's receivers have several traces. That tells a
// multi-component record from one that has only a few repeated traces.
func (e *shotEntry) repeatsReceivers() bool { return 2*e.Crowded > e.Sampled }

// A shotPart identifies the traces that one file holds of one shot, by their number and the sum of
// their receivers' hashes.
type shotPart struct {
	shot   *shotEntry
	traces int
	hash   uint64
}

// A copyFinder finds shots that have the same receivers in two files. It accepts a shot whose
// receivers are divided among several files.
type copyFinder struct {
	// fileOf gives the file in which each part was seen.
	fileOf map[shotPart]int
	// current lists the shots in the file that is being read.
	current []*shotEntry
}

// add adds a trace of the current file, with the hash of its receiver.
func (c *copyFinder) add(e *shotEntry, hash uint64) {
	if e.part.shot == nil {
		e.part.shot = e
		c.current = append(c.current, e)
	}
	e.part.traces++
	e.part.hash += hash
}

// endFile compares the parts in the file just read with those in earlier files.
func (c *copyFinder) endFile(file int) {
	const maxParts = 1 << 18 // This bounds the memory if every shot is in every file.
	if c.fileOf == nil {
		c.fileOf = map[shotPart]int{}
	}
	for _, e := range c.current {
		earlier, seen := c.fileOf[e.part]
		switch {
		case seen && e.Copies == nil:
			e.Copies = []int{earlier, file}
		case len(c.fileOf) < maxParts:
			c.fileOf[e.part] = file
		}
		e.part = shotPart{}
	}
	c.current = c.current[:0]
}

// checkDuplicates refuses a shot whose traces would count more than once.
func (s *Survey) checkDuplicates(e *shotEntry) error {
	switch {
	case e.Copies != nil:
		return fmt.Errorf("data.files: shot %d has the same source and receivers in %s and %s, "+
			"and would be counted twice; leave one file out, pick one component with data.select, "+
			"or give a repeated shot its own field record number",
			e.Number, s.Files[e.Copies[0]], s.Files[e.Copies[1]])
	case e.repeatsReceivers():
		return fmt.Errorf("data.files: shot %d has several traces at each receiver position, "+
			"and the headers do not mark one as pressure; pick one component, "+
			"as with data.select = { byte = 29, values = [11] }, or point data.headers to the right coordinates",
			e.Number)
	}
	return nil
}
