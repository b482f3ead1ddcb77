version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, lll, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    # Which package may import which. A path stands for all those under it too, unless it ends in $.
    depguard:
      rules:
        framework-stands-alone:
          files: ["**/framework/**"]
          deny:
            - {pkg: github.com/candlebench/candlebench/cmd, desc: "the framework is handed its parts"}
            - {pkg: github.com/candlebench/candlebench/plugins, desc: "the framework is handed its parts"}
            - {pkg: github.com/candlebench/candlebench/strategies, desc: "the framework is handed its parts"}
            - {pkg: github.com/candlebench/candlebench/costmodels, desc: "the framework is handed its parts"}
        vocabulary-imports-nothing:
          files: ["**/framework/*.go", "!$test"]
          allow: [$gostd]
        test-helpers-are-for-tests:
          files: ["!$test", "!**/framework/testkit/**", "!**/bttest/**"]
          deny:
            - {pkg: github.com/candlebench/candlebench/framework/testkit, desc: "it is for tests"}
            - {pkg: github.com/candlebench/candlebench/framework/nn/cuda/cudatest, desc: "it is for tests"}
            - {pkg: github.com/candlebench/candlebench/framework/runner/cluster/clustertest, desc: "it is for tests"}
            - {pkg: github.com/candlebench/candlebench/cmd/bt/internal/e2e, desc: "it is for tests"}

        # The heavy libraries each have one home, so that a plugin links no more than it uses, and the report no gRPC.
        grpc:
          files: ["!$test", "!**/framework/runner/**", "!**/framework/sdk/**"]
          deny:
            - {pkg: google.golang.org/grpc, desc: "it belongs in runner and sdk"}
            - {pkg: github.com/hashicorp/go-plugin, desc: "it belongs in runner and sdk"}
        temporal:
          files: ["!$test", "!**/framework/runner/cluster/**"]
          deny:
            - {pkg: go.temporal.io, desc: "it belongs in runner/cluster"}
        gorgonia:
          files: ["!$test", "!**/framework/nn/**"]
          deny:
            - {pkg: gorgonia.org, desc: "it belongs in nn"}
        plotting:
          files: ["!$test", "!**/framework/result/report/**"]
          deny:
            - {pkg: gonum.org/v1/plot, desc: "it belongs in result/report"}

        # Of this module, each group may import only what its rule allows. Tests may import more.
        data:
          <<: &only-what-is-allowed
            list-mode: lax
            deny: [{pkg: github.com/candlebench/candlebench, desc: "see the groups in .golangci.yml"}]
          files: ["**/framework/data/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/data
            - github.com/candlebench/candlebench/framework/internal
        learn:
          <<: *only-what-is-allowed
          files: ["**/framework/learn/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/learn
            - github.com/candlebench/candlebench/framework/part
            - github.com/candlebench/candlebench/framework/nn/simd$
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/internal
        trade:
          <<: *only-what-is-allowed
          files: ["**/framework/trade/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/trade
            - github.com/candlebench/candlebench/framework/learn/formula
            - github.com/candlebench/candlebench/framework/data/market
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/internal
        judge:
          <<: *only-what-is-allowed
          files: ["**/framework/judge/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/judge
            - github.com/candlebench/candlebench/framework/learn/candle
            - github.com/candlebench/candlebench/framework/learn/dataset
            - github.com/candlebench/candlebench/framework/trade/measure
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/internal
        result:
          <<: *only-what-is-allowed
          files: ["**/framework/result/*.go", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
        runfolder:
          <<: *only-what-is-allowed
          files: ["**/framework/result/runfolder/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/config
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/internal
        record-frozen-and-journal:
          <<: *only-what-is-allowed
          files: ["**/framework/result/record/**", "**/framework/result/frozen/**", "**/framework/result/journal/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/config
            - github.com/candlebench/candlebench/framework/data/tabular
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/result/frozen
            - github.com/candlebench/candlebench/framework/trade/orders
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/judge/live
            - github.com/candlebench/candlebench/framework/internal
        report:
          <<: *only-what-is-allowed
          files: ["**/framework/result/report/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/result/runfolder
        config:
          <<: *only-what-is-allowed
          files: ["**/framework/config/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/part
            - github.com/candlebench/candlebench/framework/data/market
            - github.com/candlebench/candlebench/framework/data/tabular
            - github.com/candlebench/candlebench/framework/learn
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/internal
        experiment:
          <<: *only-what-is-allowed
          files: ["**/framework/experiment/**", "!**/framework/experiment/export/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/config
            - github.com/candlebench/candlebench/framework/data/market
            - github.com/candlebench/candlebench/framework/learn
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/trade/risk
            - github.com/candlebench/candlebench/framework/judge
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/result/frozen
            - github.com/candlebench/candlebench/framework/result/journal
            - github.com/candlebench/candlebench/framework/result/record
            - github.com/candlebench/candlebench/framework/internal
        export:
          <<: *only-what-is-allowed
          files: ["**/framework/experiment/export/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/experiment$
            - github.com/candlebench/candlebench/framework/learn/dataset
            - github.com/candlebench/candlebench/framework/data/market
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/result/runfolder
            - github.com/candlebench/candlebench/framework/internal
        compare-and-audit:
          <<: *only-what-is-allowed
          files: ["**/framework/compare/**", "**/framework/audit/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/config
            - github.com/candlebench/candlebench/framework/experiment
            - github.com/candlebench/candlebench/framework/learn/dataset
            - github.com/candlebench/candlebench/framework/learn/signal
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/result$
            - github.com/candlebench/candlebench/framework/result/runfolder
        runner:
          <<: *only-what-is-allowed
          files: ["**/framework/runner/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/runner
            - github.com/candlebench/candlebench/framework/internal
        protocol-part-and-internal:
          <<: *only-what-is-allowed
          files: ["**/framework/runner/protocol/**", "**/framework/part/**", "**/framework/internal/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/internal
        sdk:
          <<: *only-what-is-allowed
          files: ["**/framework/sdk/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/part
            - github.com/candlebench/candlebench/framework/runner/protocol
            - github.com/candlebench/candlebench/framework/internal
        nn:
          <<: *only-what-is-allowed
          files: ["**/framework/nn/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/nn
            - github.com/candlebench/candlebench/framework/runner/cache
        plugintest:
          <<: *only-what-is-allowed
          files: ["**/framework/plugintest/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/sdk
            - github.com/candlebench/candlebench/framework/data/market
            - github.com/candlebench/candlebench/framework/learn/dataset
            - github.com/candlebench/candlebench/framework/learn/features
            - github.com/candlebench/candlebench/framework/learn/formula
            - github.com/candlebench/candlebench/framework/judge/stats
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/runner/host
            - github.com/candlebench/candlebench/framework/runner/protocol
            - github.com/candlebench/candlebench/framework/internal
        plugins-are-third-parties:
          <<: *only-what-is-allowed
          files: ["**/plugins/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/sdk
            - github.com/candlebench/candlebench/framework/nn
            - github.com/candlebench/candlebench/framework/learn/candle
            - github.com/candlebench/candlebench/plugins
        strategies-and-costs:
          <<: *only-what-is-allowed
          files: ["**/strategies/**", "**/costmodels/**", "!$test"]
          allow:
            - github.com/candlebench/candlebench/framework$
            - github.com/candlebench/candlebench/framework/part
            - github.com/candlebench/candlebench/framework/trade/measure
            - github.com/candlebench/candlebench/framework/trade/optimise
            - github.com/candlebench/candlebench/framework/trade/portfolio
            - github.com/candlebench/candlebench/framework/trade/risk
            - github.com/candlebench/candlebench/framework/judge/stats
    errcheck:
      # A failed write to a terminal or a buffer has nowhere better to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be folded, and nor can a test's data in a raw string.
      - {linters: [lll], source: '`\w+:".*"`'}
      - {linters: [lll], path: _test\.go, source: '`|":[^ ]|^\w+: '} # a backquote, JSON or YAML
formatters:
  enable: [gofmt, goimports]
