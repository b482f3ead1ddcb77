package trees

import "math/bits"

const (
	// lanes is the number of features whose bins fill a word, and whose histograms fit the first-level cache.
	lanes     = 8
	everyLane = 1<<lanes - 1
	// mostWords is the widest slab, and batchRows the number of its rows that are fetched at a time.
	mostWords, batchRows = 10, 512
)

// slabs holds a matrix row by row, so that a leaf's scattered rows cost few misses of the cache. Its words are cut
// into slabs of equal width, each the work of one thread at a time. That changes no result.
type slabs struct {
	rows, count, width int
	words              []uint64
}

func newSlabs(m *matrix, pool *workerPool) *slabs {
	ceil := func(a, b int) int { return (a + b - 1) / b }
	words := ceil(m.width(), lanes)
	s := &slabs{rows: m.rows, width: ceil(words, pool.threads*ceil(words, pool.threads*mostWords))}
	s.count = ceil(words, s.width)
	s.words = make([]uint64, s.count*s.width*s.rows)
	pool.each(ceil(m.rows, batchRows), func(batch int) {
		from, to := batch*batchRows, min(m.rows, (batch+1)*batchRows)
		for feature := range m.width() {
			word, shift := feature/lanes, uint(feature%lanes*8)
			own := s.slab(word / s.width)[from*s.width+word%s.width:]
			for i, bin := range m.column(feature)[from:to] {
				own[i*s.width] |= uint64(bin) << (shift & 63)
			}
		}
	})
	return s
}

func (s *slabs) slab(i int) []uint64 { return s.words[i*s.width*s.rows:][:s.width*s.rows] }

// features is the number in a slab, some of which in the last may not exist.
func (s *slabs) features() int { return s.width * lanes }

// add tallies rows, whose targets are in the same order, into a slab's histograms. Wanted has a bit for each feature;
// the others may be tallied or not. Fetching a batch of rows first lets cache misses overlap.
func (s *slabs) add(histograms []histogram, slab int, rows []int32, targets []tally, wanted []uint8) {
	var batch [mostWords][batchRows + lanes]uint64 // Words a power of two apart would collide in the cache.
	words, width := s.slab(slab), s.width
	for len(rows) > 0 {
		n := min(len(rows), batchRows)
		touch(words, width, rows[:n])
		for i, row := range rows[:n] {
			for w, word := range words[int(row)*width:][:width] {
				batch[w][i] = word
			}
		}
		for w, wanted := range wanted[:width] {
			h := (*[lanes]histogram)(histograms[w*lanes:])
			if bits.OnesCount8(wanted) > lanes/2 {
				addWords(h, batch[w][:n], targets)
				continue
			}
			for ; wanted != 0; wanted &= wanted - 1 {
				lane := bits.TrailingZeros8(wanted)
				addLane(&h[lane], uint(8*lane), batch[w][:n], targets)
			}
		}
		rows, targets = rows[n:], targets[n:]
	}
}

// touch reads each end of some rows, in a loop short enough for many misses to be under way at once.
//
//go:noinline
func touch(words []uint64, width int, rows []int32) (sum uint64) {
	for _, row := range rows {
		sum += words[int(row)*width] + words[int(row+1)*width-1]
	}
	return sum
}

//go:noinline
func addLane(h *histogram, shift uint, words []uint64, targets []tally) {
	for i, target := range targets[:len(words)] {
		h[uint8(words[i]>>(shift&63))] += target
	}
}

//go:noinline
func addWords(h *[lanes]histogram, words []uint64, targets []tally) {
	for i, target := range targets[:len(words)] {
		word := words[i]
		h[0][uint8(word)] += target
		h[1][uint8(word>>8)] += target
		h[2][uint8(word>>16)] += target
		h[3][uint8(word>>24)] += target
		h[4][uint8(word>>32)] += target
		h[5][uint8(word>>40)] += target
		h[6][uint8(word>>48)] += target
		h[7][word>>56] += target
	}
}
