package protocol

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
)

// alignment lets either side view any array where it lies. Every supported machine is little-endian.
const alignment = 8

type number interface {
	uint8 | ~int32 | ~int64 | float32 | float64
}

// PayloadBuilder gathers a payload to send. It refers to the arrays that it is given and copies none.
type PayloadBuilder struct {
	pieces []piece
	size   uint64
	// placed says where it has put the array that starts at each address, if arrays are shared.
	placed map[*byte]extent
}

// piece is some bytes, or else runs of a table's rows that have yet to be scaled.
type piece struct {
	data  []byte
	table *framework.Table
	runs  [][]float32
}

type extent struct{ offset, size uint64 }

// NewSharingBuilder returns a builder that sends an array only once, even if its start is put again later.
func NewSharingBuilder() PayloadBuilder { return PayloadBuilder{placed: map[*byte]extent{}} }

// Size is the number of bytes so far.
func (p *PayloadBuilder) Size() uint64 { return p.size }

// Put adds one array, made of the runs end to end.
func Put[T number](p *PayloadBuilder, runs ...[]T) *Array {
	if p.placed != nil && len(runs) == 1 && len(runs[0]) > 0 {
		run := bytesOf(runs[0])
		if earlier := p.placed[&run[0]]; earlier.size >= uint64(len(run)) {
			return &Array{Offset: earlier.offset, Count: uint64(len(runs[0]))}
		}
		p.placed[&run[0]] = extent{p.size, uint64(len(run))}
	}
	array := &Array{Offset: p.size}
	for _, run := range runs {
		p.add(bytesOf(run))
		array.Count += uint64(len(run))
	}
	p.add(make([]byte, -p.size%alignment))
	return array
}

func (p *PayloadBuilder) add(data []byte) {
	if len(data) > 0 {
		p.pieces = append(p.pieces, piece{data: data})
		p.size += uint64(len(data))
	}
}

// putScaled is Put for rows that the table's scaling must change.
func (p *PayloadBuilder) putScaled(table *framework.Table, runs [][]float32) *Array {
	array := &Array{Offset: p.size}
	for _, run := range runs {
		array.Count += uint64(len(run))
		p.size += uint64(len(bytesOf(run)))
	}
	p.pieces = append(p.pieces, piece{table: table, runs: runs})
	p.add(make([]byte, -p.size%alignment))
	return array
}

// parts yields the payload in order. Rows are scaled a few at a time, in a buffer that the next part reuses, so
// that a table is neither changed nor copied whole.
func (p *PayloadBuilder) parts(yield func([]byte) bool) {
	const valuesAtOnce = 1 << 13
	var scaled []float32
	for _, piece := range p.pieces {
		if !yield(piece.data) {
			return
		}
		for _, run := range piece.runs {
			channels := len(piece.table.Channels)
			for rows := range slices.Chunk(run, max(1, valuesAtOnce/channels)*channels) {
				scaled = append(scaled[:0], rows...)
				piece.table.Scaling.Apply(scaled, channels)
				if !yield(bytesOf(scaled)) {
					return
				}
			}
		}
	}
}

// WriteTo writes the payload whole.
func (p *PayloadBuilder) WriteTo(w io.Writer) (written int64, _ error) {
	buffer := bufio.NewWriterSize(w, 4<<20)
	for part := range p.parts {
		if _, err := buffer.Write(part); err != nil {
			return 0, err
		}
	}
	return int64(p.size), buffer.Flush()
}

func bytesOf[T number](values []T) []byte {
	return large.Bytes(values)
}

// Payload is a payload that has been received.
type Payload struct {
	data []byte
	err  error
}

// View returns an array without copying it. One that does not lie in the payload is empty, and sets Err.
func View[T number](p *Payload, array *Array) []T {
	offset := array.GetOffset()
	count := array.GetCount()
	size := uint64(len(p.data))
	if count == 0 {
		return nil
	}
	if offset%alignment != 0 || offset > size || count > (size-offset)/uint64(unsafe.Sizeof(*new(T))) {
		p.err = fmt.Errorf("an array of %d values at byte %d is not aligned within its payload of %d bytes",
			count, offset, size)
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&p.data[offset])), count)
}

// Err reports a View that failed.
func (p *Payload) Err() error { return p.err }
