# shellcheck shell=bash
# Debian packages: installed when they are libraries and tools, only unpacked when they are daemons.
# Needs common.sh.

package_cache=/var/cache/cputally-test

# install_packages TOPIC...: installs what is missing of scripts/packages/TOPIC.txt. No list names a
# service, and recommended packages, which might, are left out.
install_packages() {
  local topic wanted=() missing
  for topic; do
    [[ -f $CPUTALLY_SOURCE/scripts/packages/$topic.txt ]] || die "no package list named $topic"
    wanted+=("$CPUTALLY_SOURCE/scripts/packages/$topic.txt")
  done
  command -v dpkg-query >/dev/null || die "needs Debian's package tools, and found no dpkg-query"
  mapfile -t missing < <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' |
      awk 'FILENAME == "-" { if ($1 == "installed") have[$2]; next }
           NF && !/^#/ && !($1 in have) { have[$1]; print $1 }' - "${wanted[@]}"
  )
  ((${#missing[@]})) || return 0
  need_root "install ${missing[*]}"
  say "installing ${missing[*]}"
  # A third party's broken source fails the update, yet leaves Debian's lists usable.
  apt-get -qq update >&2 </dev/null || true
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y \
    --no-install-recommends "${missing[@]}" >&2 </dev/null
}

host_suite() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk -v suite="$(host_suite)" '!found && ($1 == suite || $1 ~ /^(old)*stable$/) { found = $2 }
                                  END { print found; exit !found }'
}

# download_packages DIRECTORY SUITE PACKAGE...: with an apt state of its own in which nothing is
# installed, so that the result holds every dependency whatever the host has.
download_packages() {
  local apt=$1 suite=$2 mirror
  shift 2
  mirror=$(debian_mirror) || die "found no Debian mirror in this machine's apt sources"
  mkdir -p "$apt"/{lists/partial,archives/partial,empty}
  : >"$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$apt/sources.list"
  cat >"$apt/apt.conf" <<EOF
Dir::State "$apt"; Dir::State::lists "$apt/lists"; Dir::State::status "$apt/status";
Dir::Cache "$apt"; Dir::Cache::archives "$apt/archives";
Dir::Etc::sourcelist "$apt/sources.list"; Dir::Etc::sourceparts "$apt/empty";
Dir::Etc::preferences "$apt/status"; Dir::Etc::preferencesparts "$apt/empty";
Acquire::Languages "none"; Acquire::Retries "3"; APT::Default-Release "";
#clear APT::Update;
#clear DPkg;
EOF
  apt-get -qq -c "$apt/apt.conf" update --error-on=any &&
    apt-get -qq -c "$apt/apt.conf" install -y --download-only --no-install-recommends "$@"
}

# unpack_packages SUITE PACKAGE...: prints a directory that holds the files of those packages and
# of their dependencies. No maintainer script runs, so nothing is configured, enabled or started.
unpack_packages() (
  set -e
  umask 022
  local tree part deb
  tree=$package_cache/$1-$2-$(cksum <<<"$*" | cut -d' ' -f1)
  if [[ ! -d $tree ]]; then
    mkdir -p "$package_cache"
    exec 9>"$tree.lock"
    flock 9
  fi
  if [[ ! -d $tree ]]; then
    say "unpacking ${*:2} from Debian $1 into $package_cache"
    rm -rf "$tree.new"
    download_packages "$tree.new/apt" "$@" >&2 </dev/null || die "could not download ${*:2}"
    for part in bin sbin lib lib64; do
      mkdir -p "$tree.new/usr/$part"
      ln -s "usr/$part" "$tree.new/$part"
    done
    for deb in "$tree.new"/apt/archives/*.deb; do
      dpkg-deb --fsys-tarfile "$deb" |
        tar -x -C "$tree.new" --keep-directory-symlink --exclude=./usr/share/{doc,man,locale}
    done
    rm -rf "$tree.new/apt"
    mv "$tree.new" "$tree"
  fi
  echo "$tree"
)
