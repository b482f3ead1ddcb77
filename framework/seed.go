package framework

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Seed derives a random stream's seed from what identifies the stream, so that it does not depend on
// which other streams exist or on the order in which they are used.
func Seed(identity ...any) uint64 {
	var text []byte
	for _, part := range identity {
		text = fmt.Appendf(text, "%v\x00", part)
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}
