package formula

// plan is some formulas' nodes in the order in which they are computed, each once.
//
// It is cut into passes. A pass is one operator across symbols, or a run of operators along each symbol's bars. Such
// a run is finished for one symbol before the next is begun, so its values stay in the processor's cache. Only a value
// that a later pass needs is kept as a column, with a place for every bar of the market.
type plan struct {
	passes [][]instruction
	// columns and scratches count the arrays of each kind. One is used again once its value is no longer needed.
	columns, scratches int

	slots map[ID][]*slot
	// searched marks the nodes that needAcross has seen.
	searched map[ID]bool
	// windows has the nodes that need each sorted window.
	windows map[sortedKey][]*node
	count   int
}

type instruction struct {
	along  func(s *stretch, x [][]float64)
	across func(d *day, x [][]float64)
	// slots has the results and then the arguments.
	slots   []*slot
	results int
}

// slot is where one array of values lies. The nil slot has no array.
type slot struct {
	// pass is where it is made, and lastUse is the number of the last instruction that needs it.
	pass, lastUse int
	isColumn      bool
	array         int
}

type sortedKey struct {
	of     ID
	window int
}

func (n *node) sortedKey() sortedKey { return sortedKey{n.args[0].id, n.quantile.window} }

func newPlan(formulas []Formula) *plan {
	p := &plan{slots: map[ID][]*slot{}, searched: map[ID]bool{}, windows: map[sortedKey][]*node{}}
	walk(formulas, func(_ int, n *node) {
		if n.quantile != nil {
			p.windows[n.sortedKey()] = append(p.windows[n.sortedKey()], n)
		}
	})
	return p
}

// need returns where a node's results will be, and adds whatever is still to be done for them.
func (p *plan) need(n *node) []*slot {
	if made := p.slots[n.id]; made != nil && (!n.isScaffold || p.continues(made[0].pass)) {
		return made
	}
	switch {
	case n.isPart:
		return p.need(n.args[0])[n.part:][:1]
	case n.quantile != nil:
		sharing := p.windows[n.sortedKey()]
		var levels []float64
		for _, other := range sharing {
			levels = append(levels, other.quantile.level)
		}
		in := instruction{along: quantiles(n.quantile.window, levels), results: len(sharing)}
		results := p.add(in, p.arguments(n.args))
		for i, other := range sharing {
			p.slots[other.id] = results[i:][:1]
		}
	default:
		args := n.args
		if n.grouped {
			args = withoutConstantGroups(args)
		}
		p.slots[n.id] = p.add(instruction{along: n.along, across: n.across, results: n.results}, p.arguments(args))
	}
	return p.slots[n.id]
}

// withoutConstantGroups spares the columns that would say that all symbols are of one group, and that all count.
func withoutConstantGroups(args []*node) []*node {
	args = append([]*node{}, args...)
	for i, arg := range args[:2] {
		if arg.constant != nil && isFinite(*arg.constant) {
			args[i] = nil
		}
	}
	return args
}

// arguments first runs all the operators across symbols that lie below, so that the rest is done in one pass.
func (p *plan) arguments(args []*node) []*slot {
	for _, arg := range args {
		p.needAcross(arg)
	}
	slots := make([]*slot, len(args))
	for i, arg := range args {
		if arg != nil {
			slots[i] = p.need(arg)[0]
		}
	}
	return slots
}

func (p *plan) needAcross(n *node) {
	if n == nil || p.searched[n.id] {
		return
	}
	p.searched[n.id] = true
	if n.across != nil {
		p.need(n)
		return
	}
	for _, arg := range n.args {
		p.needAcross(arg)
	}
}

// continues reports whether a pass is the latest, and can take another instruction.
func (p *plan) continues(pass int) bool {
	return pass >= 0 && pass == len(p.passes)-1 && p.passes[pass][0].across == nil
}

func (p *plan) add(in instruction, args []*slot) (results []*slot) {
	if in.across != nil || !p.continues(len(p.passes)-1) {
		p.passes = append(p.passes, nil)
	}
	pass := len(p.passes) - 1
	for range in.results {
		in.slots = append(in.slots, &slot{pass: pass})
	}
	in.slots = append(in.slots, args...)
	for _, s := range in.slots {
		if s != nil {
			s.lastUse = p.count
			s.isColumn = s.isColumn || s.pass != pass || in.across != nil
		}
	}
	p.passes[pass] = append(p.passes[pass], in)
	p.count++
	return in.slots[:in.results]
}

// assignArrays comes last. It takes the array that was freed latest, since that is likeliest to be in the cache.
func (p *plan) assignArrays() {
	var freeColumns, freeScratches []int
	kind := func(s *slot) (free *[]int, made *int) {
		if s.isColumn {
			return &freeColumns, &p.columns
		}
		return &freeScratches, &p.scratches
	}
	number := 0
	for _, pass := range p.passes {
		for _, in := range pass {
			for _, s := range in.slots[:in.results] {
				free, made := kind(s)
				if last := len(*free) - 1; last >= 0 {
					s.array = (*free)[last]
					*free = (*free)[:last]
				} else {
					s.array = *made
					*made++
				}
			}
			for _, s := range in.slots {
				if s != nil && s.lastUse == number {
					free, _ := kind(s)
					*free = append(*free, s.array)
					s.lastUse = -1 // It may be an argument twice.
				}
			}
			number++
		}
	}
}
