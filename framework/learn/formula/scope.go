package formula

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/candle"
)

// Scope is the names that a formula can use: its own formulas, and then those of the scopes around it.
// The outermost has the built-in indicators, and a nil Scope stands for that one.
type Scope struct {
	outer     *Scope
	texts     map[string]string
	templates []candle.Template
	inner     sync.Map

	// lock guards named, in which a formula that is still being compiled is nil.
	lock  sync.Mutex
	named map[string]*compiled
}

// compiled is a formula, or why it is not one.
type compiled struct {
	root  *node
	fault *Error
	// future is the fault that it has if it may not read the future.
	future *Error
}

// With returns a scope within this one. Its formulas may name each other in any order.
func (s *Scope) With(formulas framework.Named[string]) *Scope {
	if s == nil {
		s = indicators()
	}
	// Many models and trials have the same formulas, which are then compiled once.
	inner, _ := s.inner.LoadOrStore(fmt.Sprintf("%q", formulas), newScope(s, formulas, s.templates))
	return inner.(*Scope)
}

// empty returns a new scope within this one.
func (s *Scope) empty() *Scope {
	if s == nil {
		s = indicators()
	}
	return newScope(s, nil, s.templates)
}

// WithTemplates returns a scope in which Match also knows the user's candlestick templates.
func (s *Scope) WithTemplates(own map[string]candle.Template) *Scope {
	inner := s.empty()
	inner.templates = candle.With(inner.templates, own)
	return inner
}

func newScope(outer *Scope, formulas framework.Named[string], templates []candle.Template) *Scope {
	s := &Scope{outer: outer, texts: map[string]string{}, templates: templates, named: map[string]*compiled{}}
	for _, entry := range formulas {
		s.texts[entry.Name] = entry.Value
	}
	return s
}

// Compile refuses a formula that reads the future. Its error is an *Error.
func (s *Scope) Compile(text string) (Formula, error) { return s.compileText(text).formula(false) }

// CompileLabel allows it to read the future.
func (s *Scope) CompileLabel(text string) (Formula, error) { return s.compileText(text).formula(true) }

// Named is the formula that has a name in this scope. Only a label may read the future.
func (s *Scope) Named(name string, isLabel bool) (Formula, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.compileNamed(name).formula(isLabel)
}

func (c *compiled) formula(isLabel bool) (Formula, error) {
	switch {
	case c.fault != nil:
		return Formula{}, c.fault
	case c.future != nil && !isLabel:
		return Formula{}, c.future
	}
	return Formula{c.root}, nil
}

func (s *Scope) compileText(text string) *compiled { return s.empty().compile("", text) }

// compileNamed needs the lock. It is nil for a formula that is among those that name it.
func (s *Scope) compileNamed(name string) *compiled {
	c, started := s.named[name]
	if !started {
		s.named[name] = nil
		c = s.compile(name, s.texts[name])
		s.named[name] = c
	}
	return c
}

// lookUp finds a name for a formula, to which its own name means that of an outer scope. A copy of the formula itself
// there is passed over. It needs the lock.
func (s *Scope) lookUp(name, self, text string) (c *compiled, found bool) {
	if own, has := s.texts[name]; has && (name != self || own != text) {
		return s.compileNamed(name), true
	}
	// The parts of the built-in indicators are not for others to use.
	if s.outer == nil || s.outer.outer == nil && strings.HasPrefix(name, "_") {
		return nil, false
	}
	s.outer.lock.Lock()
	defer s.outer.lock.Unlock()
	return s.outer.lookUp(name, self, text)
}

// Own lists the names that are not built in.
func (s *Scope) Own() []string {
	if s == nil || s.outer == nil {
		return nil
	}
	return append(slices.Sorted(maps.Keys(s.texts)), s.outer.Own()...)
}

var wholeName = regexp.MustCompile("^" + namePattern + "$")

// IsName reports whether a text can name a formula in another, or a field after $.
func IsName(text string) bool { return wholeName.MatchString(text) }

// Group is the formula that has a name here, or else the user's column of that name, with or without its $.
func (s *Scope) Group(name string) (Formula, error) {
	for in := s; in != nil && in.outer != nil; in = in.outer {
		if _, has := in.texts[name]; has {
			return in.Named(name, false)
		}
	}
	return Field(strings.TrimPrefix(name, "$")), nil
}
