package market

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/internal/large"
	"github.com/candlebench/candlebench/framework/internal/parallel"
)

// leastRemembered is the number of bars below which reading them again is as quick.
const leastRemembered = 20_000

// LoadRemembered is Load, which reads and cleans the same files only once. The memo may be nil.
func LoadRemembered(
	ctx context.Context, s Settings, seed uint64, memo framework.Memo,
) (*framework.Market, Report, error) {
	if memo == nil || s.Synthetic != nil || s.Alter != nil || s.Validate() != nil {
		return Load(ctx, s, seed)
	}
	inputs, err := s.identity(ctx)
	if err != nil { // Reading will say what is wrong.
		return Load(ctx, s, seed)
	}
	work := framework.Work{Kind: framework.CleanPrices, Inputs: inputs}
	if data, found := memo.Recall(ctx, work); found {
		if m, report, err := decodeMarket(data); err == nil {
			return m, report, nil
		}
	}
	m, report, err := Load(ctx, s, seed)
	if err != nil || m.Bars() < leastRemembered {
		return m, report, err
	}
	// A download may have been under way.
	if after, _ := s.identity(ctx); after == inputs {
		if pieces, err := encodeMarket(m, report); err == nil {
			memo.Keep(ctx, work, pieces...)
		}
	}
	return m, report, nil
}

// identity is the settings, and the name and contents of every file that they could read.
func (s Settings) identity(ctx context.Context) (string, error) {
	roots, ignored := []string{s.Path}, []string(nil)
	var err error
	if !isQlib(s.Path) {
		roots, ignored, err = listFiles(s.Path)
	}
	if err != nil {
		return "", err
	}
	for _, side := range []string{s.Benchmark, s.Actions, s.Membership, string(s.RiskFree)} {
		if _, err := os.Stat(side); err == nil {
			roots = append(roots, side)
		}
	}
	hashes := make([]xxh3.Uint128, len(roots))
	err = parallel.Try(ctx, len(roots), func(i int) error {
		hash := xxh3.New()
		err := hashTree(hash, roots[i])
		hashes[i] = hash.Sum128()
		return err
	})
	settings, _ := json.Marshal(s) // They came from YAML.
	return fmt.Sprintf("%s %q %q %v", settings, roots, ignored, hashes), err
}

// hashTree follows links, as reading does. A pipe cannot be read twice, and so is an error.
func hashTree(hash io.Writer, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		for i := 0; i < len(entries) && err == nil; i++ {
			fmt.Fprintf(hash, "%q", entries[i].Name())
			err = hashTree(hash, filepath.Join(path, entries[i].Name()))
		}
		return err
	}
	if !info.Mode().IsRegular() {
		return fs.ErrInvalid
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(hash, file)
	fmt.Fprint(hash, size)
	return err
}

// outline is a market without its bars. An entry has the number of bars, the bars, and then this.
type outline struct {
	Market *framework.Market
	Report Report
	// Lengths and Delisted are by series, with the benchmark last. A gob would lose a pointer to 0.
	Lengths  []int
	Delisted map[int]float64
}

func allSeries(m *framework.Market) (all []*framework.Series) {
	for symbol := 0; symbol <= len(m.Series) && m.Instrument(symbol) != nil; symbol++ {
		all = append(all, m.Instrument(symbol))
	}
	return all
}

func encodeMarket(m *framework.Market, report Report) ([][]byte, error) {
	o := outline{Market: m, Report: report, Delisted: map[int]float64{}}
	total := []int{0}
	pieces := [][]byte{large.Bytes(total)}
	for i, series := range allSeries(m) {
		bars := series.Bars
		series.Bars = nil
		defer func() { series.Bars = bars }()
		pieces = append(pieces, large.Bytes(bars))
		total[0] += len(bars)
		o.Lengths = append(o.Lengths, len(bars))
		if series.Delisted != nil {
			o.Delisted[i] = *series.Delisted
		}
	}
	var text bytes.Buffer
	err := gob.NewEncoder(&text).Encode(o)
	return append(pieces, text.Bytes()), err
}

func decodeMarket(data []byte) (*framework.Market, Report, error) {
	const start = unsafe.Sizeof(0)
	end := int(start) + large.View[int](data)[0]*int(unsafe.Sizeof(framework.Bar{}))
	bars := large.View[framework.Bar](data[start:end])
	var o outline
	if err := gob.NewDecoder(bytes.NewReader(data[end:])).Decode(&o); err != nil {
		return nil, Report{}, err
	}
	for i, series := range allSeries(o.Market) {
		series.Bars, bars = slices.Clip(bars[:o.Lengths[i]]), bars[o.Lengths[i]:]
		if price, listed := o.Delisted[i]; listed {
			series.Delisted = &price
		}
	}
	return o.Market, o.Report, nil
}
