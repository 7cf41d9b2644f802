#include "plugin/htcondor/chirp.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/file.h"
#include "plugin/htcondor/class_ad.h"
#include "plugin/htcondor/names.h"

namespace cputally::htcondor {
namespace {

std::string chirp_word(std::string_view text) {
  std::string word;
  for (const char c : text) {
    if (c == ' ' || c == '\\') word += '\\';
    word += c;
  }
  return word;
}

template <class Address>
Result<Fd> begin_connecting(int family, const Address& address) {
  Fd socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno != EINPROGRESS) {
    return fail_errno("cannot reach the starter");
  }
  return socket;
}

Result<Fd> connect_to(const std::string& address, uint16_t port) {
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port)};
  if (::inet_pton(AF_INET, address.c_str(), &v4.sin_addr) == 1)
    return begin_connecting(AF_INET, v4);
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (::inet_pton(AF_INET6, address.c_str(), &v6.sin6_addr) == 1) {
    return begin_connecting(AF_INET6, v6);
  }
  return fail("the starter's address is not one: ", address);
}

}  // namespace

Attributes without_figure(std::string_view job_ad, std::string_view note) {
  return {{kQuality, kUndefined},
          {kUserSeconds, kUndefined},
          {kSystemSeconds, kUndefined},
          {kAverageCores, kUndefined},
          {kNote, note.empty() ? kUndefined : string_literal(note)},
          {kStartDate, start_date_in(job_ad)}};
}

Result<Chirp> Chirp::of_this_job() {
  const auto text = read_file(variable("_CONDOR_CHIRP_CONFIG"), 4096);
  if (!text) return pass(text);
  std::string_view rest = trim(*text);
  Chirp chirp;
  chirp.address_ = take_until(rest, ' ');
  chirp.port_ = parse_number<uint16_t>(take_until(rest, ' ')).value_or(0);
  chirp.cookie_ = rest;
  return chirp;
}

Status Chirp::set(const Attributes& attributes, Deadline deadline) const {
  std::string requests = concat("cookie ", cookie_, '\n');
  for (const auto& [name, expression] : attributes) {
    requests += concat("set_job_attr_delayed ", name, ' ', chirp_word(expression), '\n');
  }
  const auto socket = connect_to(address_, port_);
  if (!socket) return pass(socket);
  const int starter = socket->get();
  if (!await_descriptor(starter, POLLOUT, deadline) ||
      ::send(starter, requests.data(), requests.size(), MSG_NOSIGNAL) < 0) {
    return fail("cannot reach the starter");
  }
  // One line answers each request. Nothing can be done about a refusal.
  std::array<char, 256> answers{};
  for (auto missing = std::ssize(attributes) + 1; missing > 0;) {
    const ssize_t length = await_descriptor(starter, POLLIN, deadline)
                               ? ::read(starter, answers.data(), answers.size())
                               : 0;
    if (length <= 0) return fail("the starter does not answer");
    missing -= std::count(answers.begin(), answers.begin() + length, '\n');
  }
  return {};
}

}  // namespace cputally::htcondor
