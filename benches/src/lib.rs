//! Workloads and baselines that the benchmarks share.
