version: "2"

run:
  timeout: 10m

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - funlen
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [funlen, gocognit, unparam]

  settings:
    funlen: {lines: 80, statements: 60}
    gocognit: {min-complexity: 30}
    nolintlint: {require-explanation: true, require-specific: true}
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming

    # Imports point down: cmd, internal/run, the rest of internal, tables and files, mathematics.
    depguard:
      rules:
        library:
          files: ["**/pkg/**", "!$test"]
          allow: [github.com/thetagrid/thetagrid/internal/simd]
          list-mode: lax
          deny:
            - {pkg: github.com/thetagrid/thetagrid/internal, desc: pkg is a library and stands without the programs}
            - {pkg: github.com/nats-io, desc: only internal/cluster speaks NATS}
            - {pkg: github.com/spf13, desc: settings and flags belong to the programs}
        mathematics:
          files:
            - "**/pkg/{adaptive,answer,calibrate,covariance,diagnose,estep,fixed,grid,item,knots,link,mstep,problem,score}/**"
            - "**/internal/simd/**"
            - "!$test"
          deny:
            - {pkg: github.com/thetagrid/thetagrid/pkg/arrowio, desc: the mathematics knows no file}
            - {pkg: github.com/thetagrid/thetagrid/pkg/bank, desc: the mathematics knows no file}
            - {pkg: github.com/thetagrid/thetagrid/pkg/response, desc: the mathematics knows no file}
            - {pkg: github.com/thetagrid/thetagrid/pkg/storage, desc: the mathematics knows no file}
        cluster:
          files: ["**/internal/cluster/**", "!$test"]
          list-mode: lax
          allow: [github.com/thetagrid/thetagrid/pkg/problem, github.com/thetagrid/thetagrid/pkg/storage]
          deny:
            - {pkg: github.com/thetagrid/thetagrid/pkg, desc: the cluster knows no item response theory}
            - {pkg: github.com/thetagrid/thetagrid/internal/work, desc: passes stand on the cluster}
        workers:
          files: ["**/internal/work/**", "**/cmd/worker/**", "!$test"]
          deny:
            - {pkg: github.com/thetagrid/thetagrid/internal/job, desc: a worker needs no job file}
        commands:
          files: ["**/internal/**", "!**/internal/run/**", "!$test"]
          deny:
            - {pkg: github.com/thetagrid/thetagrid/internal/run, desc: only a program runs a command}
        broker:
          files: ["**/internal/**", "**/cmd/**", "!**/internal/cluster/**", "!**/internal/*test/**", "!$test"]
          deny:
            - {pkg: github.com/nats-io, desc: only internal/cluster speaks NATS}
