// Package framework is candlebench's vocabulary: Model, Strategy, CostModel and the values they exchange.
// It imports none of its subpackages, each of which is one stage of a backtest.
package framework
