package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/part"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// maxRequest is more memory than a job can have.
const maxRequest = 1 << 40

type server struct {
	protocol.UnimplementedFamilyServer
	models     []Definition
	strategies part.Set[Strategy]
	// connected is called by Describe, which is always the host's first call.
	connected func()
	// kept has the tables of the latest request that have an id. The host makes one such request at a time.
	kept map[uint64]*framework.Table
}

func newServer(definitions []Definition, connected func()) *server {
	s := &server{connected: connected}
	for _, definition := range definitions {
		if definition.IsStrategy() {
			s.strategies = append(s.strategies, definition.strategy)
		} else {
			s.models = append(s.models, definition)
		}
	}
	return s
}

func (s *server) Describe(context.Context, *protocol.DescribeRequest) (*protocol.DescribeReply, error) {
	s.connected()
	reply := &protocol.DescribeReply{MapsFiles: true}
	for _, model := range s.models {
		reply.Models = append(reply.Models, protocol.NewModelInfo(model.Info))
	}
	for _, strategy := range s.strategies {
		reply.Strategies = append(reply.Strategies, protocol.NewStrategyInfo(strategy.Spec))
	}
	return reply, nil
}

func (s *server) Check(_ context.Context, request *protocol.CheckRequest) (*protocol.CheckReply, error) {
	reply := &protocol.CheckReply{}
	_, err := supervise(func() (err error) {
		var model Model
		model, reply.Gpu, err = s.build(request.Model)
		checker, ok := model.(framework.Checker)
		if err != nil || !ok {
			return err
		}
		objection := checker.Check(request.Layout.Decode())
		// On a GPU the fault may be the card's, and not the user's.
		if objection != nil && reply.Gpu == "" {
			return framework.InputError{Err: objection}
		}
		return objection
	})
	reply.Failure = protocol.NewFailure(err)
	return reply, nil
}

func (s *server) Run(call protocol.Family_RunServer) error {
	// The process may now lie idle while others need the memory.
	defer debug.FreeOSMemory()
	stream := protocol.NewStream(call, maxRequest)
	stream.MapsFiles = true
	frame, payload, err := stream.Receive()
	if err != nil {
		return err
	}
	switch header := frame.Header.(type) {
	case *protocol.Frame_Fit:
		return s.fit(call.Context(), stream, header.Fit, payload)
	case *protocol.Frame_Load:
		return s.score(call.Context(), stream, header.Load, payload)
	case *protocol.Frame_Start:
		return s.trade(call.Context(), stream, header.Start)
	default:
		return fmt.Errorf("a call cannot begin with %T", header)
	}
}

// build also names the GPU, if the model is to run on one.
func (s *server) build(asked *protocol.Model) (model Model, gpu string, err error) {
	i := slices.IndexFunc(s.models, func(d Definition) bool { return d.Info.Name == asked.Name })
	if i < 0 {
		return nil, "", framework.Inputf("there is no model named %q", asked.Name)
	}
	model, err = s.models[i].New(asked.Params)
	if err != nil {
		return nil, "", framework.InputError{Err: err}
	}
	if asked.Gpu == nil {
		return model, "", nil
	}
	accelerated, ok := model.(framework.Accelerated)
	if !ok {
		return nil, "", fmt.Errorf("%s declares sdk.GPU, but has no method UseGPU; embed nn.Params", asked.Name)
	}
	gpu, err = accelerated.UseGPU(asked.Gpu.CacheDir)
	if err != nil {
		return nil, "", err
	}
	return model, gpu, nil
}

// tables views a request's tables. One with an id is the same *Table in each request, so that it can stay on a GPU.
func (s *server) tables(payload *protocol.Payload, sent []*protocol.Table) []*framework.Table {
	tables := payload.Tables(sent)
	kept := map[uint64]*framework.Table{}
	for i, table := range sent {
		if table.Id == 0 {
			continue
		}
		// A view would keep the whole payload in memory.
		tables[i].Values = slices.Clone(tables[i].Values)
		tables[i] = cmp.Or(s.kept[table.Id], tables[i])
		kept[table.Id] = tables[i]
	}
	if len(kept) > 0 {
		s.kept = kept
	}
	return tables
}

// supervise runs a plugin's own code and times it. A panic or a call to runtime.Goexit becomes an error.
func supervise(work func() error) (seconds float64, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func(start time.Time) {
			seconds = time.Since(start).Seconds()
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			}
		}(time.Now())
		// This error stands only if work calls runtime.Goexit.
		err = errors.New("it ended its goroutine without returning")
		err = work()
	}()
	<-done
	return seconds, err
}

func sendResult(stream *protocol.Stream, result *protocol.Result, outgoing protocol.PayloadBuilder) error {
	return stream.Send(&protocol.Frame{Header: &protocol.Frame_Result{Result: result}}, outgoing)
}
