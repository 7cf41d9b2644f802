# cputally's configuration: /etc/cputally/cputally.yaml. The file is optional, and each line below
# shows the default. Under PBS, run "cputally setup pbs" again after a change.

# Which cgroups to read and make: auto, v1 or v2.
#hierarchy: auto

# PBS: seconds between the running figures in qstat -f; 0 for none.
#interval: 120

# Whether the scheduler's own totals are corrected. With no, nothing that a site bills or ranks by
# changes, and the journal shows what would have.
#correct_totals: yes

# The hosts to act on, for a pilot, as in ["node[01-04]", "gpu*"]. Empty for all.
#hosts: []

# PBS and Torque: what user and system time are multiplied by. auto is the factor that this node's
# final cput gets, usually $cputmult, so that the two parts add up to it.
#cpu_factor: auto

# One JSON line per finished job or step: a file's absolute path, syslog, or off.
#journal: /var/log/cputally/journal.jsonl

# How much goes to the scheduler's log: error, warning, info or debug.
#log_level: warning

# Slurm: correct the records of a release newer than those cputally was checked against.
#slurm_unchecked_releases: no

# HTCondor: overwrite RemoteUserCpu and RemoteSysCpu too. A job can then forge them.
#htcondor_overwrite_remote_cpu: no
