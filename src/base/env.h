/* Environment variables. They are passed as a value, so that tests can make up any set. */
#pragma once

/* "NAME=value" strings, ending with NULL. */
typedef const char *const *ru_env;

/* The process's own. Do not keep it across setenv or MPI_Init. */
ru_env ru_environ(void);

/* The value, or NULL if name is NULL or unset. */
const char *ru_env_get(ru_env env, const char *name);

/* The same, but a blank value counts as unset. */
const char *ru_env_value(ru_env env, const char *name);

/* The value as a count, or -1 if it is unset or no count. */
int ru_env_count(ru_env env, const char *name);

/* Some tools add a variable that is set already. The loader then takes the last, but getenv the
 * first. NULL if it is not set. */
const char *ru_last_value_of(const char *name);
