package nn

import "encoding/binary"

// dropout draws which units are kept. It is plain Go, so every kernel path drops the same ones.
type dropout struct {
	// rate is the share dropped, in units of 2⁻⁶⁴.
	rate, seed uint64
	random     splitMix
	keep       []byte
	// given says that keep has been set by the caller, and is not to be drawn.
	given bool
}

// splitMix is Steele, Lea and Flood's generator. Unlike the standard library's, it is small enough to inline.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func newDropout(rate float64, seed uint64) dropout {
	return dropout{rate: uint64(rate * (1 << 64)), seed: seed}
}

// restart moves to the stream of a given number, so that what is dropped does not depend on what ran before.
func (d *dropout) restart(stream uint64) {
	start := splitMix(d.seed + stream)
	d.random = splitMix(start.next())
}

// next returns a bit for each of n units, set if the unit is kept.
func (d *dropout) next(n int) []byte {
	if d.keep == nil {
		d.keep = make([]byte, (n+63)/64*8)
	}
	for i := 0; i < len(d.keep) && !d.given; i += 8 {
		binary.LittleEndian.PutUint64(d.keep[i:], ^d.dropped())
	}
	return d.keep
}

// dropped compares 64 uniform numbers with the rate at once, drawing their binary digits only until all are
// decided. That takes one draw at a rate of 0.5, and about seven at worst.
func (d *dropout) dropped() uint64 {
	below, tied := uint64(0), ^uint64(0)
	for digits := d.rate; digits != 0 && tied != 0; digits <<= 1 {
		drawn, digit := d.random.next(), -(digits >> 63)
		below |= tied & digit &^ drawn
		tied &^= drawn ^ digit
	}
	return below
}
