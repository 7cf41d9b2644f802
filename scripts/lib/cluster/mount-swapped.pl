# mount-swapped.pl SOURCE TARGET UID GID ID: shows SOURCE at TARGET with the files of UID and GID
# belonging to ID, and the reverse. Debian 12's mount(8) cannot make an ID-mapped mount.
use strict;
use warnings;

my ($source, $target, $uid, $gid, $id) = @ARGV;
my ($open_tree, $move_mount, $mount_setattr) = (428, 429, 442);
my ($at_fdcwd, $at_empty_path, $at_recursive, $clone) = (-100, 0x1000, 0x8000, 1);
my ($attr_idmap, $from_empty_path, $empty) = (0x100000, 4, '');

sub write_swap {
    my ($file, $low, $high) = @_;
    ($low, $high) = ($high, $low) if $low > $high;
    my @ranges = ([0, 0, $low], [$low, $high, 1], [$high + 1, $high + 1, 2**32 - 2 - $high]);
    push @ranges, [$high, $low, 1], [$low + 1, $low + 1, $high - $low - 1] if $low != $high;
    open my $map, '>', $file or die "$file: $!";
    syswrite $map, join '', map {"@$_\n"} grep { $_->[2] > 0 } @ranges or die "$file: $!";
}

my $holder = open my $ready, '-|', qw(unshare --user sh -c), 'echo; exec sleep 600' or die $!;
$SIG{__DIE__} = sub { kill 'KILL', $holder };
defined <$ready> or die 'no user namespace';
write_swap("/proc/$holder/uid_map", $uid, $id);
write_swap("/proc/$holder/gid_map", $gid, $id);
open my $namespace, '<', "/proc/$holder/ns/user" or die $!;
kill 'KILL', $holder;

my $tree = syscall $open_tree, $at_fdcwd, $source, $clone | $at_recursive;
$tree >= 0 or die "open_tree: $!";
my $attributes = pack 'Q4', $attr_idmap, 0, 0, fileno $namespace;
syscall($mount_setattr, $tree, $empty, $at_empty_path | $at_recursive, $attributes, 32) == 0
    or die "mount_setattr: $!";
syscall($move_mount, $tree, $empty, $at_fdcwd, $target, $from_empty_path) == 0
    or die "move_mount: $!";
