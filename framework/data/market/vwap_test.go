package market

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/candlebench/candlebench/framework"
)

func TestTheVWAPIsAsTraded(t *testing.T) {
	rows := func(heading string, cells ...string) string {
		text := "Date,Open,High,Low,Close," + heading + "\n"
		for i, cell := range cells {
			text += fmt.Sprintf("2024-01-1%d,10,11,9,10,%s\n", i, cell)
		}
		return text
	}
	for text, want := range map[string]string{
		rows("Volume,VWAP", "5,10.5", "5,12", "5,"):           "10.5 . .",
		rows("vol,amount", "200,210", "200,190", "0,0"):       "10.5 9.5 .", // lots and thousands
		rows("Volume,Turnover", "1e7,0.1", "1e7,0.1", "1e7,"): ". . .",      // a rate
		rows("Volume", "1", "2", "3"):                         ". . .",
	} {
		files{"A.csv": text}.enter(t)
		s := Settings{Path: "A.csv"}
		m, _, err := Load(t.Context(), s, 0)
		if err != nil {
			t.Fatal(err)
		}
		fields, err := ReadFields(t.Context(), s, m, []string{framework.RawVWAP})
		if err != nil || spelt(fields.ByName[framework.RawVWAP]) != want ||
			(len(fields.Warnings) == 1) != (want == ". . .") {
			t.Errorf("%s: got %v, %v; want %s", text, fields, err, want)
		}
	}
}

func TestQlibsVWAPLosesItsFactor(t *testing.T) {
	t.Chdir(t.TempDir())
	stored := files{"calendars/day.txt": "2024-01-10\n2024-01-11\n"}
	values := map[string]float32{"open": 5, "high": 6, "low": 4, "close": 5, "vwap": 5.5, "factor": 0.5}
	for name, value := range values {
		content, _ := binary.Append(nil, binary.LittleEndian, []float32{0, value, value})
		stored["features/a/"+name+".day.bin"] = string(content)
	}
	for path, text := range stored {
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	s := Settings{Path: "."}
	m, _, err := Load(t.Context(), s, 0)
	if err != nil {
		t.Fatal(err)
	}
	fields, err := ReadFields(t.Context(), s, m, []string{framework.RawVWAP})
	if err != nil || spelt(fields.ByName[framework.RawVWAP]) != "11 11" {
		t.Errorf("got %v, %v", fields, err)
	}
}
