# Which of a well's eight parameters decide its flow?
kind: sensitivity
model: {builtin: borehole}
budget: {runs: 200}
