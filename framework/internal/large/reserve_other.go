//go:build unix && !linux

package large

const noReserve = 0

var reserve = fill
