package pattern

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// bruteRepeats counts every substring, and keeps those that each added letter makes rarer.
func bruteRepeats(text string) map[string]int {
	counts, maximal := map[string]int{}, map[string]int{}
	for i := range len(text) {
		for j := i + 1; j <= len(text); j++ {
			counts[text[i:j]]++
		}
	}
	for w, n := range counts {
		if n > 1 && !strings.ContainsFunc(text, func(c rune) bool { return counts[string(c)+w] == n || counts[w+string(c)] == n }) {
			maximal[w] = n
		}
	}
	return maximal
}

// bruteBody tries every period of every repeat.
func bruteBody(repeats map[string]int) (best string) {
	most := 0
	for _, w := range slices.Sorted(maps.Keys(repeats)) {
		p := 1
		for !strings.HasPrefix(w, w[p:]) {
			p++
		}
		inner := strings.ContainsFunc(w, func(c rune) bool { return strings.Count(w[:p], string(c)) > 4 })
		if covered := p * repeats[w]; !inner && (covered > most || covered == most && w[:p] < best) {
			best, most = w[:p], covered
		}
	}
	return best
}

func asLetters(s []int32) (text string) {
	for _, c := range s {
		text += string('a' + c)
	}
	return text
}

// loops returns random letters below k, in loops that are cut short and interrupted.
func loops(r *rand.Rand, k, length int) (s []int32) {
	for len(s) < length {
		body := make([]int32, 1+r.IntN(5))
		for i := range body {
			body[i] = r.Int32N(int32(k))
		}
		for i := range 1 + r.IntN(8*len(body)) {
			s = append(s, body[i%len(body)])
		}
	}
	return s[:length]
}

func TestMaximalRepeatsAgreeWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		k := 1 + r.IntN(5)
		s := loops(r, k, r.IntN(60))
		text, got := asLetters(s), map[string]int{}
		for found := range maximalRepeats(s, k) {
			got[text[found.at:found.at+found.length]] += int(found.count)
		}
		want := bruteRepeats(text)
		if !maps.Equal(got, want) {
			t.Fatalf("in %q found %v, want %v", text, got, want)
		}
		if got, want := asLetters(loopBody(s, k)), bruteBody(want); got != want {
			t.Fatalf("the loop of %q is %q, want %q", text, got, want)
		}
	}
}

// brutePatterns gives each message the least number of a message in its pattern.
func brutePatterns(ranks int, messages []channel) []int {
	pattern := make([]int, len(messages))
	for i := range pattern {
		pattern[i] = i
	}
	join := func(a, b int) {
		a, b = min(pattern[a], pattern[b]), max(pattern[a], pattern[b])
		for i := range pattern {
			if pattern[i] == b {
				pattern[i] = a
			}
		}
	}
	for rank := range ranks {
		text := "" // a letter is the first message on its channel
		for i, m := range messages {
			join(i, slices.Index(messages, m))
			if m.from == rank || m.to == rank {
				text += string(rune(slices.Index(messages, m)))
			}
		}
		for w, n := range bruteRepeats(text) {
			for i := 1; i < len(w); i++ {
				if a, b := strings.Count(text, w[i-1:i]), strings.Count(text, w[i:i+1]); 3*n >= min(a, b) && 8*n >= max(a, b) {
					join(int(w[i-1]), int(w[i]))
				}
			}
		}
	}
	return pattern
}

func TestMessagesFallIntoThePatternsThatBruteForceFinds(t *testing.T) {
	for seed := range uint64(50) {
		s := newSim(5, seed)
		channels := make([]channel, 16)
		for i := range channels {
			from := s.random.IntN(5)
			channels[i] = channel{from: from, to: (from + 1 + s.random.IntN(4)) % 5, tag: s.random.IntN(3)}
		}
		var messages []channel
		number := map[[2]int]int{} // by rank and op
		for i, c := range loops(s.random, len(channels), 100) {
			m := channels[c]
			send, receive := s.pass(m.from, m.to, m.tag)
			messages, number[[2]int{m.from, send.number}], number[[2]int{m.to, receive.number}] = append(messages, m), i, i
		}
		q := newSequences(s.read(t))
		got, ends := make([]int, len(messages)), 0
		for _, instances := range q.instancesByCluster() {
			var members []int
			for _, it := range slices.Concat(instances...) {
				th := q.threads[it.thread]
				for _, op := range th.ops[it.from:it.to] {
					members = append(members, number[[2]int{int(th.rank), int(op)}])
				}
			}
			for _, i := range members {
				got[i], ends = slices.Min(members), ends+1
			}
		}
		if want := brutePatterns(5, messages); !slices.Equal(got, want) || ends != 2*len(messages) {
			t.Fatalf("seed %d: %d ends of %v fall in patterns\n%v, want\n%v", seed, ends, messages, got, want)
		}
	}
}

// A program here is a random list of messages, some of them twice and some once, that joins all ranks.
func TestARandomProgramIsFoundWholeWithItsCount(t *testing.T) {
	for seed := range uint64(40) {
		s := newSim(6, seed)
		var program []channel
		for rank := 1; rank < 6; rank++ {
			twice := channel{from: (rank + 1 + s.random.IntN(5)) % 6, to: rank, tag: 2}
			program = append(program, channel{from: rank, to: s.random.IntN(rank), tag: 1}, twice, twice)
		}
		s.random.Shuffle(len(program), func(i, j int) { program[i], program[j] = program[j], program[i] })
		rounds := 30 + s.random.IntN(10)
		s.noise = 0.02
		for range rounds {
			for _, m := range program {
				s.pass(m.from, m.to, m.tag)
			}
		}
		if p := tagged(t, Analyse(s.read(t)), 1); p.Count != rounds || p.Messages != len(program) || len(p.Ranks) != 6 {
			t.Errorf("seed %d: %d rounds of %v gave %d of %d messages on ranks %v", seed, rounds, program, p.Count, p.Messages, p.Ranks)
		}
	}
}
