package protocol

import (
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/candlebench/candlebench/framework"
)

// Glossary has the names and categories that have crossed for one job. Each side keeps its own, so that a text is
// sent once, with the first sample that has it. The zero value has none.
type Glossary struct {
	names      []string
	categories map[string][]string
}

// putDetails adds the samples' names and extras.
func (p *PayloadBuilder) putDetails(s framework.Samples, sent *Glossary) *Array {
	details := new(Details)
	details.Names, sent.names = unsent(s.Symbols, s.Names, sent.names)
	for _, extra := range s.Extras {
		added := &Extra{Name: validText(extra.Name), Values: Put(p, extra.Values), IsText: extra.Categories != nil}
		if added.IsText {
			var known []string
			added.Categories, known = unsent(extra.Values, extra.Categories, sent.categories[extra.Name])
			sent.setCategories(extra.Name, known)
		}
		details.Extras = append(details.Extras, added)
	}
	data, _ := proto.Marshal(details) // It fails only on invalid text.
	return Put(p, data)
}

func (g *Glossary) setCategories(extra string, categories []string) {
	if g.categories == nil {
		g.categories = map[string][]string{}
	}
	g.categories[extra] = categories
}

// unsent returns the texts that some numbers stand for and that have not been sent, and then all that have.
// Any other text would tell a plugin of a symbol or a category that is yet to come.
func unsent[T int32 | float64](numbers []T, texts, sent []string) (map[uint32]string, []string) {
	if len(texts) == 0 {
		return nil, sent
	}
	fresh := map[uint32]string{}
	sent = extend(sent, len(texts))
	for _, number := range numbers {
		if !math.IsNaN(float64(number)) && sent[int(number)] == "" {
			sent[int(number)] = texts[int(number)]
			fresh[uint32(number)] = validText(texts[int(number)])
		}
	}
	return fresh, sent
}

// details reverses putDetails.
func (p *Payload) details(array *Array, known *Glossary) (names []string, extras []framework.Extra) {
	var details Details
	if err := proto.Unmarshal(View[uint8](p, array), &details); err != nil {
		p.err = fmt.Errorf("the samples' details cannot be read: %w", err)
		return nil, nil
	}
	known.names = learn(known.names, details.Names)
	for _, sent := range details.Extras {
		extra := framework.Extra{Name: sent.Name, Values: View[float64](p, sent.Values)}
		if sent.IsText {
			extra.Categories = learn(known.categories[sent.Name], sent.Categories)
			known.setCategories(sent.Name, extra.Categories)
		}
		extras = append(extras, extra)
	}
	return known.names, extras
}

// learn adds fresh texts to those that are known. Its result is never nil.
func learn(known []string, fresh map[uint32]string) []string {
	if known == nil {
		known = []string{}
	}
	for number, text := range fresh {
		known = extend(known, int(number)+1)
		known[number] = text
	}
	return known
}

func extend(texts []string, length int) []string {
	return append(texts, make([]string, max(0, length-len(texts)))...)
}
