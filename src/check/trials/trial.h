/* Sending known bytes along one path, and comparing what arrives. */
#pragma once

#include "check/trials/session.h"
#include "check/trials/shapes.h"

/* Collective. Tries each shape in turn, up to one of 0 bytes, and agrees on the outcome. */
ru_outcome ru_try_shapes(ru_session *session, ru_block *block, int path, const ru_shape *shapes);

/* Collective. Tries many small messages at once, from many allocations, on a point-to-point
 * path. RUNUP_UNTESTED if the memory cannot be had. */
ru_outcome ru_try_burst(ru_session *session, ru_source source, int path);
