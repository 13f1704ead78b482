"""Speed, accuracy and memory beside the peers. See doc/benchmarks.rst."""
