/* Stands for a program under `runup exec`: prints the devices that it sees, by their numbers in the
 * node, then the variables named as its arguments, and ends with the status in $STATUS. */
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const char *rank = getenv("RANK");
  printf("rank %s sees", rank ? rank : "0");
  if (sim_open_context(0) == 0)
    for (int ordinal = 0; sim_physical_device(ordinal) >= 0; ordinal++)
      printf(" %d", sim_physical_device(ordinal));
  for (int i = 1; i < argc; i++)
    printf("; %s=%s", argv[i], getenv(argv[i]) ? getenv(argv[i]) : "unset");
  printf(".\n");
  const char *status = getenv("STATUS");
  return status ? (int)strtol(status, NULL, 10) : 0;
}
