package earth

// Scan lets the tests check a velocity volume that they have described themselves.
var Scan = scanVelocity
