/* The variables that tell UCX, libfabric and Cray MPICH which network card to use. */
#pragma once

#include "placement/cards/card_plan.h"

/* Writes "NAME=value" for each that is set, with blanks between them, or "" for none. Where UCX's
 * choice is made in a file, it names that file. */
void ru_describe_card_variables(ru_env env, char *text, size_t capacity);

/* Whether UCX, under the user's settings, would use an InfiniBand or RDMA Ethernet card. */
bool ru_ucx_may_use_verbs(ru_env env);

/* Sets those that fit. Returns NULL, or why none does. */
const char *ru_set_card_variables(const ru_card_choice *choice, const ru_card_state *card,
                                  bool may_be_cray_mpich);
