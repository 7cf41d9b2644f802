cputally_adapter(gridengine fmt::fmt-header-only)
