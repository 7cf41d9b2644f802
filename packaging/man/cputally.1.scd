cputally(1)

# NAME

cputally - exact user and system CPU time for batch jobs

# SYNOPSIS

*cputally* _command_ [_option_...] [_argument_...]

# DESCRIPTION

Schedulers lose the CPU time of processes that exit, detach or are killed.
*cputally* reads the kernel's cgroup counters, which miss nothing, and puts the
figures in the records of Slurm, OpenPBS, PBS Pro, Torque, HTCondor and Grid
Engine. Installing it changes nothing until *cputally setup*.

Every command takes *--help*, and *--config* _file_ to read another file than
_/etc/cputally/cputally.yaml_. Where there is a *--format*, it is *table*, *json*
or *csv*. A figure that is unknown is shown as -, null or an empty field.

# COMMANDS

## setup slurm|pbs|torque|htcondor|gridengine

Makes the scheduler's configuration changes and says what they were. Running it
twice changes nothing.

*--dry-run*
	Only list the changes.

*--remove*
	Undo them. Jobs may be running.

*--print*
	Print the bare lines, for configuration management.

## doctor

Says whether this node will give right figures and, for each fault, what mends
it. It burns a known load in a scratch cgroup and checks the reading. Warnings
exit with 0.

*--quick*
	Burn and create nothing; for monitoring.

*--clean*
	First clear up after jobs that have ended.

*--capture* _file_
	Save the node's cgroup counters, for a bug report or *--cgroup-root*.

## jobs [job...]

Shows what the jobs on this node have used so far. It needs no root and asks no
controller. An ordinary user sees their own jobs.

*--steps*
	Show each job's steps too.

*-u*, *--user* _name_; *-a*, *--all*
	That user's jobs, or everyone's.

*--cgroup-root* _path_
	Read that directory, or an archive from *doctor --capture*, as /sys/fs/cgroup.

## top

Shows the same jobs full screen, each with a bar of its user and system cores.
Keys: q quits, s sorts, r reverses, g groups, u picks a user. It takes *--user*,
*--all* and *--cgroup-root* (a directory) as *jobs* does.

*-d*, *--delay* _seconds_; *-n*, *--iterations* _count_
	The time between frames, and how many.

*-b*, *--batch*
	Print plain frames, as it does into a pipe.

*-s*, *--sort* use|system|total|cores|job|user

*-g*, *--group* user|queue

## run [option...] -- command [argument...]

Runs the command and reports the CPU time of its whole process tree on standard
error. Where it may not make a cgroup, the figure is called a lower bound.
Signals, terminal, streams and exit status pass through.

*-o*, *--output* _file_
	Write the report there.

## metrics

Writes this node's jobs, and the CPU time of everything else, as Prometheus text.
It takes *--cgroup-root*. The systemd timer *cputally-metrics.timer* runs it for
node_exporter's textfile collector.

*-o*, *--output* _file_
	Replace that file atomically.

## sensor htcondor|gridengine

Reports the load of jobs and of everything else to the scheduler, which starts it
after *setup*. It takes *--interval* _seconds_ and *--cgroup-root*.

## report [file...]

Totals the CPU time in the accounting records of any of the five schedulers, or
in cputally's journals. It reads files, folders, .gz files and standard input, and
recognises their formats. With no file it reads the local scheduler's records.

*--by* _key_[,_key_...]
	One row for each job, user, group, account, queue, host, day or month.

*--job*, *--user*, *--group*, *--account*, *--queue*, *--host*, *--day*, *--month* _list_
	Only those.

*--since* _date_; *--until* _date_
	Only the runs that ended in that time.

*--sort* _column_; *--reverse*; *--top* _count_
	Which rows come first, and how many.

*--findings*
	The few things worth acting on, largest waste first.

*--format* html
	One self-contained page with charts.

*--local*
	Read the local scheduler's records even if standard input is a pipe.

*--input* _format_; *--fields* _list_; *--delimiter* _text_
	The input's format, and the columns and delimiter of sacct output without a
	header.

# EXIT STATUS

0 done, 1 failed, 2 wrong usage. *run* exits as its command did.

# ENVIRONMENT

*NO_COLOR*
	If set, nothing is coloured.

# FILES

_/etc/cputally/cputally.yaml_
	The configuration, which is optional.

_/var/log/cputally/journal.jsonl_
	One line for each job or step that finished on this node, except under
	HTCondor.

_/run/cputally_
	The state of the running jobs.

# EXAMPLES

```
cputally setup slurm && cputally doctor
cputally run -- make -j8
cputally report --since 2026-01-01 --by group
```

# SEE ALSO

*cputally.yaml*(5), and the manual in _/usr/share/doc/cputally/docs_
