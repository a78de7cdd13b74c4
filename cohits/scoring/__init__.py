"""Methods that rank articles. Arrays in, arrays out: no I/O and no store."""
