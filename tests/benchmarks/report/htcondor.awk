$1 == "Owner" { u = $3; next }
$1 == "CumulativeRemoteUserCpu" { a = $3; next }
$1 == "CumulativeRemoteSysCpu" { b = $3; next }
$1 == "RemoteWallClockTime" { wall = $3; next }
$1 == "RequestCpus" { cores = $3; next }
$1 == "***" { jobs[u]++; usr[u] += a; sys[u] += b; cpu[u] += a + b; held[u] += wall * cores }
END { for (u in jobs) printf "%s %d %.3f %.3f %.3f %.0f\n", u, jobs[u], cpu[u], usr[u], sys[u], held[u] }
