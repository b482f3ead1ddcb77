package protocol

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/candlebench/candlebench/framework"
)

// NewModelInfo describes a model. It panics on a default that is not a JSON value, which part.Params never makes.
func NewModelInfo(m framework.ModelInfo) *ModelInfo {
	return &ModelInfo{
		Name:          m.Name,
		Help:          m.Help,
		Params:        each(m.Params, newParam),
		Output:        string(m.Output),
		Independent:   m.Independent,
		TrainSamples:  int64(m.TrainSamples),
		Unthresholded: m.Unthresholded,
		Caveat:        m.Caveat,
		Gpu:           m.GPU,
		Missing:       m.Missing,
		Weighted:      m.Weighted,
		WholeDates:    m.WholeDates,
	}
}

// Decode reverses NewModelInfo for each model.
func (d *DescribeReply) Decode() []framework.ModelInfo {
	return each(d.Models, func(m *ModelInfo) framework.ModelInfo {
		return framework.ModelInfo{
			Spec:   framework.Spec{Name: m.Name, Help: m.Help, Params: each(m.Params, (*Param).decode)},
			Output: framework.Output(m.Output), Independent: m.Independent, GPU: m.Gpu,
			TrainSamples: int(m.TrainSamples), Unthresholded: m.Unthresholded, Caveat: m.Caveat,
			Missing: m.Missing, Weighted: m.Weighted, WholeDates: m.WholeDates,
		}
	})
}

func newParam(p framework.Param) *Param {
	value, err := structpb.NewValue(p.Default)
	if err != nil {
		panic("default of parameter " + p.Name + ": " + err.Error())
	}
	param := &Param{
		Name: p.Name, Help: p.Help, Kind: string(p.Kind), Default: value, Required: p.Required,
		Min: p.Min, Max: p.Max, Above: p.Above, Below: p.Below, Choices: p.Choices, Fields: each(p.Fields, newParam),
	}
	if p.Elem != nil {
		param.Elem = newParam(*p.Elem)
	}
	return param
}

func (p *Param) decode() framework.Param {
	param := framework.Param{
		Name:     p.Name,
		Help:     p.Help,
		Kind:     framework.Kind(p.Kind),
		Default:  p.Default.AsInterface(),
		Required: p.Required,
		Min:      p.Min,
		Max:      p.Max,
		Above:    p.Above,
		Below:    p.Below,
		Choices:  p.Choices,
		Fields:   each(p.Fields, (*Param).decode),
	}
	if p.Elem != nil {
		param.Elem = new(p.Elem.decode())
	}
	return param
}

func each[From, To any](values []From, convert func(From) To) []To {
	var converted []To
	for _, v := range values {
		converted = append(converted, convert(v))
	}
	return converted
}
