#include "cli/top/screen.h"

#include <langinfo.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>

// Without this, erase, move and the like would be macros in every file of a unity build.
#define NCURSES_NOMACROS
#include <curses.h>

namespace cputally::cli {
namespace {

volatile std::sig_atomic_t ending_signal = 0;

constexpr std::array kEndingSignals{SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                    SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_unless_ignored(int signal, void (*handler)(int)) {
  struct sigaction action {};
  if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action = {};
  action.sa_handler = handler;
  ::sigaction(signal, &action, nullptr);
}

struct InkStyle {
  attr_t with_colour;
  attr_t without_colour;
  short colour = -1;
};
// By Ink. The bar's colours are those of the tables.
constexpr std::array<InkStyle, 9> kInkStyles{{{A_NORMAL, A_NORMAL},
                                              {A_BOLD, A_BOLD},
                                              {A_DIM, A_NORMAL},
                                              {A_REVERSE, A_REVERSE},
                                              {A_NORMAL, A_NORMAL, COLOR_BLUE},
                                              {A_NORMAL, A_NORMAL, COLOR_YELLOW},
                                              {A_BOLD, A_BOLD, COLOR_CYAN},
                                              {A_BOLD, A_BOLD, COLOR_RED},
                                              {A_BOLD, A_BOLD, COLOR_YELLOW}}};

// Outside a UTF-8 locale curses would spell each byte with several, and shift the columns.
std::string ascii_only(std::string_view text) {
  const auto is_ascii = [](char c) { return (c & 0x80) == 0; };
  std::string out;
  while (!text.empty()) {
    const size_t plain = std::ranges::find_if_not(text, is_ascii) - text.begin();
    const size_t end = std::find_if(text.begin() + plain, text.end(), is_ascii) - text.begin();
    out.append(text.substr(0, plain)).append(display_width(text.substr(plain, end - plain)), '?');
    text.remove_prefix(end);
  }
  return out;
}

void draw_line(int row, const FrameLine& line, const Display& display) {
  ::move(row, 0);
  size_t room = display.columns;
  for (const Span& span : line) {
    const auto ink = static_cast<short>(span.ink);
    const InkStyle& style = kInkStyles.at(ink);
    const bool is_coloured = display.colour && style.colour >= 0;
    ::attr_set(display.colour ? style.with_colour : style.without_colour,
               is_coloured ? ink : short{0}, nullptr);
    std::string text = display_width(span.text) > room ? fit(span.text, room) : span.text;
    room -= display_width(text);
    if (span.ink == Ink::heading) text.append(std::exchange(room, 0), ' ');
    if (!display.unicode) text = ascii_only(text);
    ::addstr(text.c_str());
  }
}

int key_of(int code) {
  switch (code) {
    case KEY_UP:
      return Screen::up;
    case KEY_DOWN:
      return Screen::down;
    case KEY_PPAGE:
      return Screen::page_up;
    case KEY_NPAGE:
      return Screen::page_down;
    case KEY_HOME:
      return Screen::home;
    case KEY_END:
      return Screen::end;
    case KEY_BACKSPACE:
    case '\b':
    case 0x7f:
      return Screen::erase;
    case KEY_ENTER:
      return '\n';
    case '\f':
      ::clearok(curscr, true);
      return Screen::redraw;
    default:
      return code < KEY_CODE_YES ? code : Screen::redraw;
  }
}

}  // namespace

std::unique_ptr<Screen> Screen::open() {
  const Display display = display_of_stdout();
  if (!display.terminal) return nullptr;
  std::setlocale(LC_CTYPE, "");
  // ssh passes on the names of locales that a compute node does not have.
  if (display.unicode && ::nl_langinfo(CODESET) != std::string_view("UTF-8")) {
    std::setlocale(LC_CTYPE, "C.UTF-8");
  }
  // Told of sizes in the environment, curses would not follow the window.
  ::unsetenv("COLUMNS");
  ::unsetenv("LINES");
  // Curses adds its own handlers only where there are none.
  for (const int signal : kEndingSignals) {
    handle_unless_ignored(signal, [](int caught) { ending_signal = caught; });
  }
  if (::newterm(nullptr, stdout, stdin) == nullptr) {
    for (const int signal : kEndingSignals) handle_unless_ignored(signal, SIG_DFL);
    return nullptr;
  }
  std::unique_ptr<Screen> screen(new Screen(display));
  const char* place_cursor = ::tigetstr("cup");
  if (place_cursor == nullptr) screen.reset();
  return screen;
}

Screen::Screen(const Display& display)
    : display_(display), has_keyboard_(::isatty(STDIN_FILENO) != 0) {
  for (const int signal : kCrashSignals) {
    handle_unless_ignored(signal, [](int caught) {
      ::endwin();
      die_of(caught);
    });
  }
  display_.unicode = ::nl_langinfo(CODESET) == std::string_view("UTF-8");
  display_.colour =
      display_.colour && ::has_colors() && ::start_color() == OK && ::use_default_colors() == OK;
  for (short ink = 1; display_.colour && ink < std::ssize(kInkStyles); ++ink) {
    ::init_pair(ink, kInkStyles.at(ink).colour, -1);
  }
  ::cbreak();
  ::noecho();
  ::curs_set(0);
  ::keypad(stdscr, true);
  ::nodelay(stdscr, true);
  ::set_escdelay(50);
  ::typeahead(-1);
}

Screen::~Screen() {
  ::endwin();
  for (const int signal : kEndingSignals) handle_unless_ignored(signal, SIG_DFL);
  for (const int signal : kCrashSignals) handle_unless_ignored(signal, SIG_DFL);
  if (ending_signal != 0) die_of(ending_signal);
}

int Screen::await_key(std::chrono::steady_clock::time_point deadline) {
  for (;;) {
    if (const int code = has_keyboard_ ? ::getch() : ERR; code != ERR) return key_of(code);
    const std::chrono::nanoseconds left = deadline - std::chrono::steady_clock::now();
    if (ending_signal != 0) return closed;
    if (left.count() <= 0) return timed_out;
    // Blocked until the wait begins, so that none slips in after the check and goes unanswered.
    sigset_t all;
    sigset_t usual;
    ::sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, &usual);
    const timespec wait{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
    pollfd terminal = has_keyboard_ ? pollfd{STDIN_FILENO, POLLIN} : pollfd{STDOUT_FILENO, 0};
    const int ready = ending_signal != 0 ? 0 : ::ppoll(&terminal, 1, &wait, &usual);
    ::sigprocmask(SIG_SETMASK, &usual, nullptr);
    if (ready > 0 && (terminal.revents & ~POLLIN) != 0) return closed;
  }
}

Display Screen::display() const {
  Display display = display_;
  display.columns = COLS;
  return display;
}

size_t Screen::height() const { return LINES; }

void Screen::draw(const std::vector<FrameLine>& lines, const FrameLine& last) {
  ::erase();
  for (int row = 0; row < LINES - 1 && row < std::ssize(lines); ++row) {
    draw_line(row, lines[row], display());
  }
  draw_line(LINES - 1, last, display());
  ::refresh();
}

}  // namespace cputally::cli
