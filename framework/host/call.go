package host

import (
	"errors"
	"fmt"
	"io"

	"github.com/candlebench/candlebench/framework/protocol"
)

// maxReply bounds a fitted model or a job's scores, in bytes.
const maxReply = 4 << 30

// call is one job's conversation with a plugin.
type call struct {
	process  *process
	stream   *protocol.Stream
	progress func(done float64)
}

// converse holds a call open for talk. After an error the process must not be used again.
func (p *process) converse(progress func(float64), talk func(call) error) error {
	frames, err := p.family.Run(p.ctx)
	if err != nil {
		return p.explain(err)
	}
	if err := talk(call{p, protocol.NewStream(frames, maxReply), progress}); err != nil {
		return err
	}
	err = frames.CloseSend()
	for err == nil {
		_, err = frames.Recv()
	}
	if !errors.Is(err, io.EOF) {
		return p.explain(err)
	}
	return nil
}

func (c call) send(frame *protocol.Frame, parcel protocol.Parcel) error {
	// EOF means that the plugin ended the call, and the next receive says why.
	if err := c.stream.Send(frame, parcel); err != nil && !errors.Is(err, io.EOF) {
		return c.process.explain(err)
	}
	return nil
}

// ask sends a request, passes on progress, and hands the result to read. It returns the model's seconds.
func (c call) ask(request *protocol.Frame, parcel protocol.Parcel, read func(*protocol.Result, *protocol.Payload)) (float64, error) {
	if err := c.send(request, parcel); err != nil {
		return 0, err
	}
	for {
		frame, payload, err := c.stream.Receive()
		if err != nil {
			return 0, c.process.explain(err)
		}
		switch header := frame.Header.(type) {
		case *protocol.Frame_Progress:
			c.progress(header.Progress.Done)
		case *protocol.Frame_Result:
			read(header.Result, payload)
			if err := payload.Err(); err != nil {
				return 0, c.process.explain(err)
			}
			return header.Result.Seconds, header.Result.Failure.Err()
		default:
			return 0, c.process.explain(fmt.Errorf("it answered with %T", header))
		}
	}
}
