# Stands in for an old program, which reads input.dat and writes output.dat.
BEGIN {
  getline title < "input.dat"
  getline card < "input.dat"
  damping = substr(card, 1, 10); drive = substr(card, 11, 10)
  spring = 1 - drive^2; friction = 2 * damping * drive
  printf "%s\n AMPLITUDE = %.8E\n PHASE\n", title, 1 / sqrt(spring^2 + friction^2) > "output.dat"
  printf "%12.6f%12.6f\n%12.6f%12.6f\n", 0, 0, drive, atan2(friction, spring) > "output.dat"
}
