package sdk

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/protocol"
)

// maxRequest is more memory than a job can have.
const maxRequest = 1 << 40

type server struct {
	protocol.UnimplementedFamilyServer
	models []Definition
	// connected is called by Describe, which is always the host's first call.
	connected func()
}

func (s *server) Describe(context.Context, *protocol.DescribeRequest) (*protocol.DescribeReply, error) {
	s.connected()
	reply := &protocol.DescribeReply{}
	for _, model := range s.models {
		reply.Models = append(reply.Models, protocol.NewModelInfo(model.Info))
	}
	return reply, nil
}

func (s *server) Check(_ context.Context, request *protocol.CheckRequest) (*protocol.CheckReply, error) {
	_, err := supervise(func() error {
		model, err := s.build(request.Model)
		if checker, ok := model.(framework.Checker); ok {
			if objection := checker.Check(request.Layout.Decode()); objection != nil {
				return framework.InputError{Err: objection}
			}
		}
		return err
	})
	return &protocol.CheckReply{Failure: protocol.NewFailure(err)}, nil
}

func (s *server) Run(call protocol.Family_RunServer) error {
	// The process may now lie idle while others need the memory.
	defer debug.FreeOSMemory()
	stream := protocol.NewStream(call, maxRequest)
	frame, payload, err := stream.Receive()
	if err != nil {
		return err
	}
	switch header := frame.Header.(type) {
	case *protocol.Frame_Fit:
		return s.fit(call.Context(), stream, header.Fit, payload)
	case *protocol.Frame_Load:
		return s.score(call.Context(), stream, header.Load, payload)
	default:
		return fmt.Errorf("a call cannot begin with %T", header)
	}
}

func (s *server) build(model *protocol.Model) (Model, error) {
	for _, definition := range s.models {
		if definition.Info.Name == model.Name {
			built, err := definition.New(model.Params)
			if err != nil {
				return nil, framework.InputError{Err: err}
			}
			return built, nil
		}
	}
	return nil, framework.Inputf("there is no model named %q", model.Name)
}

// supervise runs a model's code and times it. A panic or a call to runtime.Goexit becomes an error.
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
		err = errors.New("the model ended its goroutine without returning")
		err = work()
	}()
	<-done
	return seconds, err
}

func sendResult(stream *protocol.Stream, result *protocol.Result, parcel protocol.Parcel) error {
	return stream.Send(&protocol.Frame{Header: &protocol.Frame_Result{Result: result}}, parcel)
}
