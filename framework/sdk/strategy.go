package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// The vocabulary of a strategy; package framework documents each.
//
//nolint:revive // One comment serves all these aliases.
type (
	Strategy = framework.Strategy
	Traits   = framework.Traits
	Formulas = framework.Named[string]
	Decision = framework.Decision
	Score    = framework.Score
	Weight   = framework.Weight
	Account  = framework.Account
	Input    = framework.Input
	Bar      = framework.Bar
)

// DefineStrategy declares a strategy. The exported fields of defaults are its parameters, tagged as package part
// describes, and *P must implement Strategy.
func DefineStrategy[P any](name, help string, defaults P) Definition {
	return StrategyOf(part.Define[Strategy](name, help, defaults))
}

// StrategyOf offers a strategy that is already a part, as those of the library are.
func StrategyOf(strategy part.Part[Strategy]) Definition {
	return Definition{Info: framework.ModelInfo{Spec: strategy.Spec}, strategy: strategy}
}

// IsStrategy reports whether it is a strategy, and not a model.
func (d Definition) IsStrategy() bool { return d.strategy.New != nil }

// trade serves one simulation.
func (s *server) trade(ctx context.Context, stream *protocol.Stream, start *protocol.StartRequest) error {
	_, err := supervise(func() error {
		strategy, err := s.strategies.New(start.Name, start.Params)
		if err != nil {
			return framework.InputError{Err: err}
		}
		traits := &protocol.Frame_Traits{Traits: protocol.NewTraits(framework.TraitsOf(strategy))}
		if process, starts := strategy.(framework.Process); starts {
			if err := process.Start(ctx); err != nil {
				return err
			}
			defer process.Close()
		}
		if err := stream.Send(&protocol.Frame{Header: traits}, protocol.PayloadBuilder{}); err != nil {
			return err
		}
		return decideEachDay(strategy, stream)
	})
	if err == nil {
		return nil
	}
	failure := &protocol.Frame_Failure{Failure: protocol.NewFailure(err)}
	return stream.Send(&protocol.Frame{Header: failure}, protocol.PayloadBuilder{})
}

func decideEachDay(strategy Strategy, stream *protocol.Stream) error {
	var mirror protocol.Mirror
	mirror.Want = func(want *protocol.Want) {
		day, payload, err := askAgain(stream, want)
		if err != nil {
			panic(err) // The host has gone, and a decision's methods return no error.
		}
		mirror.Read(day, payload)
	}
	var weights []Weight
	for {
		day, payload, err := receiveDay(stream)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		weights, err = strategy.Weights(mirror.Next(day, payload), weights[:0])
		if err != nil {
			return err
		}
		var outgoing protocol.PayloadBuilder
		reply := &protocol.Weights{}
		reply.Symbols, reply.Weights = outgoing.PutWeights(weights)
		if err := stream.Send(&protocol.Frame{Header: &protocol.Frame_Weights{Weights: reply}}, outgoing); err != nil {
			return err
		}
	}
}

func askAgain(stream *protocol.Stream, want *protocol.Want) (*protocol.Day, *protocol.Payload, error) {
	request := &protocol.Frame{Header: &protocol.Frame_Want{Want: want}}
	if err := stream.Send(request, protocol.PayloadBuilder{}); err != nil {
		return nil, nil, err
	}
	return receiveDay(stream)
}

func receiveDay(stream *protocol.Stream) (*protocol.Day, *protocol.Payload, error) {
	frame, payload, err := stream.Receive()
	if err == nil && frame.GetDay() == nil {
		err = fmt.Errorf("a strategy cannot be sent %T", frame.Header)
	}
	return frame.GetDay(), payload, err
}
