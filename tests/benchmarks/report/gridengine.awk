BEGIN { FS = ":" }
{ jobs[$4]++; usr[$4] += $15; sys[$4] += $16; cpu[$4] += $37; held[$4] += $14 * $35 }
END { for (u in jobs) printf "%s %d %.3f %.3f %.3f %.0f\n", u, jobs[u], cpu[u], usr[u], sys[u], held[u] }
