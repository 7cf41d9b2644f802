cputally_adapter(slurm slurm_shared)
