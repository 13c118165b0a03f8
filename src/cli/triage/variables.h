/* A set of changes to the environment, as a JSON object: each name has its new value, or null if
 * it is to be unset. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Adds the words of a remedy (check/remedies/variable_remedies.h) that would change this process's
 * environment. */
void add_variables(json_t *changes, const char *words);

void apply_variables(json_t *changes);

/* As lines for a shell's `eval`, each after the indent. */
void print_variables(FILE *stream, const char *indent, json_t *changes);
