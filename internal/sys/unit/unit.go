// Package unit parses the names of units as file headers and the titles of columns spell them.
package unit

import (
	"math"
	"regexp"
	"strings"
)

// Foot is the international foot, in metres.
const Foot = 0.3048

// A Quantity is what a unit measures.
type Quantity int

// These are the quantities. The comments give the base unit of each.
const (
	Unknown  Quantity = iota
	Length            // m
	Time              // s
	Velocity          // m/s. This includes slowness and squared slowness.
	Density           // kg/m³
	Angle             // degrees
	Fraction          // 1
)

// A Unit is a parsed name. The zero value stands for a unit that is not stated.
type Unit struct {
	// Name is the unit as it was spelt.
	Name     string
	Quantity Quantity
	// A value in this unit is Factor · value^(1/Power) in the base unit. Power is −1 for slowness, −2
	// for squared slowness, and otherwise 1.
	Factor float64
	Power  int
	// InFeet says that the unit is based on the foot.
	InFeet bool
}

// ToBase converts a value to the base unit of its quantity.
func (u Unit) ToBase(value float64) float64 { return u.Factor * math.Pow(value, 1/float64(u.Power)) }

// FactorOf returns Factor if the unit measures q, and otherwise 0.
func (u Unit) FactorOf(q Quantity) float64 {
	if u.Quantity != q {
		return 0
	}
	return u.Factor
}

var (
	// negativeExponent matches a quotient that is written as a product, such as "km s-1".
	negativeExponent = regexp.MustCompile(`^(\pL+)[ .*·]+(\pL+)\^?-(?:1|(\d))$`)
	// squaredQuotient matches "s2/km2" and "(s/km)2".
	squaredQuotient = regexp.MustCompile(`^(?:(\pL+)2/(\pL+)|\((\pL+)/(\pL+)\))2$`)
	plainSpelling   = strings.NewReplacer(" per ", "/", " ", "", "^", "", "**", "",
		"²", "2", "³", "3", "µ", "u", "μ", "u")
)

// Parse returns the unit of a name, in upper or lower case. Its Quantity is Unknown if the name is
// not that of a unit.
func Parse(name string) Unit {
	name = strings.TrimSpace(name)
	plain := plainSpelling.Replace(negativeExponent.ReplaceAllString(strings.ToLower(name), "$1/$2$3"))
	u := simple(plain)
	if u.Quantity == Unknown {
		u = quotient(plain)
	}
	u.Name = name
	return u
}

// quotient returns the unit of a velocity, a slowness or a squared slowness.
func quotient(name string) Unit {
	squared := squaredQuotient.MatchString(name)
	numerator, denominator, _ := strings.Cut(squaredQuotient.ReplaceAllString(name, "$1$3/$2$4"), "/")
	length, time, power := simple(numerator), simple(denominator), 1
	if length.Quantity == Time {
		length, time, power = time, length, -1
	}
	if length.Quantity != Length || time.Quantity != Time || squared && power == 1 {
		return Unit{}
	}
	if squared {
		power = -2
	}
	return Unit{Quantity: Velocity, Factor: length.Factor / time.Factor, Power: power, InFeet: length.InFeet}
}

// simple returns a unit that has a name of its own, which may be in the plural.
func simple(name string) Unit {
	const pound, gallon = 0.45359237, 0.003785411784 // kg and m³
	for _, u := range [...]struct {
		names    string
		quantity Quantity
		factor   float64
		inFeet   bool
	}{
		{"m meter metre", Length, 1, false},
		{"km kilometer kilometre", Length, 1000, false},
		{"cm centimeter centimetre", Length, 0.01, false},
		{"mm millimeter millimetre", Length, 0.001, false},
		{"ft feet foot", Length, Foot, true},
		{"ftus usft us-ft ussurveyfeet ussurveyfoot", Length, 1200.0 / 3937, true},
		{"kft kilofeet kilofoot", Length, 1000 * Foot, true},
		{"s sec second", Time, 1, false},
		{"ms msec millisecond", Time, 1e-3, false},
		{"us usec microsecond", Time, 1e-6, false},
		{"mps", Velocity, 1, false},
		{"fps", Velocity, Foot, true},
		{"kg/m3", Density, 1, false},
		{"g/cc gm/cc g/cm3 gm/cm3 g/c3 g/ml t/m3 kg/l", Density, 1000, false},
		{"lb/ft3 lbs/ft3 pcf", Density, pound / (Foot * Foot * Foot), true},
		{"lb/gal ppg", Density, pound / gallon, false},
		{"° deg degree", Angle, 1, false},
		{"rad radian", Angle, 180 / math.Pi, false},
		{"% percent pct", Fraction, 0.01, false},
	} {
		for known := range strings.FieldsSeq(u.names) {
			if name == known || len(known) > 1 && name == known+"s" {
				return Unit{Quantity: u.quantity, Factor: u.factor, Power: 1, InFeet: u.inFeet}
			}
		}
	}
	return Unit{}
}

var (
	bracketed = regexp.MustCompile(`[(\[](.*)[)\]]`)
	word      = regexp.MustCompile(`[^ ,_()\[\]]+`)
)

// InLabel splits a label such as "Depth (km)", "x_ft" or "velocity in m/s" into its subject, in lower
// case, and its unit. If the label names no unit, all of it is the subject.
func InLabel(label string) (subject string, u Unit) {
	label = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(label)), " per ", "/")
	places := word.FindAllStringIndex(label, -1)
	places = places[min(1, len(places)):] // The first word is the subject.
	if m := bracketed.FindStringSubmatchIndex(label); m != nil {
		places = append([][]int{m[2:]}, places...)
	}
	for _, at := range places {
		if u := Parse(label[at[0]:at[1]]); u.Quantity != Unknown {
			return strings.TrimSuffix(strings.TrimRight(label[:at[0]], " ,_(["), " in"), u
		}
	}
	return label, Unit{}
}

// Stated returns the unit that a header gives by name or, failing that, within a label.
func Stated(name, label string) Unit {
	if strings.TrimSpace(name) != "" {
		return Parse(name)
	}
	_, u := InLabel(label)
	return u
}
