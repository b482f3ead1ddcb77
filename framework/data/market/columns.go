package market

import "github.com/candlebench/candlebench/framework/data/tabular"

// The indices of columns. Every table starts with the same three.
const (
	dateColumn = iota
	clockColumn
	symbolColumn
	openColumn
	highColumn
	lowColumn
	closeColumn
	adjustedColumn
	volumeColumn
	splitColumn
	dividendColumn
	divisorColumn
	previousCloseColumn
	appliedSplitColumn // as bt data fetch writes a split that the prices allow for already
	quantityColumn     // a second candidate for the volume
	amountColumn       // the money traded

	scoreColumn = symbolColumn + 1
)

var priceColumns = append(keyColumns(false), withVendors([]tabular.Column{
	{
		Name: "open", Kind: tabular.Number, Role: tabular.Open,
		Synonyms: []string{"open price", "opening price", "opening", "px open", "openprc"}, Fallbacks: []string{"o"},
	},
	{
		Name: "high", Kind: tabular.Number, Role: tabular.High,
		Synonyms: []string{"high price", "day high", "px high", "askhi"}, Fallbacks: []string{"h", "max"},
	},
	{
		Name: "low", Kind: tabular.Number, Role: tabular.Low,
		Synonyms: []string{"low price", "day low", "px low", "bidlo"}, Fallbacks: []string{"l", "min"},
	},
	{
		Name: "close", Kind: tabular.Number, Role: tabular.Main, Required: true,
		Synonyms: []string{"close price", "closing price", "closing", "close/last", "px last", "prc"},
		Fallbacks: []string{
			"c", "last", "last price", "price",
			"最新价", "현재가", "цена", "ostatnio", "kurs", "último", "preço", "precio",
			"zuletzt", "letzter", "dernier", "cours",
		},
	},
	{
		Name: "adj_close", Kind: tabular.Number,
		Synonyms: []string{
			"adjusted close", "close adj", "close adjusted", "adj close price", "adjusted close price",
			"adjusted closing price",
		},
		Fallbacks: []string{"adjusted", "adj price", "adjusted price"},
	},
	{
		Name: "volume", Kind: tabular.Number, Role: tabular.Volume,
		Synonyms:  []string{"vol", "px volume", "shares traded", "total traded quantity"},
		Fallbacks: append([]string{"v"}, quantities...),
	},
	{
		Name:      "split_ratio",
		Kind:      tabular.Number,
		Synonyms:  []string{"split factor", "split coefficient", "stock splits"},
		Fallbacks: []string{"splits"},
	},
	{
		Name:     "dividend",
		Kind:     tabular.Number,
		Synonyms: []string{"dividends", "dividend amount", "div cash", "ex-dividend"},
	},
	{Name: "split_divisor", Kind: tabular.Number, Synonyms: []string{"cfacpr"}},
	{Name: "previous_close", Kind: tabular.Number, Synonyms: []string{"pre close", "prev close"}},
	{Name: "applied_split", Kind: tabular.Number},
	{Name: "quantity", Kind: tabular.Number, Evidence: true, Synonyms: quantities, Prefix: "volume"},
	{Name: "amount", Kind: tabular.Number, Evidence: true, Fallbacks: []string{"turnover", "value"}, Prefix: "volume"},
})...)

// quantities head the shares traded where Volume may be the money, as in Brazil and Germany.
var quantities = []string{"qtd", "quantidade", "stücke", "stuecke", "stück", "títulos", "quantité", "количество"}

func withVendors(columns []tabular.Column) []tabular.Column {
	for i, c := range columns {
		if vendorHeadings[c.Name] != nil {
			columns[i].Vendors = vendors(c.Name)
		}
	}
	return columns
}

var scoreColumns = append(keyColumns(true), tabular.Column{
	Name: "score", Kind: tabular.Number, Role: tabular.Main, Required: true,
	Synonyms: []string{
		"scores", "prediction", "pred", "predicted", "y pred", "y hat", "probability", "prob", "proba", "p up",
		"prob up", "forecast", "predicted return",
	},
	Fallbacks: []string{"signal", "alpha", "p", "value", "weight", "weights", "target weight"},
})

func keyColumns(needSymbol bool) []tabular.Column {
	return withVendors([]tabular.Column{
		{
			Name: "date", Kind: tabular.Time, Required: true,
			Synonyms:  []string{"datetime", "timestamp", "trade date", "trading date", "open time", "datum", "fecha"},
			Fallbacks: []string{"time", "day", "dt", "t", "dia", "时间", "時間", "日時"},
		},
		{Name: "time", Kind: tabular.Clock},
		{
			Name: "symbol", Kind: tabular.Text, Required: needSymbol,
			Synonyms:  []string{"ticker", "ticker symbol", "stock symbol", "tic", "sym", "instrument", "permno"},
			Fallbacks: []string{"code", "stock", "asset", "security", "company", "name", "nazwa", "instrument_id"},
		},
	})
}
