package market

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/tabular"
)

// qlibStore is a folder in qlib's format. calendars/day.txt lists the dates, and features/sh600000/close.day.bin holds
// little-endian float32s: the index of its first date, and then a value for each date.
type qlibStore struct {
	root, frequency string
	calendar        []string
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isQlib(root string) bool {
	return isFolder(filepath.Join(root, "calendars")) && isFolder(filepath.Join(root, "features"))
}

// isQlibList reports whether a file is one of qlib's lists of members, whose ends are the last days inside.
func isQlibList(path string) bool {
	folder := filepath.Dir(path)
	return filepath.Base(folder) == "instruments" && isQlib(filepath.Dir(folder))
}

// openQlib reads the daily calendar, or else the only one.
func openQlib(root string) (*qlibStore, error) {
	entries, err := os.ReadDir(filepath.Join(root, "calendars"))
	if err != nil {
		return nil, framework.Inputf("market.path: %w", err)
	}
	var frequencies []string
	for _, entry := range entries {
		if name, isText := strings.CutSuffix(entry.Name(), ".txt"); isText && !strings.HasSuffix(name, "_future") {
			frequencies = append(frequencies, name)
		}
	}
	store := &qlibStore{root: root, frequency: "day"}
	if len(frequencies) == 1 {
		store.frequency = frequencies[0]
	}
	text, err := os.ReadFile(filepath.Join(root, "calendars", store.frequency+".txt"))
	if err != nil {
		return nil, framework.Inputf("market.path: %w; a qlib folder needs a daily calendar, or only one", err)
	}
	for line := range strings.Lines(string(text)) {
		if date := strings.TrimSpace(line); date != "" {
			store.calendar = append(store.calendar, date)
		}
	}
	return store, nil
}

// folders lists those of the wanted symbols, and the names of all.
func (q *qlibStore) folders(wanted func(string) bool) (paths, symbols []string, _ error) {
	features := filepath.Join(q.root, "features")
	entries, _ := os.ReadDir(features)
	for _, entry := range entries {
		path := filepath.Join(features, entry.Name())
		symbol := strings.ToUpper(entry.Name())
		if tabular.Clutter(symbol) || !isFolder(path) {
			continue
		}
		symbols = append(symbols, symbol)
		if wanted(symbol) {
			paths = append(paths, path)
		}
	}
	if symbols == nil {
		return nil, nil, framework.Inputf("market.path: found no symbol's folder in %s", features)
	}
	return paths, symbols, nil
}

// qlibField is one file's values, from a step of the calendar on.
type qlibField struct {
	first  int
	values []byte
}

func (f qlibField) at(step int) float64 {
	i := 4 * (step - f.first)
	if i < 0 || i >= len(f.values) {
		return math.NaN()
	}
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(f.values[i:])))
}

// parseQlibField reports whether the content fits a calendar of so many steps.
func parseQlibField(content []byte, steps int) (qlibField, bool) {
	first := qlibField{values: content[:len(content)/4*4]}.at(0)
	end := first + float64(len(content)/4-1)
	if len(content)%4 != 0 || first != math.Trunc(first) || first < 0 || end > float64(steps) {
		return qlibField{}, false
	}
	return qlibField{int(first), content[4:]}, true
}

// fields reads those of a symbol's files that exist. Only the close must.
func (q *qlibStore) fields(folder string, names []string) (map[string]qlibField, error) {
	fields := map[string]qlibField{}
	for _, name := range names {
		file := strings.ToLower(name)
		if name == framework.RawVWAP {
			file = "vwap"
		}
		path := filepath.Join(folder, file+"."+q.frequency+".bin")
		content, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) && name != "close" {
			continue
		} else if err != nil {
			return nil, framework.InputError{Err: err}
		}
		field, fits := parseQlibField(content, len(q.calendar))
		if !fits {
			return nil, framework.Inputf("%s is truncated, or does not fit calendars/%s.txt; dump or fetch it again",
				path, q.frequency)
		}
		fields[name] = field
	}
	return fields, nil
}

// read hands on a symbol's folder as a table of prices as traded, with any further fields as they are. qlib stores
// prices times its factor, and volumes over it. A halted day has no close, and gives no row.
func (q *qlibStore) read(
	ctx context.Context, reader *tabular.Reader, folder string, further []string, each func(*tabular.Table) error,
) error {
	prices := []string{"open", "high", "low", "close"}
	names := slices.Concat(prices, []string{"volume", "amount"}, further)
	fields, err := q.fields(folder, append(slices.Clip(names), "factor"))
	if err != nil {
		return err
	}
	factors, adjusted := fields["factor"]
	closes := fields["close"]
	if adjusted {
		names = append(names, "adj_close")
		fields["adj_close"] = closes
	}
	text := []byte("date,symbol")
	var present []string
	for _, name := range names {
		if _, has := fields[name]; has && !slices.Contains(present, name) {
			present = append(present, name)
			text = append(append(text, ','), name...)
		}
	}
	symbol := "," + strings.ToUpper(filepath.Base(folder))
	for step, date := range q.calendar {
		if math.IsNaN(closes.at(step)) {
			continue
		}
		text = append(append(append(text, '\n'), date...), symbol...)
		for _, name := range present {
			value, digits := fields[name].at(step), -1
			if adjusted && (slices.Contains(prices, name) || name == framework.RawVWAP) {
				value, digits = value/factors.at(step), soundDigits(value/factors.at(step))
			} else if adjusted && name == "volume" {
				value *= factors.at(step)
			}
			text = strconv.AppendFloat(append(text, ','), value, 'g', digits, 32)
		}
		if reader.HeadOnly {
			break
		}
	}
	table, err := reader.Read(ctx, folder, bytes.NewReader(append(text, '\n')))
	if errors.Is(err, tabular.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return each(table)
}

// soundDigits is how many digits of a price to keep, so that the quotient of two float32s falls on its tick again.
func soundDigits(price float64) int {
	if price >= 1e4 {
		return 7
	}
	return 6
}
