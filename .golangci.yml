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
    # Imports go one way. Each rule names a package, and the packages below it,
    # which may not import it. pkg/gp/emulator reports progress, so it alone in
    # pkg/gp stands above the driver.
    depguard:
      rules:
        programs:
          files: ["**/pkg/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/api}, {pkg: github.com/gamut-sim/gamut/bench}]
        plumbing:
          files: ["**/pkg/**", "!**/pkg/{client,worker,store,postgres,metrics}/**", "!$test"]
          deny:
            - {pkg: database/sql, desc: only the service knows of SQL}
            - {pkg: github.com/jackc, desc: only the service knows of SQL}
            - {pkg: github.com/riverqueue, desc: only the service knows of the queue}
            - {pkg: github.com/prometheus, desc: only the service knows of metrics}
            - {pkg: github.com/go-chi, desc: only the service knows of serving}
            - {pkg: github.com/danielgtaylor, desc: only the service knows of serving}
        client:
          files: ["**/pkg/{worker,store,postgres,metrics,terminal,folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/client}]
        worker:
          files: ["**/pkg/{store,postgres,metrics,terminal,folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/worker}]
        store:
          files: ["**/pkg/{postgres,metrics,terminal,folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/store}]
        postgres:
          files: ["**/pkg/{metrics,terminal,folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/postgres}]
        metrics:
          files: ["**/pkg/{terminal,folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/metrics}]
        terminal:
          files: ["**/pkg/{folder,engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/terminal}]
        folder:
          files: ["**/pkg/{engine,report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/folder}]
        engine:
          files: ["**/pkg/{report,job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/engine}]
        report:
          files: ["**/pkg/{job,explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/report}]
        job:
          files: ["**/pkg/{explore,behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/job}]
        explore:
          files: ["**/pkg/{behaviour,simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/explore}]
        behaviour:
          files: ["**/pkg/{simulate,design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/behaviour}]
        simulate:
          files: ["**/pkg/{design,driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/simulate}]
        design:
          files: ["**/pkg/{driver,gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/design}]
        driver:
          files: ["**/pkg/{gp,flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!**/pkg/gp/emulator/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/driver}]
        gp:
          files: ["**/pkg/{flow,entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/gp}]
        flow:
          files: ["**/pkg/{entropy,sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/flow}]
        entropy:
          files: ["**/pkg/{sim,space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/entropy}]
        sim:
          files: ["**/pkg/{space,autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/sim$}, {pkg: github.com/gamut-sim/gamut/pkg/sim/}]
        space:
          files: ["**/pkg/{autodiff,table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/space}]
        autodiff:
          files: ["**/pkg/{table,internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/autodiff}]
        table:
          files: ["**/pkg/{internal,rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/table}]
        internal:
          files: ["**/pkg/{rows,fault}/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/internal}]
        rows:
          files: ["**/pkg/fault/**", "!$test"]
          deny: [{pkg: github.com/gamut-sim/gamut/pkg/rows}]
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
