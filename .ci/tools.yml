# The programs that `make tools` puts in .tools/env.
channels: [conda-forge]
dependencies:
  - docker-compose=5.5.1
  - firefox=157.0
  - geckodriver=0.37.1
  - kubernetes-helm=4.2.0
  - ruff=0.16.9
  # For the Python client: its dependencies, its checks and its wheel.
  - hatchling=1.32.4
  - ipykernel=7.4.0
  - mesa=3.3.1
  - mypy=1.20.0
  - nbclient=0.11.0
  - networkx=3.7
  - numpy=2.5.5
  - pandas=3.0.6
  - pandas-stubs=3.0.0.260204
  - pip
  - pytest=9.1.1
  - python=3.14
  - tqdm
