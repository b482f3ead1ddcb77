//go:build !cgo

package classical

import (
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/sdk"
)

func TestGolearnAsksForCgo(t *testing.T) {
	for _, name := range []string{"golearn-knn", "golearn-forest"} {
		wantRefusal(t, build(name, "").(framework.Checker).Check(sdk.Layout{}), "with cgo")
	}
}
