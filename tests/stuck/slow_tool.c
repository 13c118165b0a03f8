/* A Kokkos tool that takes a second to load. */
#include <unistd.h>

__attribute__((constructor)) static void take_a_second(void) {
  sleep(1);
}
