apiVersion: v2
name: gamut
description: Explores simulators and designs experiments on them, as a service for a team.
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
