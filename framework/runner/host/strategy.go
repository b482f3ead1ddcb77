package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// decisionLimit is how long a strategy has for one decision, unless its plugin has a timeout.
const decisionLimit = 30 * time.Second

// strategies is what a host keeps for them. No process serves twice, and none is watched, as nothing is cached.
type strategies struct {
	pool   *pool
	specs  sync.Map // from a family to its []framework.Spec
	traits sync.Map // from a strategyRef to its framework.Traits
}

type strategyRef struct{ family, name, params string }

var _ framework.StrategyHost = (*Host)(nil)

// Strategies describes a family's strategies. The plugin is asked only once.
func (h *Host) Strategies(ctx context.Context, family string) (specs []framework.Spec, _ error) {
	if cached, ok := h.strategies.specs.Load(family); ok {
		return slices.Clone(cached.([]framework.Spec)), nil
	}
	plugin, err := h.pluginOf("strategy", family)
	if err != nil {
		return nil, err
	}
	err = h.strategies.pool.use(ctx, family, plugin, alone, func(p *process) error {
		specs = p.strategies
		h.strategies.specs.Store(family, slices.Clone(specs))
		return nil
	})
	return specs, err
}

// Strategy builds a plugin's strategy. Its traits are asked for once, of a process that then ends.
func (h *Host) Strategy(ctx context.Context, family, name string, params json.RawMessage) (framework.Strategy, error) {
	plugin, err := h.pluginOf("strategy", family)
	if err != nil {
		return nil, err
	}
	s := &strategy{strategyRef: strategyRef{family, name, string(params)}, plugin: plugin, pool: h.strategies.pool}
	if cached, ok := h.strategies.traits.Load(s.strategyRef); ok {
		s.traits = cached.(framework.Traits)
		return s, nil
	}
	if err := s.Start(ctx); err != nil {
		return nil, err
	}
	h.strategies.traits.Store(s.strategyRef, s.traits)
	return s, s.end(nil)
}

// strategy stands in for a plugin's. It has a new process for each simulation, so that nothing which was seen in one
// can inform the earlier dates of the next.
type strategy struct {
	strategyRef
	plugin framework.Plugin
	pool   *pool
	traits framework.Traits

	// These are set from Start until Close or an error.
	call     call
	frames   protocol.Family_RunClient
	giveBack func(error) error
	feed     protocol.Feed
}

func (s *strategy) Traits() framework.Traits { return s.traits }

func (s *strategy) Start(ctx context.Context) error {
	p, giveBack, err := s.pool.borrow(ctx, s.family, s.plugin, alone)
	if err != nil {
		return err
	}
	s.call = call{process: p}
	s.giveBack = giveBack
	s.feed = protocol.Feed{}
	if err := p.promptly("build the strategy", s.build); err != nil {
		return s.end(err)
	}
	return nil
}

func (s *strategy) build() (err error) {
	p := s.call.process
	s.frames, err = p.family.Run(p.ctx)
	if err != nil {
		return p.explain(err)
	}
	s.call.stream = protocol.NewStream(s.frames, maxReply)
	start := &protocol.StartRequest{Name: s.name, Params: []byte(s.params)}
	reply, _, err := s.ask(&protocol.Frame{Header: &protocol.Frame_Start{Start: start}}, protocol.PayloadBuilder{})
	if err != nil {
		return err
	}
	if reply.GetTraits() == nil {
		return p.explain(fmt.Errorf("it answered with %T", reply.Header))
	}
	s.traits = reply.GetTraits().Decode()
	if !(s.traits.MaxWeight >= 0) {
		return s.blame(fmt.Errorf("its traits give the largest weight as %v; give 0 or more", s.traits.MaxWeight))
	}
	return nil
}

func (s *strategy) Weights(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	if s.giveBack == nil {
		return nil, s.blame(errors.New("it has not been started, or has ended"))
	}
	limit := cmp.Or(time.Duration(s.plugin.Timeout), decisionLimit)
	err := s.call.process.within(limit, "decide (see plugins."+s.family+".timeout)", func() (err error) {
		dst, err = s.decide(day, dst)
		return err
	})
	if err != nil {
		return nil, s.end(err)
	}
	return dst, nil
}

// decide sends the day, and again each time that the plugin wants more of it.
func (s *strategy) decide(day *framework.Decision, dst []framework.Weight) ([]framework.Weight, error) {
	for {
		var outgoing protocol.PayloadBuilder
		request := &protocol.Frame{Header: &protocol.Frame_Day{Day: s.feed.Put(&outgoing, day)}}
		reply, payload, err := s.ask(request, outgoing)
		if err != nil {
			return nil, err
		}
		switch header := reply.Header.(type) {
		case *protocol.Frame_Want:
			s.feed.Account = s.feed.Account || header.Want.Account
			s.feed.Bars = s.feed.Bars || header.Want.Bars
		case *protocol.Frame_Weights:
			dst = payload.Weights(header.Weights.Symbols, header.Weights.Weights, dst)
			if err := payload.Err(); err != nil {
				return nil, s.call.process.explain(err)
			}
			return dst, s.blame(s.feed.Renumber(dst))
		default:
			return nil, s.call.process.explain(fmt.Errorf("it answered with %T", header))
		}
	}
}

func (s *strategy) ask(
	request *protocol.Frame, outgoing protocol.PayloadBuilder,
) (*protocol.Frame, *protocol.Payload, error) {
	if err := s.call.send(request, outgoing); err != nil {
		return nil, nil, err
	}
	reply, payload, err := s.call.stream.Receive()
	if err != nil {
		return nil, nil, s.call.process.explain(err)
	}
	return reply, payload, s.blame(reply.GetFailure().Err())
}

// blame names the strategy in an error, if there is one.
func (s *strategy) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("plugin %s/%s: %w", s.family, s.name, err)
}

// Close gives the strategy a moment to close what it holds, and then ends its process.
func (s *strategy) Close() error {
	if s.giveBack == nil {
		return nil
	}
	return s.end(s.call.process.within(exitGrace, "close the strategy", func() error {
		err := s.frames.CloseSend()
		for err == nil {
			_, err = s.frames.Recv()
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return s.blame(err)
	}))
}

// end stops the process, and returns the error to report.
func (s *strategy) end(err error) error {
	giveBack := s.giveBack
	s.giveBack = nil
	return giveBack(err)
}
