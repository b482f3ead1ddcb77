package classical

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/candlebench/candlebench/framework/sdk"
)

// state is what any of the models here saves. Each gives the parts a meaning of its own.
type state struct {
	// width is the number of values in a training window.
	width int
	// scalars are few, and their number is fixed by the model and its parameters.
	scalars []float64
	// weights has one number for each feature, or for each kept window.
	weights []float64
	windows []float32
}

var errDamaged = errors.New("the saved model is damaged, or belongs to another model")

type stateHeader struct{ Width, Scalars, Weights, Windows uint32 }

func (s state) encode() []byte {
	header := stateHeader{uint32(s.width), uint32(len(s.scalars)), uint32(len(s.weights)), uint32(len(s.windows))}
	data := make([]byte, 0, header.size())
	for _, part := range []any{header, s.scalars, s.weights, s.windows} {
		data, _ = binary.Append(data, binary.LittleEndian, part) // It fails only on a type of no fixed size.
	}
	return data
}

func (h stateHeader) size() int {
	return binary.Size(h) + 8*(int(h.Scalars)+int(h.Weights)) + 4*int(h.Windows)
}

// decode reads a state that has the given number of scalars.
func decode(data []byte, scalars int) (state, error) {
	var h stateHeader
	at, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil || h.size() != len(data) || int(h.Scalars) != scalars || h.Width == 0 {
		return state{}, errDamaged
	}
	s := state{int(h.Width), make([]float64, h.Scalars), make([]float64, h.Weights), make([]float32, h.Windows)}
	for _, part := range []any{s.scalars, s.weights, s.windows} {
		n, _ := binary.Decode(data[at:], binary.LittleEndian, part) // The sizes were checked.
		at += n
	}
	return s, nil
}

// decodeWindows reads a state that has a weight for each of its windows.
func decodeWindows(data []byte, scalars int) (state, error) {
	s, err := decode(data, scalars)
	if err == nil && len(s.windows) != len(s.weights)*s.width {
		err = errDamaged
	}
	return s, err
}

// checkWidth refuses samples unlike those that a model was fitted on.
func checkWidth(s sdk.Samples, fitted int) error {
	if s.Width() != fitted {
		return fmt.Errorf("the model was fitted on windows of %d values, and these have %d", fitted, s.Width())
	}
	return nil
}
