package plugintest

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/candlebench/candlebench/framework"
	"github.com/candlebench/candlebench/framework/learn/features"
	"github.com/candlebench/candlebench/framework/runner/host"
	"github.com/candlebench/candlebench/framework/runner/protocol"
	"github.com/candlebench/candlebench/framework/sdk"
)

// Run checks a model or a strategy in a subtest. Params is a JSON object, or empty for the defaults. The test binary
// starts itself to serve it, so whatever the test does before Run is done again in each of those processes.
func Run(t *testing.T, definition sdk.Definition, params string) {
	t.Helper()
	t.Run(definition.Info.Name, func(t *testing.T) {
		if handshake := protocol.Handshake(); os.Getenv(handshake.MagicCookieKey) == handshake.MagicCookieValue {
			sdk.Serve(definition)
		}
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		onlyThis := "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		plugins := map[string]framework.Plugin{"test": {Command: []string{self, onlyThis}}}
		log := func(_, line string) { t.Log(line) }
		newHost := func(workers int) *host.Host {
			return host.New(host.Options{Workers: workers, Plugins: plugins, Log: log})
		}
		report := func(r Result) {
			t.Logf("%s  %s  %s", r.Verdict, r.Check, r.Detail)
			if r.Verdict == Fail {
				t.Fail()
			}
		}
		use := "test/" + definition.Info.Name
		if definition.IsStrategy() {
			h := newHost(1)
			defer h.Close()
			err = CheckStrategy(t.Context(), StrategySubject{use, []byte(params), features.Default, h}, report)
		} else {
			model := framework.ModelRef{Use: use, Params: []byte(params)}
			err = Check(t.Context(), Subject{model, features.Default, newHost}, report)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
