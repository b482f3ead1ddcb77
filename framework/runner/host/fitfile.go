package host

import (
	"errors"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/runner/protocol"
)

// WriteFit writes the frames that a plugin would be sent for a fit on one thread, each after its size as a varint.
func WriteFit(w io.Writer, job framework.FitJob) error {
	_, name, _ := strings.Cut(job.Model.Use, "/")
	m := model{request: &protocol.Model{Name: name, Params: job.Model.Params}}
	return protocol.NewStream(frameWriter{w}, 0).Send(fitRequest(m, job.Data, 1))
}

// frameWriter is a call that nobody answers.
type frameWriter struct{ io.Writer }

func (w frameWriter) Send(frame *protocol.Frame) error {
	_, err := protodelim.MarshalTo(w, frame)
	return err
}

func (frameWriter) Recv() (*protocol.Frame, error) { return nil, errors.ErrUnsupported }
