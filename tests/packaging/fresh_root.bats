#!/usr/bin/env bats
# In a new Debian root, with the checkout and its built packages at /srv/checkout. In order.

export DEBIAN_FRONTEND=noninteractive DEBS=/srv/checkout/build/deb

install_debs() {
  local name files=()
  for name; do files+=("$DEBS/${name}_"*.deb); done
  apt-get -qq install -y --no-install-recommends "${files[@]}"
}

@test "a PBS site's packages pull in no Slurm and enable nothing" {
  apt-get -qq update
  install_debs cputally libcputally1 cputally-pbs
  [[ $(dpkg-query -W) != *slurm* ]]
  [[ -z $(find /etc/systemd -name 'cputally*') ]]
  [[ $(cputally --version) == "cputally $(dpkg-query -W -f '${Version}' cputally)" ]]
  cputally run -- true
}

@test "the man page has every command and option, and its sibling every key" {
  local word command
  for command in $(cputally --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z]+) .*/\1/p'); do
    for word in "$command" $(cputally "$command" --help | sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\2/p'); do
      zcat /usr/share/man/man1/cputally.1.gz | grep -qF -- "$word"
    done
  done
  while read -r word; do
    zgrep -q "$word" /usr/share/man/man5/cputally.yaml.5.gz
  done < <(sed -nE 's/^#([a-z_]+):.*/\1/p' /etc/cputally/cputally.yaml)
}

@test "bash completes commands, options and their choices" {
  # shellcheck source=packaging/completion.bash
  . /usr/share/bash-completion/completions/cputally
  completed() {
    COMP_WORDS=(cputally "$@") COMP_CWORD=$#
    _cputally cputally
    echo "${COMPREPLY[*]}"
  }
  [[ $(completed d) == doctor ]]
  [[ $(completed setup s) == slurm ]]
  [[ $(completed setup pbs --dr) == --dry-run ]]
  [[ $(completed report --format h) == html ]]
  [[ $(completed report --sort eff) == efficiency ]]
  [[ -z $(completed jobs --cgroup-root '') ]]
}

@test "logrotate accepts our entry and rotates the journal" {
  apt-get -qq install -y --no-install-recommends logrotate
  install -D -m 600 /dev/stdin /var/log/cputally/journal.jsonl <<<'{}'
  logrotate --force --state /dev/null /etc/logrotate.d/cputally
  [[ $(ls /var/log/cputally) == journal.jsonl.1 ]]
}

@test "an upgrade keeps the configuration, and a purge leaves no trace" {
  echo 'interval: 30' >>/etc/cputally/cputally.yaml
  dpkg -i "$DEBS"/cputally_*.deb
  grep -x 'interval: 30' /etc/cputally/cputally.yaml
  apt-get -qq purge -y cputally libcputally1 cputally-pbs
  [[ -z $(find / -xdev -path /srv/checkout -prune -o -name '*cputally*' -print) ]]
}

@test "from a fresh clone, the demo shows what stock sacct loses" {
  git config --global --add safe.directory '*'
  git clone -q file:///srv/checkout /root/clone
  run /root/clone/scripts/demo
  echo "$output" | tail -n 20 | sed 's/^/# /' >&3
  ((status == 0))
  awk '$1 == "SIGCHLD" { found = $3 > 0.8 && $5 < $3 / 2 && $7 > 0.8 } END { exit !found }' <<<"$output"
  [[ ! -e /etc/slurm/slurm.conf && -z $(find /etc/systemd -name 'slurm*' -o -name 'munge*') ]]
}

@test "on a real Slurm, the packages and another prefix both give right figures" {
  # The cluster's own Slurm is only unpacked, so dpkg does not know of it.
  apt-get -qq install -y --no-install-recommends slurm-wlm-basic-plugins
  run env CPUTALLY_BUILD=/root/clone/build/release /root/clone/scripts/cluster slurm --stock --root \
    -- bats --tap --print-output-on-failure /root/clone/tests/packaging/on_slurm.bats
  printf '# %s\n' "${lines[@]}" >&3
  ((status == 0))
}
