cputally_adapter(gridengine fmt::fmt)
