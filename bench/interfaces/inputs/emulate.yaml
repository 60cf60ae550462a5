kind: emulate
data: {file: river.csv}
inputs: [flow, friction, downstream, upstream, width]
