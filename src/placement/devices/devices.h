/* The devices that a rank sees: which of them runup may choose, and why one cannot be used. */
#pragma once

#include "device/device.h"
#include "settings/settings.h"

enum { RU_MAX_DEVICES = 128 };

typedef struct ru_devices {
  int count; /* 0 if the runtime was not started, or failed */
  ru_device at[RU_MAX_DEVICES];
  ru_ordinals usable;     /* those that runup would choose by itself */
  int spare_count;        /* the last so many of those are small, and no rank should need them */
  bool were_used;         /* the process may have allocated memory on one before it came to runup */
  int preselected_device; /* that the program had chosen by itself, or -1 */
  bool had_context[RU_MAX_DEVICES]; /* before runup or MPI_Init could have made one */
  char versions[64];
  bool required;            /* trouble with a device is an error, not a warning */
  const char *order_remedy; /* if MPI started first: how to change that; else NULL */
} ru_devices;

/* Fills the fields that the runtime does not give. */
void ru_identify_devices(const ru_vendor *vendor, ru_env env, ru_device *devices, int count);

/* Those of `allowed` (empty: of all) that runup would choose by itself: none that is prohibited,
 * and no desktop APU beside a real GPU. A rule that would leave nothing is not applied. */
void ru_list_usable(const ru_device *devices, int count, const ru_ordinals *allowed,
                    ru_ordinals *usable);

/* Where Kokkos and OpenMP see whole cards and there is one for each of the node's `ranks`, two
 * ranks should not take tiles of the same card. */
void ru_keep_one_tile_of_each_card(ru_devices *devices, int ranks);

/* The device on which Kokkos runs, or -1. Of a whole card it is `bound`, if that is one of its
 * tiles. */
int ru_device_of_kokkos(const ru_devices *devices, int bound);

/* Whether the first amount of memory is so much less that its device is in another class. */
bool ru_is_much_smaller(size_t bytes, size_t other_bytes);

/* Marks the usable devices that are much smaller than another, such as a display card. Unless every
 * device gets an equal share of the node's `ranks` (-1 if unknown), they go to the end of the list.
 */
void ru_set_small_devices_aside(ru_devices *devices, int ranks);

/* If a device file that the runtime needs cannot be opened, says which and what to do, and returns
 * true. `found_none` is set if the runtime's error was that it has no device. */
bool ru_explain_device_files(const ru_vendor *vendor, bool found_none, ru_text *seen, char *remedy,
                             size_t capacity);

/* `what` says what could not be done. A NULL remedy stands for the usual one for this error. */
void ru_raise_device_error(const ru_devices *devices, ru_findings *findings, ru_finding_id id,
                           const char *what, const ru_device_error *error, const char *own_remedy);
