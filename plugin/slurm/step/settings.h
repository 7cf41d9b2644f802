// What the site's slurm.conf means for a step.
#pragma once

namespace cputally::slurm {

// The defaults are safe on any site.
struct SiteSettings {
  bool makes_cgroups = true;
  // SlurmdParameters=contain_spank: the hooks for tasks run in a process that shares slurmstepd's
  // memory, but not its descriptors.
  bool contains_hooks = true;

  static SiteSettings of_this_process();
};

}  // namespace cputally::slurm
