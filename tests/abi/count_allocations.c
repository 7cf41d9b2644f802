/* Preloaded, counts the process's calls of malloc, which operator new ends in too. */
#include <stddef.h>

#pragma GCC visibility push(default)

extern void* __libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier): glibc's name */

long allocations_so_far;

void* malloc(size_t size) {
  ++allocations_so_far;
  return __libc_malloc(size);
}
