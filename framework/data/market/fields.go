package market

import (
	"context"

	"github.com/candlebench/candlebench/framework"
)

// RawVWAP names the field of each bar's mean price by volume, as traded.
const RawVWAP = "raw_vwap"

// Fields is what ReadFields found.
type Fields struct {
	// ByName has each field under the name that it was asked for by.
	ByName            map[string]framework.Field
	Warnings, Caveats []string
}

// ReadFields reads columns of the side tables or of the price files.
func ReadFields(ctx context.Context, s Settings, m *framework.Market, names []string) (Fields, error) {
	columns, err := ReadColumns(ctx, s, m, names)
	fields := Fields{ByName: map[string]framework.Field{}}
	for name, values := range columns {
		fields.ByName[name] = framework.Field{Values: values}
	}
	return fields, err
}
