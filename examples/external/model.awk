# Prints the amplitude and the lag, for the variables damping and drive.
BEGIN {
    spring = 1 - drive ^ 2
    friction = 2 * damping * drive
    printf "%.17g %.17g\n", 1 / sqrt(spring ^ 2 + friction ^ 2), atan2(friction, spring)
}
