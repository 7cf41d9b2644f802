// Lines in pbs_mom's own log, where tracejob finds them. Header only: the resource plug-in links
// nothing of ours.
#pragma once

#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include <ctime>
#include <string>

namespace cputally::torque {

inline void log_to_mom(const std::string& home, const std::string& job, const std::string& line) {
  const time_t now = ::time(nullptr);
  tm local{};
  ::localtime_r(&now, &local);
  char day[16];
  char moment[32];
  ::strftime(day, sizeof day, "%Y%m%d", &local);
  ::strftime(moment, sizeof moment, "%m/%d/%Y %H:%M:%S.000", &local);
  const std::string entry = moment + (";01;   cputally;Job;" + job + ";cputally: " + line + "\n");
  const int fd = ::open((home + "/mom_logs/" + day).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (fd < 0 || ::write(fd, entry.data(), entry.size()) < 0) {
    ::syslog(LOG_DAEMON | LOG_WARNING, "cputally: %s", line.c_str());
  }
  if (fd >= 0) ::close(fd);
}

}  // namespace cputally::torque
