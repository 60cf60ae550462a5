# Prints the mean and the swing, for the variables growth and start.
BEGIN {
    x = start; low = 1; high = 0
    for (step = 1; step <= 200; step++) {
        x = growth * x * (1 - x)
        if (step <= 100) continue
        sum += x
        if (x < low) low = x
        if (x > high) high = x
    }
    printf "%.17g %.17g\n", sum / 100, high - low
}
