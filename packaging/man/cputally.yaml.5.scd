cputally.yaml(5)

# NAME

cputally.yaml - configuration of cputally

# SYNOPSIS

_/etc/cputally/cputally.yaml_

# DESCRIPTION

The file is optional. It holds *key: value* lines in YAML, 64 KiB at most, with
no aliases and no nesting but the list of *hosts*. A change holds from the next
job on. Under PBS, run *cputally setup pbs* again after a change.

An unknown key or a bad value is named with its line by *cputally doctor* and in
the scheduler's log. Jobs then run as usual and keep the scheduler's figures.

# KEYS

*hierarchy*: *auto* | v1 | v2
	Which cgroups jobs are measured in. *auto* never changes how a job is
	scheduled; *v1* does where cpu and cpuacct are mounted together.

*interval*: *120*
	PBS: seconds between the running figures in qstat -f. 0 for none.

*correct_totals*: *yes* | no
	Whether the scheduler's own totals are corrected. With no, nothing that a
	site bills or ranks by changes.

*hosts*: []
	The hosts to act on, as in ["node[01-04]", "gpu\*"]. Empty for all.

*cpu_factor*: *auto* | _number_
	PBS and Torque: what user and system time are multiplied by. *auto* is the
	factor that the node's final cput gets, usually $cputmult.

*journal*: */var/log/cputally/journal.jsonl* | _path_ | syslog | off
	Where one line of JSON goes for each finished job or step.

*log_level*: error | *warning* | info | debug
	How much goes to the scheduler's log.

*slurm_unchecked_releases*: yes | *no*
	Whether to correct the records of a Slurm release that cputally was not
	checked against.

*htcondor_overwrite_remote_cpu*: yes | *no*
	Whether to overwrite RemoteUserCpu and RemoteSysCpu too. A job can then
	forge them. Run *cputally setup htcondor* again after a change.

# EXAMPLE

A pilot on four nodes that changes no total:

```
hosts: ["node[01-04]"]
correct_totals: no
```

# SEE ALSO

*cputally*(1)
