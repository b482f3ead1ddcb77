package kernels

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestFastestGivesThePortableBits(t *testing.T) {
	const arrays, room = 18, 48
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, 1, -1, 2, 5e-324, 1e308}
	random := rand.New(rand.NewPCG(1, 1))
	for field := range reflect.TypeFor[Set]().NumField() {
		name := reflect.TypeFor[Set]().Field(field).Name
		fast, _ := reflect.TypeAssert[Kernel](reflect.ValueOf(Fastest).Field(field))
		plain, _ := reflect.TypeAssert[Kernel](reflect.ValueOf(portable).Field(field))
		for from := range 9 {
			for to := from; to < room-4; to++ {
				var got, want [arrays][]float64
				for i := range arrays {
					for range room {
						value := random.NormFloat64()
						if random.IntN(2+to%3*8) == 0 {
							value = odd[random.IntN(len(odd))]
						}
						got[i] = append(got[i], value)
					}
					want[i] = slices.Clone(got[i])
				}
				fast(got[:], from, to)
				// It works on slices, so it cannot write outside the range.
				plain(want[:], from, to)
				for i := range arrays {
					if !slices.EqualFunc(got[i], want[i], sameBits) {
						t.Fatalf("%s from %d to %d, array %d:\n got %v\nwant %v", name, from, to, i, got[i], want[i])
					}
				}
			}
		}
	}
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
