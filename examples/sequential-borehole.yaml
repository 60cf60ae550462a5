# Runs the borehole model, with its derivatives, until an emulator is good to 0.1%.
kind: design
model: {builtin: borehole}
derivatives: true
size: 60
target_error: 0.001
