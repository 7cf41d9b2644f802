function seconds(text,    n) {
  n = split(text, part, /[-:]/)
  return part[n] + part[n - 1] * 60 + (n > 2 ? part[n - 2] * 3600 : 0) + (n > 3 ? part[1] * 86400 : 0)
}
BEGIN { FS = "|" }
NR > 1 && !index($1, ".") && $7 != "RUNNING" && $7 != "PENDING" {
  jobs[$3]++; cpu[$3] += seconds($14); usr[$3] += seconds($15); sys[$3] += seconds($16)
  held[$3] += seconds($10) * $11
}
END { for (u in jobs) printf "%s %d %.3f %.3f %.3f %.0f\n", u, jobs[u], cpu[u], usr[u], sys[u], held[u] }
