# The programs that `make tools` puts in .tools/env.
channels: [conda-forge]
dependencies:
  - docker-compose=5.5.1
  - golangci-lint=2.12.2
  - kubernetes-helm=4.2.0
  - ruff=0.16.9
