# shellcheck shell=bash
# The ways of using CPU that schedulers lose track of. Loads are lopsided, so swapped parts show.

submit_cases() {
  submit_workload limit stay 0.2 0.8 -l walltime=8
  submit_workload cancelled stay 0.8 0.2
  submit_workload plain plain 1 0.2
  submit_workload short plain 0.3 0
  submit_workload threads threads 0.2 1
  submit_workload children children 1 0
  submit_workload unwaited unwaited 1.6 0.2
  submit_workload daemon daemon 0.2 1.6
  submit_workload leftover leftover 0.8 0.2
  submit_tasks tasks plain 0.3 0.05 -l select=3 -l place=pack
  submit_tasks nodes daemon 0.2 0.8 -lselect=2 -lplace=scatter
  submit_workload idle plain 0.5 0 -lselect=2 -lplace=scatter
  await_ready cancelled
  qdel "$(id_of cancelled)"
}
