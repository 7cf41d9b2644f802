"""cputally's MoM hook.

PBS starts an interpreter for every event, so imports are most of the cost: these modules import
nothing slow that the event does not need, `typing` included.
"""

RESOURCES = ("cput_user", "cput_sys", "cput_nodes")
