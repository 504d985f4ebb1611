"""Writers of the formats that only a microscope writes, for the benchmarks, the tests and the seeds of fuzzing."""
