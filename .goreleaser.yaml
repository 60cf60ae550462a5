version: 2
project_name: gamut

builds:
  - main: ./cmd/gamut
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - cmd: make wheel
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}", "GAMUT_VERSION={{ .Version }}"]

archives:
  - wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE*, README*, CHANGELOG*, docs, examples]

checksum:
  name_template: checksums.txt
  extra_files: [glob: dist/*.whl]

release:
  extra_files: [glob: dist/*.whl]

# CHANGELOG.md is written for users, and commit subjects are not.
changelog:
  disable: true
