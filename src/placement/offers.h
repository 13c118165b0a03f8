/* Which of a rank's devices are worth offering, and how to tell one from another. Pure. */
#pragma once

#include "device/device.h"
#include "placement/decision.h"
#include "startup/settings.h"

/* The small GPU inside a desktop's or laptop's AMD processor. An MI300A is not one. */
bool ru_is_desktop_apu(const ru_device *device);

/* Those of `allowed` (empty: of all) that runup would choose by itself: none that is prohibited,
 * and no desktop APU beside a real GPU. Where that leaves nothing, it leaves them all. */
void ru_list_usable(const ru_device *devices, int count, const ru_ordinals *allowed,
                    ru_ordinals *usable);

/* Equal in two ranks of one host exactly if they mean the same device. */
uint64_t ru_device_identity(const ru_device *devices, int ordinal, ru_env env);

/* "on", "off" or "unknown" for an AMD GPU: whether it can reach ordinary host memory. Else "". */
const char *ru_device_xnack(const ru_device *device, ru_env env);

/* Appends a sentence on masks that hide more than they seem to, if any do. */
void ru_explain_masks(ru_env env, ru_vendor vendor, char *text, size_t capacity);
