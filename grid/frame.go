package grid

import "math"

// A Point is a position, or a length along each axis, in metres.
type Point [3]float64

// Dot returns the scalar product of two vectors.
func (p Point) Dot(q Point) float64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }

// Distance returns the distance between two positions.
func (p Point) Distance(q Point) float64 {
	d := Point{p[0] - q[0], p[1] - q[1], p[2] - q[2]}
	return math.Sqrt(d.Dot(d))
}

// Azimuth returns a direction on the map, such as [Frame.X], in degrees clockwise from north.
func Azimuth(direction [2]float64) float64 {
	return math.Mod(math.Atan2(direction[0], direction[1])*180/math.Pi+360, 360)
}

// A Frame places a grid's local coordinates on the map. Local (0, 0, 0) is the grid's first sample.
type Frame struct {
	// Origin is the map x, the map y and the depth of the first sample.
	Origin Point
	// X and Y are the directions of the local axes on the map. They are perpendicular unit
	// vectors, of either handedness.
	X, Y [2]float64
}

// Aligned returns the frame whose axes are those of the map.
func Aligned(origin Point) Frame {
	return Frame{Origin: origin, X: [2]float64{1, 0}, Y: [2]float64{0, 1}}
}

// Local converts a map position and depth to local coordinates.
func (f Frame) Local(p Point) Point {
	east, north := p[X]-f.Origin[X], p[Y]-f.Origin[Y]
	return Point{east*f.X[0] + north*f.X[1], east*f.Y[0] + north*f.Y[1], p[Z] - f.Origin[Z]}
}

// Map converts local coordinates to a map position and depth. It is the inverse of [Frame.Local].
func (f Frame) Map(p Point) Point {
	return Point{
		f.Origin[X] + p[X]*f.X[0] + p[Y]*f.Y[0],
		f.Origin[Y] + p[X]*f.X[1] + p[Y]*f.Y[1],
		f.Origin[Z] + p[Z],
	}
}
