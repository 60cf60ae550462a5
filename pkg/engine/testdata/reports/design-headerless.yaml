# pictures: design
kind: design
size: 2
method: greedy
candidates: {table: {csv: "0.1,0.2\n0.9,0.3\n0.4,0.8"}}
