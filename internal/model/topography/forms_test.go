package topography_test

import (
	"math"
	"strings"
	"testing"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"x;z\n1010,0;250,0\n1030,0;210,0\n",
		"1010,0\t250,0\r1030,0\t210,0\r",
		"x;z\n1.010,00;250\n1 030,00;210\n",
		"x,z\n\"1,010.0\",250\n\"1,030.0\",210\n",
		"Station,Elevation,Northing,Easting,Remark\n101,250,0,1010,by the road\n102,210,0,1030,\n",
		"# station x elevation error\n101 1010 250 0.1\n102 1030 210 0.1\n",
		"R101 1010 0 250 checked\nR102 1030 0 210 checked\n",
		"1 1010 0 250\n2 1030 0 210\n",
		"X (km)  Elevation (ft)\n1.01 820.21\n1.03 688.976\n",
		"x,y,z\nm,m,ft\n1010,0,820.21\n1030,0,688.976\n",
		"```\n1010 250\n1030 210\n```\n",
	} {
		s, err := read(t, "a.txt", text, line())
		if err != nil || math.Abs(float64(s.Depths[1]-30))+math.Abs(float64(s.Depths[3]-70)) > 0.01 {
			t.Errorf("%q: got %v, %v", text, s.Depths, err)
		}
	}
}

func TestTablesThatCannotBeReadSafely(t *testing.T) {
	for text, words := range map[string]string{
		"x;z\n1,010;250\n1,030;210\n":              "a.txt:2:|1,010|thousands",
		"x;z\n1010;250,5\n1.030;210\n":             "a.txt:3:|1.030|thousands",
		"x,y,z\n#N/A,0,250\n1030,0,210\n":          "a.txt:2:|#N/A",
		"x,y,z\n,0,250\n1030,0,210\n":              "a.txt:2:|column 1 is empty",
		"1010 250\n1020 -999.25\n1030 210\n":       "a.txt:2:|null",
		"x depth\n1010 250\n1030 210\n":            "depth|positive upward",
		"x_ft z\n3313 820\n3379 689\n":             "ft|unit",
		"1010 0 250 7\n1030 0 210 8\n":             "warning|columns 1 to 3",
		"All in feet above sea level\n1010 250\n":  "warning|feet",
		"PK\x03\x04\x14\x00":                       "archive",
		"1010 1010 0 0 250\n1030 1030 20 20 210\n": "5 columns|titles",
	} {
		_, err := read(t, "a.txt", text, line())
		for word := range strings.SplitSeq(words, "|") {
			if err == nil || !strings.Contains(err.Error(), word) {
				t.Errorf("%q: got %v, want %q", text, err, word)
			}
		}
	}
}
