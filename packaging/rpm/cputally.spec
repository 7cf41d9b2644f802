# rpmbuild --rebuild cputally-*.src.rpm [--without SCHEDULER]... [--define 'slurm_prefix DIR']
%bcond_without slurm
%bcond_without pbs
%bcond_without torque
%bcond_without htcondor
%bcond_without gridengine
%if 0%{?rhel} >= 9
%bcond_with libcgroup
%else
%bcond_without libcgroup
%endif

%if %{with slurm}
# Slurm refuses a module built for another major release.
%global slurm_header %{?slurm_prefix}%{!?slurm_prefix:/usr}/include/slurm/slurm_version.h
%global slurm_number %(sed -n 's/^#define SLURM_VERSION_NUMBER //p' %{slurm_header} 2>/dev/null | grep . || echo 0)
%global slurm_release %(printf '%%d.%%02d' $((%{slurm_number} >> 16)) $((%{slurm_number} >> 8 & 255)))
%endif

%global __provides_exclude_from ^%{_libdir}/cputally/.*$

Name:           cputally
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Exact user and system CPU time for batch jobs
# The second and third are those of the header-only libraries in Source1.
License:        MIT AND BSD-3-Clause AND CC0-1.0
Source0:        %{name}-%{version}.tar.gz
Source1:        cputally-headers.tar.gz

BuildRequires:  cmake >= 3.20
BuildRequires:  make
BuildRequires:  pkgconfig
BuildRequires:  fmt-devel
BuildRequires:  ncurses-devel
BuildRequires:  scdoc
BuildRequires:  yaml-cpp-devel >= 0.6
BuildRequires:  zlib-devel
%if 0%{?rhel} == 8
BuildRequires:  gcc-toolset-11-gcc-c++
%else
BuildRequires:  gcc-c++ >= 11
%endif
%if %{with libcgroup}
BuildRequires:  libcgroup-devel
%endif
BuildRequires:  libstdc++-static
%if %{with torque} || %{with htcondor}
BuildRequires:  glibc-static
%endif
%if %{with slurm} && %{undefined slurm_prefix}
BuildRequires:  slurm-devel
%endif
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Recommends:     logrotate
%if %{with libcgroup}
Requires:       libcgroup%{?_isa}
%endif

%description
Schedulers lose the CPU time of processes that exit, detach or are killed.
cputally reads the kernel's cgroup counters, which miss nothing, and puts the
figures in the scheduler's own records. This package holds the command.

%package libs
Summary:        The library that measures a job's CPU time
%if %{with libcgroup}
Requires:       libcgroup%{?_isa}
%endif
%description libs
The library that a scheduler's daemons load to measure a job's user and system
CPU time in cgroup v1 or v2.

%package devel
Summary:        Development files for libcputally
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
%description devel
The C header, pkg-config file and CMake package, for adding another scheduler.

%if %{with slurm}
%package slurm
Summary:        Exact CPU time in Slurm's records
Requires:       %{name}%{?_isa} = %{version}-%{release}
%if %{undefined slurm_prefix}
Requires:       (slurm >= %{slurm_release} with slurm < %{slurm_release}.999)
%endif
%description slurm
A SPANK module for Slurm %{slurm_release} that corrects UserCPU, SystemCPU and
TotalCPU in sacct. It does nothing until "cputally setup slurm".
%endif

%package pbs
Summary:        Exact CPU time in the records of OpenPBS and PBS Pro
Requires:       %{name}%{?_isa} = %{version}-%{release}
%description pbs
A hook that adds cput_user and cput_sys to resources_used and corrects cput.
It does nothing until "cputally setup pbs".

%package torque
Summary:        Exact CPU time in Torque's records
Recommends:     %{name}-join%{?_isa} = %{version}-%{release}
Requires:       %{name}%{?_isa} = %{version}-%{release}
%description torque
A prologue, job starter and resource plug-in that add cput_user and cput_sys
to resources_used. They do nothing until "cputally setup torque".

%package htcondor
Summary:        Exact CPU time in HTCondor's job ads
Requires:       %{name}%{?_isa} = %{version}-%{release}
%description htcondor
A job wrapper that puts exact CPU time in the job's ad, and a sensor for the
load that is not a job's. They do nothing until "cputally setup htcondor".

%package gridengine
Summary:        Exact CPU time in Grid Engine's records
Requires:       %{name}%{?_isa} = %{version}-%{release}
%description gridengine
Makes ru_utime, ru_stime and cpu exact in qacct, and reports each queue's load
on a host. It does nothing until "cputally setup gridengine".

%package join
Summary:        Helper that joins the cgroup of its caller's job
%description join
A setuid program that moves its own process into the cgroup of a job that the
calling user owns. Only Torque needs it, where it makes no cgroups.

%prep
%setup -q -a 1
for library in headers/share/doc/*; do cp "$library/copyright" "LICENSE.${library##*/}"; done

%build
%if 0%{?rhel} == 8
. /opt/rh/gcc-toolset-11/enable
%endif
%{?set_build_flags}
cmake -S . -B obj -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$PWD/headers" \
  -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} -DCMAKE_INSTALL_SO_NO_EXE=0 \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 \
  %{?slurm_prefix:-DCPUTALLY_SLURM_PREFIX=%{slurm_prefix}} \
  -DCPUTALLY_SLURM=%{with slurm} -DCPUTALLY_PBS=%{with pbs} -DCPUTALLY_TORQUE=%{with torque} \
  -DCPUTALLY_JOIN=%{with torque} -DCPUTALLY_HTCONDOR=%{with htcondor} \
  -DCPUTALLY_GRIDENGINE=%{with gridengine} -DCPUTALLY_LIBCGROUP=%{with libcgroup}
cmake --build obj %{?_smp_mflags}

%install
# Each package lists what its CMake component installs.
for component in command library devel slurm pbs torque htcondor gridengine join; do
  DESTDIR=%{buildroot} cmake --install obj --component $component %{!?__debug_package:--strip}
  sed 's,/man/.*,&*,' obj/install_manifest_$component.txt >$component.files
done
install -Dm644 core/cputally.yaml %{buildroot}%{_sysconfdir}/cputally/cputally.yaml
install -Dm644 packaging/logrotate %{buildroot}%{_sysconfdir}/logrotate.d/cputally
install -d %{buildroot}%{_libdir}/cputally %{buildroot}%{_libexecdir}/cputally

%post libs -p /sbin/ldconfig
%postun libs -p /sbin/ldconfig

%files -f command.files
%doc README.md CHANGELOG.md docs
%dir %{_sysconfdir}/cputally
%config(noreplace) %{_sysconfdir}/cputally/cputally.yaml
%config(noreplace) %{_sysconfdir}/logrotate.d/cputally
%dir %{_datadir}/cputally
%dir %{_libdir}/cputally
%dir %{_libexecdir}/cputally
%ghost %dir %attr(0755,root,root) /run/cputally
%ghost %dir %attr(0755,root,root) /var/log/cputally

%files libs -f library.files
%license LICENSE*

%files devel -f devel.files
%dir %{_libdir}/cmake/cputally

%if %{with slurm}
%files slurm -f slurm.files
%endif

%if %{with pbs}
%files pbs -f pbs.files
%dir %{_datadir}/cputally/pbs
%endif

%if %{with torque}
%files torque -f torque.files
%dir %{_libdir}/cputally/torque
%endif

%if %{with htcondor}
%files htcondor -f htcondor.files
%endif

%if %{with gridengine}
%files gridengine -f gridengine.files
%dir %{_datadir}/cputally/gridengine
%endif

%if %{with torque}
%files join
%dir %{_libexecdir}/cputally
%attr(4755,root,root) %{_libexecdir}/cputally/cputally-join
%endif

%changelog
* @DATE@ The cputally maintainers - @VERSION@-1
- See CHANGELOG.md.
