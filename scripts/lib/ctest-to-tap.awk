# CTest's LastTest.log as TAP, with the reason for each skip and the output of each failure.
/^[0-9]+\/[0-9]+ Test: / { name = substr($0, index($0, ": ") + 2); output = why = "" }
/^Output:$/ { reading = 1; getline; next }
/<end of output>$/ { reading = 0 }
reading {
  output = output "# " $0 "\n"
  if (after_skip) why = $0
  if (sub(/^skipped: /, "")) why = $0
  after_skip = /: Skipped$/
}
!reading && /^Test (Passed|Failed|Pass Reason|Fail Reason)/ {
  if (why != "" && output !~ /FAILED/) print "ok " ++count " " name " # skip " why
  else if (/Passed/) print "ok " ++count " " name
  else printf "not ok %d %s\n%s", ++count, name, output
}
END { print "1.." count + 0 }
