version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # TestImportsGoOneWay, in docs, holds the order of Gamut's own packages.
    depguard:
      rules:
        plumbing:
          files: ["**/pkg/**", "**/internal/**", "!**/internal/{worker,store,postgres,metrics}/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: only the service knows of SQL}
            - {pkg: github.com/jackc, desc: only the service knows of SQL}
            - {pkg: github.com/riverqueue, desc: only the service knows of the queue}
            - {pkg: github.com/prometheus, desc: only the service knows of metrics}
            - {pkg: github.com/go-chi, desc: only the service knows of serving}
            - {pkg: github.com/danielgtaylor, desc: only the service knows of serving}
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
