version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    depguard:
      rules:
        framework-stands-alone:
          files: ["**/framework/**"]
          deny:
            - {pkg: github.com/candlebench/candlebench/plugins, desc: "the framework is handed its parts"}
            - {pkg: github.com/candlebench/candlebench/strategies, desc: "the framework is handed its parts"}
            - {pkg: github.com/candlebench/candlebench/costmodels, desc: "the framework is handed its parts"}
        vocabulary-imports-nothing:
          files: ["**/framework/*.go", "!$test"]
          allow: [$gostd]
        plugins-are-third-parties:
          files: ["**/plugins/**", "!$test"]
          deny:
            - {pkg: github.com/candlebench/candlebench/framework/host, desc: "a plugin uses sdk and nn"}
            - {pkg: github.com/candlebench/candlebench/framework/protocol, desc: "a plugin uses sdk and nn"}
            - {pkg: github.com/candlebench/candlebench/framework/experiment, desc: "a plugin uses sdk and nn"}
        sdk-stays-light:
          files: ["**/framework/sdk/**", "**/framework/protocol/**", "**/framework/part/**"]
          deny:
            - {pkg: gorgonia.org, desc: "every plugin would link it"}
            - {pkg: go.temporal.io, desc: "every plugin would link it"}
            - {pkg: gonum.org/v1/plot, desc: "every plugin would link it"}
            - {pkg: github.com/candlebench/candlebench/framework/nn, desc: "every plugin would link Gorgonia"}
    errcheck:
      # A failed write to a terminal or a buffer has nowhere better to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
