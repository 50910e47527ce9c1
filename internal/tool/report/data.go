package report

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"rtm.example/rtm/rtm/result"
)

// data is what the page's script draws from; page/data.js declares the same. Columns compress better than rows, and parse faster.
type data struct {
	Switches []string `json:"switches"` // these five are by rank
	Hosts    []string `json:"hosts"`
	Devices  []string `json:"devices"`
	Groups   []int    `json:"groups"`
	Pieces   [3][]int `json:"pieces"` // by axis x, y, z first

	Ends  [2][]int  `json:"ends"` // these two are by link
	Bytes []float32 `json:"bytes"`

	Shots  []result.Shot `json:"shots"`
	Origin [2]float64    `json:"origin"`
	XAxis  [2]float64    `json:"xAxis"`
	YAxis  [2]float64    `json:"yAxis"`
	Extent []float64     `json:"extent"`

	Phases  int      `json:"phases"` // how many of the metrics are
	Metrics []metric `json:"metrics"`
	Sets    [][]int  `json:"sets"` // the ranks that the page's buttons select
}

// A link is a border, as both ends saw it.
type link struct {
	ends              [2]int
	bytes, wait, gbps float32
}

// links joins the ends. A late end lowers the rate that the other sees, so the higher rate is the link's.
func links(ranks []result.Rank) (all []link) {
	index := map[[2]int]int{}
	for rank, r := range ranks {
		for _, n := range r.Neighbours {
			ends := [2]int{min(rank, n.Rank), max(rank, n.Rank)}
			i, seen := index[ends]
			if !seen {
				i, index[ends], all = len(all), len(all), append(all, link{ends: ends})
			}
			l := &all[i]
			l.bytes, l.wait, l.gbps = l.bytes+float32(n.Bytes), max(l.wait, n.Wait), max(l.gbps, n.Gbps)
		}
	}
	return all
}

func newData(c *result.Counters, t *result.Trace) *data {
	borders := links(c.Ranks)
	d := &data{
		Ends: [2][]int{{}, {}}, Bytes: column(borders, func(l link) float32 { return l.bytes }),
		Shots: []result.Shot{}, Origin: c.Origin, XAxis: c.XAxis, YAxis: c.YAxis, Extent: c.Extent,
		Phases: result.Phases, Metrics: metrics(c, borders, t),
	}
	d.Shots = append(d.Shots, c.Shots...)
	for _, r := range c.Ranks {
		d.Switches, d.Hosts = append(d.Switches, r.Switch), append(d.Hosts, r.Host)
		d.Devices, d.Groups = append(d.Devices, r.Device), append(d.Groups, r.Group)
		var piece [3]int
		if copy(piece[:], r.Piece) == 2 {
			piece[1], piece[2] = 0, piece[1]
		}
		for a, p := range piece {
			d.Pieces[a] = append(d.Pieces[a], p)
		}
	}
	for _, l := range borders {
		d.Ends[0], d.Ends[1] = append(d.Ends[0], l.ends[0]), append(d.Ends[1], l.ends[1])
	}
	return d
}

// packed returns the data as JSON, in gzip, in base64.
func (d *data) packed() (string, error) {
	var text strings.Builder
	letters := base64.NewEncoder(base64.StdEncoding, &text)
	small := gzip.NewWriter(letters)
	err := errors.Join(json.NewEncoder(small).Encode(d), small.Close(), letters.Close())
	return text.String(), err
}
