#pragma once

#include <stddef.h>
#include <stdint.h>

/* Aborts if a parser's answer breaks one of its rules. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
