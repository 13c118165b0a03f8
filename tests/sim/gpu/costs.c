/* The time that a real GPU takes. README.md gives each figure's source. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool has_costs;
static double prices[SIM_COSTS]; /* in seconds */

void sim_read_costs(void) {
  static const struct {
    const char *name;
    long nanoseconds;
  } figures[SIM_COSTS] = {
      [SIM_COST_COPY] = {"SIM_COPY_NS", 2000}, [SIM_COST_ENTRY] = {"SIM_ENTRY_NS", 200},
      [SIM_COST_WAIT] = {"SIM_WAIT_NS", 4000}, [SIM_COST_MIB] = {"SIM_MIB_NS", 33000},
      [SIM_COST_PIN] = {"SIM_PIN_NS", 10000},  [SIM_COST_PIN_MIB] = {"SIM_PIN_MIB_NS", 250000}};
  has_costs = sim_number("SIM_COSTS", 0);
  for (int cost = 0; has_costs && cost < SIM_COSTS; cost++)
    prices[cost] = 1e-9 * (double)sim_number(figures[cost].name, figures[cost].nanoseconds);
}

bool sim_charges_costs(void) {
  return has_costs;
}

double sim_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

double sim_begin_charge(void) {
  return has_costs ? sim_now() : 0;
}

/* It spins, as a real runtime does, since a sleep cannot be this short. */
void sim_charge(double began, sim_cost cost, double amount) {
  while (has_costs && sim_now() < began + (prices[cost] * amount)) {
  }
}

void sim_charge_pageable(const void *memory, size_t size) {
  enum { STEP = 1 << 20 };
  static _Thread_local char *drivers_buffer;
  if (!has_costs || (!drivers_buffer && !(drivers_buffer = malloc(STEP))))
    return;
  for (size_t at = 0; at < size; at += STEP)
    memcpy(drivers_buffer, (const char *)memory + at, size - at < STEP ? size - at : STEP);
}

/* The time for which this thread has moved bytes since its wait began, which a wait's price does
 * not cover. */
static _Thread_local double moving;

void sim_charge_bytes(double began, size_t bytes) {
  sim_charge(began, SIM_COST_MIB, sim_mib(bytes));
  moving += sim_begin_charge() - began;
}

double sim_begin_wait(void) {
  moving = 0;
  return sim_begin_charge();
}

void sim_charge_wait(double began) {
  sim_tally(SIM_WAITS, 1);
  sim_charge(began + moving, SIM_COST_WAIT, 1);
}
