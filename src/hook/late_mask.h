/* A program may choose its GPU by setting a mask after MPI_Init. The hook has started the runtime
 * by then, and a runtime reads its masks only once. */
#pragma once

/* Call it while runup is started. MPI_Finalize then warns if such a mask has had no effect. */
void ru_watch_for_late_mask(void);
