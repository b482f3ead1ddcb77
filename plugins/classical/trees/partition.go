package trees

import (
	"github.com/candlebench/candlebench/framework/nn/simd"
)

// oneIf compiles to an instruction that does not branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// cut sends left the values that are at most limit, and those that are missing unless missingRight is set.
type cut[T uint8 | float32] struct {
	limit        T
	missingRight bool
	// With missingRight, offset is first taken off each value. That turns bin 0 into the highest.
	offset T
}

// sift packs the rows that go left at the front of rows, and the others at the front of spare,
// both in order, and counts the former. Noisy data would defeat branch prediction, so each row is written to both.
//
//go:noinline
func sift[T uint8 | float32](rows, spare []int32, column []T, at cut[T]) int {
	done, right, limit := 0, 0, at.limit
	if values, isFloat := any(column).([]float32); isFloat {
		done, right = simd.Sift(rows, spare, values, float32(limit), at.missingRight)
	}
	if at.missingRight {
		for i := done; i < len(rows); i++ {
			row := rows[i]
			rows[i-right], spare[right] = row, row
			right += 1 - oneIf(column[row]-at.offset <= limit)
		}
		return len(rows) - right
	}
	for i := done; i < len(rows); i++ {
		row := rows[i]
		rows[i-right], spare[right] = row, row
		right += oneIf(column[row] > limit)
	}
	return len(rows) - right
}

// partition moves to the front the rows that go left, and counts them. It is stable, so that
// memory is always read in order.
func partition[T uint8 | float32](rows, spare []int32, column []T, at cut[T]) int {
	left := sift(rows, spare, column, at)
	copy(rows[left:], spare)
	return left
}

// chunk is the number of rows worth handing to a goroutine.
const chunk = 1 << 13

func chunks(n int) int { return (n + chunk - 1) / chunk }

// chunkOf returns the i-th chunk of values.
func chunkOf[T any](values []T, i int) []T { return values[i*chunk : min(len(values), (i+1)*chunk)] }

// partitionOn is partition on several threads.
func partitionOn(pool *workerPool, rows, spare []int32, column []uint8, at cut[uint8]) int {
	if pool.threads == 1 || len(rows) < 4*chunk {
		return partition(rows, spare, column, at)
	}
	lefts := make([]int, chunks(len(rows)))
	pool.each(len(lefts), func(i int) { lefts[i] = sift(chunkOf(rows, i), chunkOf(spare, i), column, at) })
	left := 0
	for i, n := range lefts {
		left += copy(rows[left:], chunkOf(rows, i)[:n])
	}
	end := left
	for i, n := range lefts {
		end += copy(rows[end:], chunkOf(spare, i)[:len(chunkOf(rows, i))-n])
	}
	return left
}

// countUp fills rows with 0, 1, 2 and so on.
func countUp(rows []int32) []int32 {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
