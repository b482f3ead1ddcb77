package protocol

import (
	"fmt"
	"sync"

	"github.com/candlebench/candlebench/framework/internal/large"
)

// chunkSize keeps every message under gRPC's default limit of 4 MiB.
const chunkSize = 1 << 20

// Frames is either end of a call to Run.
type Frames interface {
	Send(*Frame) error
	Recv() (*Frame, error)
}

// Stream carries headers with payloads of any size.
type Stream struct {
	// MapsFiles lets it receive a payload in a file. Only a plugin may, since the sender names the file.
	MapsFiles bool

	frames Frames
	limit  uint64

	sending sync.Mutex
	chunk   []byte
}

// NewStream wraps a call. It refuses to receive a payload of more than limit bytes.
func NewStream(frames Frames, limit uint64) *Stream { return &Stream{frames: frames, limit: limit} }

// Send sends a frame that holds only a header, with its payload. Several goroutines may call it.
func (s *Stream) Send(frame *Frame, outgoing PayloadBuilder) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if frame.File != "" {
		frame.Size = outgoing.size
		return s.frames.Send(frame)
	}
	if need := min(outgoing.size, chunkSize); uint64(cap(s.chunk)) < need {
		s.chunk = make([]byte, 0, need)
	}
	frame.Size, frame.Data = outgoing.size, s.chunk
	for piece := range outgoing.parts {
		for len(piece) > 0 {
			if len(frame.Data) == chunkSize {
				if err := s.frames.Send(frame); err != nil {
					return err
				}
				frame = &Frame{Data: s.chunk}
			}
			n := min(len(piece), chunkSize-len(frame.Data))
			frame.Data = append(frame.Data, piece[:n]...)
			piece = piece[n:]
		}
	}
	return s.frames.Send(frame)
}

// Receive returns the next header and its whole payload.
func (s *Stream) Receive() (*Frame, *Payload, error) {
	first, err := s.frames.Recv()
	if err != nil {
		return nil, nil, err
	}
	if first.Size > s.limit {
		return nil, nil, fmt.Errorf("a payload of %d bytes is over the limit of %d", first.Size, s.limit)
	}
	if first.File != "" && s.MapsFiles {
		data, err := large.Map(first.File)
		if err != nil {
			return nil, nil, fmt.Errorf("mapping the job's table: %w", err)
		}
		return first, &Payload{data: data}, nil
	}
	data := bytesOf(make([]int64, (first.Size+alignment-1)/alignment))[:first.Size]
	for frame, rest := first, data; ; {
		if len(frame.Data) > len(rest) || (frame.Header != nil) != (frame == first) {
			return nil, nil, fmt.Errorf("the frames do not make up one header and a payload of %d bytes", first.Size)
		}
		rest = rest[copy(rest, frame.Data):]
		if len(rest) == 0 {
			return first, &Payload{data: data}, nil
		}
		frame, err = s.frames.Recv()
		if err != nil {
			return nil, nil, err
		}
	}
}
