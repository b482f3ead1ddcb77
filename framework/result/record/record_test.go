package record

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/judge/stats"
	"github.com/candlebench/candlebench/framework/result"
)

// noise is the same on one day for one seed, whatever its period.
func noise(seed uint64, from, to int32) (d stats.Daily) {
	for day := from; day < to; day++ {
		d.Days = append(d.Days, day)
		d.Returns = append(d.Returns, float32(0.01*rand.New(rand.NewPCG(seed, framework.Seed(day))).NormFloat64()))
	}
	return d
}

func plus(a stats.Daily, weight float32, b stats.Daily) stats.Daily {
	sum := stats.Daily{Days: a.Days, Returns: make([]float32, len(a.Days))}
	for i := range sum.Returns {
		sum.Returns[i] = a.Returns[i] + weight*b.Returns[i]
	}
	return sum
}

func market(source string, mean stats.Daily, symbols ...string) Market {
	m := Market{Source: source, Mean: mean, Symbols: map[string]uint64{}}
	for _, symbol := range symbols {
		m.Symbols[symbol] = 1
	}
	return m
}

var home = market("/us", noise(1000, 0, 3000), "A", "B")

func entry(recipe any, account stats.Daily) *Entry {
	e := &Entry{Prices: home, Config: []byte("seed: 1")}
	e.Source = home.Source
	e.Inputs = result.Inputs{Recipe: fmt.Sprint(recipe), DataParts: map[string]string{PricesPart: "home"}}
	for i, day := range []int32{account.Days[0], account.Days[len(account.Days)-1]} {
		e.Test[i] = framework.Time(day) * framework.Day
	}
	e.Accounts.Add("m", account)
	return e
}

func enter(t testing.TB, r *Record, entries ...*Entry) (looks Looks) {
	t.Helper()
	for _, e := range entries {
		if err := r.Enter(e); err != nil {
			t.Fatal(err)
		}
	}
	looks, err := r.Looks(entries[len(entries)-1])
	if err != nil {
		t.Fatal(err)
	}
	return looks
}

func TestWhatCountsAsAnEarlierTry(t *testing.T) {
	own := noise(0, 1000, 2000)
	each := func(n int, made func(i uint64) *Entry) (entries []*Entry) {
		for i := range uint64(n) {
			entries = append(entries, made(i+1))
		}
		return entries
	}
	elsewhere := entry(1, noise(1, 1000, 2000))
	elsewhere.Prices, elsewhere.Source = market("", noise(5, 0, 3000), "X"), "/cn"
	elsewhere.Inputs.DataParts[PricesPart] = "elsewhere"
	searched := entry(1, noise(1, 2100, 3000))
	searched.Candidates, searched.Searched = 30, result.Period{0, 2099 * framework.Day}
	for name, c := range map[string]struct {
		earlier []*Entry
		want    Looks
	}{
		"nothing":  {nil, Looks{1, 0}},
		"a repeat": {[]*Entry{entry("own", own), entry("renamed", own)}, Looks{1, 0}},
		"less data": {each(9, func(i uint64) *Entry { return entry("own", noise(0, 1000, 1000+100*int32(i))) }),
			Looks{1, 0}},
		"other code": {[]*Entry{entry("own", noise(1, 1000, 2000))}, Looks{2, 1}},
		"unrelated":  {each(4, func(i uint64) *Entry { return entry(i, noise(i, 1000, 2000)) }), Looks{5, 4}},
		"another's repeats": {each(9, func(i uint64) *Entry { return entry(1, noise(1, 1000, 1900+int32(i))) }),
			Looks{2, 1}},
		"near-copies": {each(50, func(i uint64) *Entry { return entry(i, plus(own, 0.2, noise(i, 1000, 2000))) }),
			Looks{51, 1}},
		"dates that touch": {[]*Entry{entry(1, noise(1, 0, 1005))}, Looks{1, 0}},
		"another market":   {[]*Entry{elsewhere}, Looks{1, 0}},
		"a search":         {[]*Entry{searched}, Looks{2, 30}},
	} {
		if got := enter(t, &Record{t.TempDir()}, append(c.earlier, entry("own", own))...); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAccountsThatFollowTheMarketCountByWhatIsLeft(t *testing.T) {
	var entries []*Entry
	for i := range uint64(10) {
		entries = append(entries, entry("one recipe, with other scores", plus(home.Mean, 0.05, noise(i, 0, 3000))))
	}
	if got := enter(t, &Record{t.TempDir()}, entries...); got.Trials != 9 {
		t.Errorf("got %+v", got)
	}
}

func TestAMarketIsKnownAgain(t *testing.T) {
	unrelated := noise(7, 0, 3000)
	monthly := noise(8, 0, 100)
	for i := range monthly.Days {
		monthly.Days[i] *= 30
	}
	for name, c := range map[string]struct {
		other Market
		want  bool
	}{
		"renamed and moved":           {market("/copy", home.Mean, "A.US", "B.US"), true},
		"one stock of a copy":         {market("/copy", plus(home.Mean, 2, unrelated), "A"), true},
		"other symbols of its files":  {market("/us", unrelated, "C"), true},
		"later bars of a copy":        {market("/copy", noise(7, 3000, 4000), "A", "B"), true},
		"a monthly copy":              {market("/copy", monthly, "A", "B"), true},
		"a neighbour":                 {market("/uk", plus(home.Mean, 1.3, unrelated), "X"), false},
		"other prices with its names": {market("/us", unrelated, "A", "B"), false},
	} {
		if home.Same(c.other) != c.want || c.other.Same(home) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestRunsAtOnceEachCountThoseBefore(t *testing.T) {
	const runs = 16
	dir := t.TempDir()
	var group sync.WaitGroup
	for i := range uint64(runs) {
		group.Go(func() {
			e := entry(i, noise(i, 0, 300))
			if looks := enter(t, &Record{dir}, e); looks.Runs != int(e.ID) {
				t.Errorf("run %d has %+v", e.ID, looks)
			}
		})
	}
	group.Wait()
	if listed, err := (&Record{dir}).Runs(); err != nil || len(listed) != runs || listed[0].ID != runs {
		t.Errorf("%d runs, %v", len(listed), err)
	}
}

func TestADamagedOrLaterRecordIsRefusedAndKept(t *testing.T) {
	r := &Record{t.TempDir()}
	enter(t, r, entry(1, noise(1, 0, 3000)))
	whole, _ := os.ReadFile(r.Path())
	err := r.update(func(tx *bbolt.Tx) error { return tx.Bucket(aboutBucket).Put(formatKey, []byte("99")) })
	if err != nil {
		t.Fatal(err)
	}
	later, _ := os.ReadFile(r.Path())
	for _, c := range []struct {
		file []byte
		says string
	}{{later, "upgrade bt"}, {whole[:3*os.Getpagesize()], "is damaged"}, {[]byte("words"), "is damaged"}} {
		r := &Record{t.TempDir()}
		if err := os.WriteFile(r.Path(), c.file, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := r.Runs()
		if after, _ := os.ReadFile(r.Path()); !framework.IsInput(err) || !strings.Contains(err.Error(), c.says) ||
			len(after) != len(c.file) {
			t.Errorf("got %v, want %q", err, c.says)
		}
	}
}

func TestASealCountsEarlierLooksAndOpensOnce(t *testing.T) {
	r := &Record{t.TempDir()}
	enter(t, r, entry(1, noise(1, 0, 1000)), entry(2, noise(2, 0, 3000)), entry(2, noise(2, 0, 3000)))
	seal := Seal{From: 2000 * framework.Day, Prices: "home"}
	if err := r.Seal(&seal, home); err != nil || seal.Looks != 1 {
		t.Fatalf("%+v, %v", seal, err)
	}
	if _, err := r.Open(seal.ID, time.Now()); err != nil {
		t.Fatal(err)
	}
	_, err := r.Open(seal.ID, time.Now())
	if seals, _ := r.Seals(); !framework.IsInput(err) || len(seals) != 1 || Earliest(seals) != nil {
		t.Errorf("%+v, %v", seals, err)
	}
}

func TestThePairedDifferenceOnPaper(t *testing.T) {
	// B earns a basis point a day more on the days that both have, and something unrelated.
	a := entry(1, noise(1, 0, 1461))
	extra := noise(2, 0, 1461)
	for i := range extra.Returns {
		extra.Returns[i] = 1e-4 + 1e-4*float32(1-2*(i%2))
	}
	b := entry(2, plus(a.Accounts[0].Value, 1, extra))
	b.Config = []byte("{seed: 2, name: b}")
	diff, err := Compare(a, b, "m")
	if err != nil {
		t.Fatal(err)
	}
	if gain := diff.Paired.Return.Value; gain < 0.0365 || gain > 0.0366 || !(diff.Paired.Sharpe.P < 1e-6) {
		t.Errorf("%+v", diff.Paired)
	}
	if got := fmt.Sprint(diff.Config); got != `[{name  "b"} {seed 1 2}]` {
		t.Error(got)
	}
}

// BenchmarkTenThousandRuns has them all on one market, with eleven years of returns each.
func BenchmarkTenThousandRuns(b *testing.B) {
	r := &Record{b.TempDir()}
	var last *Entry
	for i := range uint64(10_000) {
		last = entry(i, noise(i, 0, 2769))
		if err := r.Enter(last); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			_, _ = r.Runs()
		}
	})
	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			_, _ = r.Looks(last)
		}
	})
}
