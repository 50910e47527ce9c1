package report

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"rtm.example/rtm/rtm/result"
)

// scriptData is what the page's script draws from. The type Data in page/data.js must match it.
// It holds a list for each quantity, since such columns compress better than rows and parse faster.
type scriptData struct {
	// Switches, Hosts, Devices and Groups have an entry for each rank.
	Switches []string `json:"switches"`
	Hosts    []string `json:"hosts"`
	Devices  []string `json:"devices"`
	Groups   []int    `json:"groups"`
	// Pieces[axis][rank] is the index of the rank's subdomain along x, y or z.
	Pieces [3][]int `json:"pieces"`

	// Ends[0][i] and Ends[1][i] are the two ranks of link i, and Bytes[i] is its traffic.
	Ends  [2][]int  `json:"ends"`
	Bytes []float32 `json:"bytes"`

	// Shots and the model's position on the map are copied from [result.Counters].
	Shots  []result.Shot `json:"shots"`
	Origin [2]float64    `json:"origin"`
	XAxis  [2]float64    `json:"xAxis"`
	YAxis  [2]float64    `json:"yAxis"`
	Extent []float64     `json:"extent"`

	// Phases is how many of the Metrics, at the start of the list, are times spent in a phase.
	// Together they cover the whole run.
	Phases  int      `json:"phases"`
	Metrics []metric `json:"metrics"`
	// Sets holds the ranks that each of the page's buttons selects.
	Sets [][]int `json:"sets"`
}

// A link is the exchange of subdomain borders between two ranks.
type link struct {
	ends [2]int
	// bytes is the sum over both ends. wait, in seconds, and gbps are the larger of the two ends'.
	bytes, wait, gbps float32
}

// mergeLinks combines the counters of the two ends of each link. An end that is late lowers the
// rate that the other end measures, so the higher of the two rates is the link's own.
func mergeLinks(ranks []result.Rank) (links []link) {
	index := map[[2]int]int{}
	for rank, r := range ranks {
		for _, n := range r.Neighbours {
			ends := [2]int{min(rank, n.Rank), max(rank, n.Rank)}
			if _, seen := index[ends]; !seen {
				index[ends] = len(links)
				links = append(links, link{ends: ends})
			}
			l := &links[index[ends]]
			l.bytes += float32(n.Bytes)
			l.wait = max(l.wait, n.Wait)
			l.gbps = max(l.gbps, n.Gbps)
		}
	}
	return links
}

// newScriptData arranges the counters for the script. The analysis of the trace, t, may be nil.
// Lists that can be empty are not left nil, since the script cannot take null for a list.
func newScriptData(report *result.Report, t *result.Trace, sets [][]int) *scriptData {
	c := report.Counters
	links := mergeLinks(c.Ranks)
	phases := phaseMetrics(report, links)
	d := &scriptData{
		Ends:   [2][]int{{}, {}},
		Bytes:  column(links, func(l link) float64 { return float64(l.bytes) }),
		Shots:  append([]result.Shot{}, c.Shots...),
		Origin: c.Origin, XAxis: c.XAxis, YAxis: c.YAxis, Extent: c.Extent,
		Phases:  len(phases),
		Metrics: append(phases, otherMetrics(report, links, t)...),
		Sets:    append([][]int{}, sets...),
	}
	for _, r := range c.Ranks {
		d.Switches = append(d.Switches, r.Switch)
		d.Hosts = append(d.Hosts, r.Host)
		d.Devices = append(d.Devices, r.Device)
		d.Groups = append(d.Groups, r.Group)
		for axis, index := range pieceXYZ(r.Piece) {
			d.Pieces[axis] = append(d.Pieces[axis], index)
		}
	}
	for _, l := range links {
		for end, rank := range l.ends {
			d.Ends[end] = append(d.Ends[end], rank)
		}
	}
	return d
}

// pieceXYZ returns a subdomain's indices along all three axes. A 2D run gives only x and z.
func pieceXYZ(piece []int) (xyz [3]int) {
	if len(piece) == 2 {
		return [3]int{piece[0], 0, piece[1]}
	}
	copy(xyz[:], piece)
	return xyz
}

// encode returns the data as JSON, compressed with gzip and then encoded in base64.
func (d *scriptData) encode() (string, error) {
	var text strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	compressor := gzip.NewWriter(encoder)
	err := errors.Join(json.NewEncoder(compressor).Encode(d), compressor.Close(), encoder.Close())
	return text.String(), err
}
