/* Calls that need more stack than a program may have given its thread. */
#pragma once

/* Runs `work` in the calling thread. Unless that is on the main stack and has room, it gets a
 * stack of its own. So it must not call the program, which may check where its stack is. */
void ru_run_with_large_stack(void (*work)(void *context), void *context);
