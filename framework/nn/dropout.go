package nn

import (
	"encoding/binary"
	"math/rand/v2"
)

// dropout draws which units are kept. It is plain Go, so every kernel path drops the same ones.
type dropout struct {
	// rate is the share dropped, in units of 2⁻⁶⁴.
	rate, seed uint64
	random     rand.PCG
	keep       []byte
}

func newDropout(rate float64, seed uint64) dropout {
	return dropout{rate: uint64(rate * (1 << 64)), seed: seed}
}

// restart moves to the stream of a given number, so that what is dropped does not depend on what ran before.
func (d *dropout) restart(stream uint64) {
	d.random.Seed(d.seed, stream)
	d.random.Seed(d.random.Uint64(), d.random.Uint64())
}

// next returns a bit for each of n units, set if the unit is kept.
func (d *dropout) next(n int) []byte {
	if d.keep == nil {
		d.keep = make([]byte, (n+63)/64*8)
	}
	for i := 0; i < len(d.keep); i += 8 {
		binary.LittleEndian.PutUint64(d.keep[i:], ^d.dropped())
	}
	return d.keep
}

// dropped compares 64 uniform numbers with the rate at once, drawing their binary digits only until all are
// decided. That takes one draw at a rate of 0.5, and about seven at worst.
func (d *dropout) dropped() uint64 {
	below, tied := uint64(0), ^uint64(0)
	for digits := d.rate; digits != 0 && tied != 0; digits <<= 1 {
		drawn, digit := d.random.Uint64(), -(digits >> 63)
		below |= tied & digit &^ drawn
		tied &^= drawn ^ digit
	}
	return below
}
