/* The devices that the user asked for, through runup's settings or Kokkos's. */
#pragma once

#include "settings/settings.h"
#include "vendor/vendor.h"

/* runup copies the KOKKOS_DEVICE_ID that it exports into this variable, so that a later init can
 * tell that id from one that the user set. */
#define RU_EXPORTED_ID_VARIABLE "_RUNUP_KOKKOS_DEVICE_ID"

typedef struct ru_device_request {
  ru_ordinals map;        /* runtime ordinals by local rank; may be empty */
  const char *map_source; /* where the map came from */
  bool map_is_kokkos_id;  /* then it can name only the first of a rank's devices */
  ru_ordinals allowed;    /* KOKKOS_VISIBLE_DEVICES; empty: all */
  ru_ordinals as_given;   /* the same in Kokkos's own numbers */
} ru_device_request;

/* --kokkos-device-id beats RUNUP_DEVICE_MAP, then come KOKKOS_DEVICE_ID and the program's map.
 * argv may be NULL. kokkos_version is 0 if unknown. */
void ru_request_read(ru_device_request *request, const ru_settings *settings, ru_env env, int argc,
                     char *const *argv, int kokkos_version, ru_findings *findings);

/* The id by which Kokkos knows a device, or -1 if it may not use it. */
int ru_kokkos_id_of(const ru_device_request *request, int ordinal);

/* Turns Kokkos's numbers into ordinals, by each device's offload_index. Several may share one. */
void ru_request_renumber(ru_device_request *request, const ru_device *devices, int count);

/* As ru_kokkos_id_of, for a device that has this number in Kokkos. */
int ru_kokkos_id_of_number(const ru_device_request *request, int number);
