/* What the kernel says of a network card: its name, and whether this process can use it. */
#pragma once

#include "base/env.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ru_card_kind {
  RU_CARD_OTHER, /* absent, or of a kind for which runup knows no variable */
  RU_CARD_VERBS, /* InfiniBand or RDMA Ethernet */
  RU_CARD_SLINGSHOT
} ru_card_kind;

typedef struct ru_card_state {
  ru_card_kind kind;
  char name[32];    /* "mlx5_0", "cxi0" */
  bool is_usable;   /* its link is up, and its device file is open to this process */
  int port;         /* the first active one, for RU_CARD_VERBS */
  bool has_address; /* one of its interfaces has an IP address */
  uint64_t fabric;  /* cards that differ in this may not reach each other */
} ru_card_state;

ru_card_state ru_card_inspect(const char *pci, ru_env env);

/* Appends ",name" for each interface on which UCX would use TCP. */
void ru_append_tcp_interfaces(char *list, size_t capacity);
