#include "check/trials/shapes.h"

enum { KIB = 1 << 10, MIB = 1 << 20, FAR = 128 * KIB + 64 }; /* FAR is past any first page */

/* Sizes fall between the protocol thresholds of common MPI libraries, and each is at most 8 times
 * the one before it. */
const ru_shape ru_smallest_shapes[] = {{8, FAR}, {0}};
const ru_shape ru_larger_shapes[] = {{64, FAR},
                                     {512, FAR},
                                     {2 * KIB, FAR},
                                     {6 * KIB, 0},
                                     {12 * KIB, FAR},
                                     {25800, FAR + 4},
                                     {48 * KIB, 0},
                                     {96 * KIB, FAR},
                                     {256 * KIB, FAR},
                                     {2 * MIB, FAR},
                                     {0}};
const ru_shape ru_largest_shapes[] = {{8 * MIB, FAR + 4}, {64 * MIB, FAR}, {0}};
const ru_shape ru_group_shapes[] = {{64, FAR}, {256 * KIB, FAR}, {0}};
