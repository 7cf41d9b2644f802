// The least that a cold sweep could do: open, read and close each file that LIST names.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  FILE* list = argc == 2 ? fopen(argv[1], "r") : NULL;
  char path[4096];
  char content[4096];
  if (list == NULL) return 2;
  while (fgets(path, sizeof path, list) != NULL) {
    path[strcspn(path, "\n")] = '\0';
    const int file = open(path, O_RDONLY);
    if (file < 0 || read(file, content, sizeof content) < 0) return 1;
    close(file);
  }
  return 0;
}
