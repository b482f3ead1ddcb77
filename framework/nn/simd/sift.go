package simd

// siftLanes is the number of rows that the kernel takes at a time.
const siftLanes = 8

// siftOrders lists the set bits of each byte.
var siftOrders = func() (orders [1 << siftLanes][siftLanes]byte) {
	for mask := range orders {
		set := orders[mask][:0]
		for lane := range byte(siftLanes) {
			if mask>>lane&1 == 1 {
				set = append(set, lane)
			}
		}
	}
	return orders
}()

// Sift starts a tree's split. Of as many first rows as this machine can do quickly, which may be none, it packs those
// whose value in a column is over a limit at the front of spare, and the others at the front of rows, both in order.
// NaN is over it if missingOver is set. It returns how many rows it did, and how many of them were over.
func Sift(rows, spare []int32, column []float32, limit float32, missingOver bool) (done, over int) {
	blocks := len(rows) / siftLanes
	if active.sift == nil || blocks == 0 {
		return 0, 0
	}
	spare = spare[:len(rows)]
	missing := -uint32(bit(missingOver))
	last := uint32(len(column) - 1)
	over = active.sift(&rows[0], &spare[0], &column[0], &siftOrders[0][0], limit, last, missing, blocks)
	return blocks * siftLanes, over
}
