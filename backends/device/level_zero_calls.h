/* What the two files of the Level Zero back end share. */
#pragma once

#include "device/device.h"

#include <level_zero/ze_api.h>

/* A tile, or a card that shows none. Its context is runup's own, and one for each driver. */
typedef struct ru_ze_tile {
  ze_driver_handle_t driver;
  ze_context_handle_t context;
  ze_device_handle_t device, listed; /* the second is its card, if the driver lists that */
  int listed_number, tile_number;    /* the second is -1 unless it is a sub-device */
} ru_ze_tile;

/* Starts the driver if need be. NULL past the last, and if it cannot start. */
const ru_ze_tile *ru_ze_tile_at(int ordinal);

/* True for ZE_RESULT_SUCCESS. Otherwise it fills *error. */
bool ru_ze_succeeded(const char *call, ze_result_t code, ru_device_error *error);

/* The copy has ended when this returns. Any thread may call it. */
bool ru_ze_copy(int ordinal, ru_device_rows rows, ru_device_error *error);
