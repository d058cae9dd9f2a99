"""Many documents in batches: workers, the cluster, resuming and writing."""
