function value(key) { return match($4, key) ? substr($4, RSTART + length(key), 40) : "" }
function seconds(text) { split(text, part, ":"); return part[1] * 3600 + part[2] * 60 + part[3] }
BEGIN { FS = ";" }
($2 == "E" || $2 == "R") && !index($3, "[]") {
  u = value("user=")
  u = substr(u, 1, index(u, " ") - 1)
  jobs[u]++
  cpu[u] += seconds(value("resources_used.cput="))
  usr[u] += value("resources_used.cput_user=")
  sys[u] += value("resources_used.cput_sys=")
  held[u] += seconds(value("resources_used.walltime=")) * value("Resource_List.ncpus=")
}
END { for (u in jobs) printf "%s %d %.3f %.3f %.3f %.0f\n", u, jobs[u], cpu[u], usr[u], sys[u], held[u] }
