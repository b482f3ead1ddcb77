// Command bt backtests models that predict stock moves from candlesticks.
package main

import (
	"os"

	"github.com/candlebench/candlebench/cmd/bt/internal/cli"
)

func main() {
	os.Exit(cli.Execute())
}
