package tabular

import "testing"

func TestAPeriodStandsForItsLastDay(t *testing.T) {
	for want, texts := range map[string][]string{
		"2020-03-31": {"2020Q1", "2020-q1", "Q1 2020", "1Q2020", "FY2020 Q1", "2020M03", "03/2020"},
		"2020-02-29": {"202002", "2020-02", "2020/2", "Feb 2020", "February-2020"},
		"2020-06-30": {"2020H1"},
		"2020-12-31": {"2020", "FY2020", "2020.0"},
		"":           {"2020Q5", "202013", "202000", "0700", "Foo 2020", "Q1"},
	} {
		for _, text := range texts {
			if p, ok := parsePeriod(text); ok != (want != "") || ok && p.end.String() != want {
				t.Errorf("%s: got %v, %v; want %q", text, p.end, ok, want)
			}
		}
	}
}
