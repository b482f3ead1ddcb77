package experiment

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/data/market"
	"github.com/candlebench/candlebench/framework/internal/suggest"
	"github.com/candlebench/candlebench/framework/learn/formula"
)

// explainUnknown rewrites each fault about an unknown field, to name a formula that reads it and to offer the prices.
func explainUnknown(err error, readers named) error {
	switch fault := err.(type) { //nolint:errorlint // Each error of the tree is visited.
	case framework.InputError:
		return framework.InputError{Err: explainUnknown(fault.Err, readers)}
	case interface{ Unwrap() []error }:
		var all []error
		for _, each := range fault.Unwrap() {
			all = append(all, explainUnknown(each, readers))
		}
		return errors.Join(all...)
	case market.UnknownFieldError:
		for _, reader := range readers {
			if slices.Contains(formula.Fields(reader.Value), fault.Name) {
				return fmt.Errorf("%s: %s", reader.Name, withPrices(fault))
			}
		}
	}
	return err
}

func withPrices(fault market.UnknownFieldError) string {
	prices := formula.Prices()
	switch nearest := suggest.Nearest(fault.Name, slices.Concat(fault.Known, prices)); {
	case strings.EqualFold(fault.Name, "change"):
		return fault.Lack + "; for qlib's $change, write Return($close, 1)"
	case slices.Contains(prices, nearest):
		return fmt.Sprintf("%s; did you mean $%s?", fault.Lack, nearest)
	case nearest != "":
		return fault.Error()
	}
	return fmt.Sprintf("%v; a formula may also read $%s", fault, strings.Join(prices, ", $"))
}
