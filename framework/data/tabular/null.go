package tabular

import (
	"bytes"
	"slices"

	"github.com/candlebench/candlebench/framework"
)

// NullTime is a null cell of a Time column. It is earlier than any date.
const NullTime = -(1 << 30) * framework.Day

func isNull(cell []byte) bool {
	return slices.ContainsFunc(nulls, func(null string) bool { return bytes.EqualFold(cell, []byte(null)) })
}

// IsNull reports whether a text is one of the ways to write that there is no value.
func IsNull(text string) bool { return isNull([]byte(text)) }

func (r *Reader) lastMayBeNull() bool {
	column := slices.Index(r.header.places, r.header.width-1)
	return column >= 0 && r.columns[column].MayBeNull
}

// addNull adds a row with NullTime or empty text.
func (v *values) addNull(kind Kind) {
	if kind == Time {
		v.stamps = append(v.stamps, stamp{wall: NullTime})
		return
	}
	id := slices.Index(v.names, "")
	if id < 0 {
		id = len(v.names)
		v.names = append(v.names, "")
	}
	v.ids = append(v.ids, int32(id))
}
