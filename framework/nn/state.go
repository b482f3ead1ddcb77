package nn

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/nn/simd"
)

const stateVersion = 2

var stateMagic = [4]byte{'b', 't', 'n', 'n'}

// state is a fitted net. It is saved little-endian: the header, the weights, then a CRC-32 of both.
type state struct {
	header
	weights []float32
}

type header struct {
	Magic                                  [4]byte
	Version, Window, Channels, Fingerprint uint32
	Units                                  units
}

func newState(g *Graph, weights []float32, u units) state {
	window, channels := uint32(g.Layout.Window), uint32(len(g.Layout.Channels))
	return state{header{stateMagic, stateVersion, window, channels, g.fingerprint(), u}, weights}
}

func (s state) layout() framework.Layout {
	return framework.Layout{Window: int(s.Window), Channels: make([]string, s.Channels)}
}

func (s state) encode() []byte {
	// Append fails only for a type with no fixed size.
	saved, _ := binary.Append(nil, binary.LittleEndian, s.header)
	saved, _ = binary.Append(saved, binary.LittleEndian, s.weights)
	return binary.LittleEndian.AppendUint32(saved, crc32.ChecksumIEEE(saved))
}

func decodeState(saved []byte) (state, error) {
	var s state
	start, err := binary.Decode(saved, binary.LittleEndian, &s.header)
	end := len(saved) - crc32.Size
	switch {
	case err != nil || s.Magic != stateMagic:
		return s, errors.New("the state is not that of a net")
	case s.Version != stateVersion:
		return s, fmt.Errorf("the state has format %d and this build reads format %d; fit it again",
			s.Version, stateVersion)
	case end < start || binary.LittleEndian.Uint32(saved[end:]) != crc32.ChecksumIEEE(saved[:end]),
		s.Window == 0 || uint64(s.Window)*uint64(s.Channels) > maxValues:
		return s, errors.New("the state is damaged")
	}
	s.weights = simd.Make((end - start) / 4)
	for i := range s.weights {
		s.weights[i] = math.Float32frombits(binary.LittleEndian.Uint32(saved[start+4*i:]))
	}
	return s, nil
}
