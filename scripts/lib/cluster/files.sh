# shellcheck shell=bash
# The cluster's file system: the host's, with private overlays, and the caller's directories as they are.

private_directories=(/etc /usr /var/lib /var/log /var/spool /tmp)

# Installs into the overlay's upper layer, where tests may delete or replace any file.
install_build() {
  local component
  for component in library command "$CLUSTER_SCHEDULER" ${CLUSTER_COMPONENTS:-}; do
    DESTDIR=/run/cluster/upper cmake --install "$CPUTALLY_BUILD" --prefix /usr \
      --component "$component" >/dev/null
  done
  install -D -t /run/cluster/upper/usr/bin "$CPUTALLY_BUILD/bin/cputally-workload"
  install -t /run/cluster "$CPUTALLY_BUILD/bin/mount-swapped"
}

# Unpacked packages win in /usr, so that a newer release brings its libraries. Elsewhere the host does.
overlay() {
  local directory=$1 layer layers lower=''
  IFS=: read -ra layers <<<"$CLUSTER_LAYERS"
  for layer in "${layers[@]}"; do
    [[ ! -d $layer$directory ]] || lower+=$layer$directory:
  done
  if [[ $directory == /usr ]]; then lower+=$directory; else lower=$directory${lower:+:${lower%:}}; fi
  mkdir -p /run/cluster/{upper,work}"$directory"
  chmod --reference="$directory" "/run/cluster/upper$directory"
  mount -t overlay overlay "$directory" \
    -o "lowerdir=$lower,upperdir=/run/cluster/upper$directory,workdir=/run/cluster/work$directory"
}

# cluster_add_user NAME UID [HOME]: also makes a group of that name and number.
cluster_add_user() {
  local home=${3:-/run/cluster/home/$1}
  sed -i -E "/^$1:|^[^:]*:[^:]*:$2:/d" /etc/passwd /etc/group
  echo "$1:x:$2:$2::$home:/bin/bash" >>/etc/passwd
  echo "$1:x:$2:" >>/etc/group
  sed -i "/^$1:/d" /etc/shadow
  echo "$1:*:1::::::" >>/etc/shadow
  install -d -o "$2" -g "$2" "$home"
}

# Showing the host's own copy of one of these would undo the cluster's privacy.
is_system_directory() {
  case $1 in
    /usr/src/* | /usr/local/src/*) return 1 ;;
    / | /var | /var/lib | /var/log | /var/spool) ;;
    *) [[ $1 =~ ^/(etc|usr|run|proc|sys)(/|$) ]] ;;
  esac
}

# Covers the first ancestor that the user may not enter, such as /root, with an empty directory.
open_way_to() {
  local parts part path=''
  IFS=/ read -ra parts <<<"${1%/*}"
  for part in "${parts[@]:1}"; do
    path+=/$part
    if [[ -d $path ]] && ! as-user test -x "$path"; then
      mount -t tmpfs -o mode=755 tmpfs "$path"
    fi
  done
}

# For file systems without ID-mapped mounts (9p, overlayfs). scripts/cluster gives it back.
lend_working_directory() {
  mount --rbind "$1" "$2"
  as-user test -w "$2" || chown "$CLUSTER_UID" "$2" || say "jobs cannot write in $2"
}

# show_directory KEPT PATH
show_directory() {
  open_way_to "$2"
  mkdir -p "$2"
  if [[ $2 != "$CLUSTER_DIRECTORY" || $CLUSTER_OWNER == "$CLUSTER_UID" ]]; then
    mount --rbind "$1" "$2"
  elif ! /run/cluster/mount-swapped "$1" "$2" \
    "$CLUSTER_OWNER" "$(stat -c %g "$1")" "$CLUSTER_UID" 2>/dev/null; then
    lend_working_directory "$1" "$2"
  fi
}

make_file_system() {
  local shown=() directory i
  while IFS= read -rd '' directory; do
    if [[ -d $directory && $directory != "$CLUSTER_DIRECTORY"/* ]]; then
      is_system_directory "$directory" || shown+=("$directory")
    fi
  done < <(realpath -qz "$CLUSTER_DIRECTORY" "$CPUTALLY_SOURCE" "$CPUTALLY_BUILD" \
    "${CPUTALLY_DATA:-/}" | LC_ALL=C sort -uz)
  for i in "${!shown[@]}"; do mount --rbind --mkdir "${shown[i]}" "/run/cluster/kept/$i"; done
  install_build
  for directory in "${private_directories[@]}"; do overlay "$directory"; done
  mount -t tmpfs tmpfs /dev/shm
  rm -rf /etc/cputally/cputally.yaml /etc/hosts
  cluster_add_user "$CLUSTER_USER" "$CLUSTER_UID"
  cluster_add_user "$CLUSTER_OTHER_USER" 59002

  for i in "${!shown[@]}"; do
    show_directory "/run/cluster/kept/$i" "${shown[i]}"
    umount --recursive --lazy "/run/cluster/kept/$i"
  done
}
